"""How links are written. The hook loads this file, so it imports nothing slow.

A link *by id* is `[[id|label]]`. Obsidian can open it, because a memory's file is named by its id.
"""

import re

WIKILINK = r"\[\[(?P<target>[^\[\]\n|]+?)(?:\\?\|(?P<label>[^\[\]\n]*))?\]\]"
"""Matches `[[target]]` and `[[target|label]]`. The groups are the target and the label."""
NOTE_LINK = (
    r"(?<!!)\[(?P<text>[^\[\]\n|]+)\]"
    r"\(<?(?P<path>(?:(?<=<)[^<>:\n]+?|(?:[^\s():<>]|\([^\s():<>]*\))+?)"
    r"\.(?:md|mdc|markdown)(?:#[^\s()<>]*)?)>?\)"
)
"""Matches a markdown link to a note, such as `[the kiln](../Kiln%20repairs.md#Door)`."""
_LINK_BY_ID = (
    r"\[\[(?P<id>[a-z0-9-]{1,40}-[a-z2-7]{12}|\(purged\)|\(withheld\))"
    r"(?:#[^\[\]\n|]*?)?\\?\|(?P<label>[^\[\]\n]*)\]\]"
)


def linked_ids(text: str) -> set[str]:
    """Return the targets of a text's links by id."""
    return {link["id"] for link in re.finditer(_LINK_BY_ID, text)}


def without_link_ids(text: str) -> str:
    """Turn each `[[id|label]]` into `[[label]]`, since the id is no part of what a note says."""
    if "[[" not in text:
        return text
    return re.sub(_LINK_BY_ID, r"[[\g<label>]]", text)


def may_have_links(text: str) -> bool:
    """A quick test, which spares most texts the patterns."""
    return "[[" in text or "](" in text


def as_read(text: str) -> str:
    """Put each link's label in its place, so that a text is the same wherever its links lead."""
    if not may_have_links(text):
        return text
    text = re.sub(WIKILINK, lambda link: link["label"] or link["target"], text)
    return re.sub(NOTE_LINK, r"\g<text>", text)
