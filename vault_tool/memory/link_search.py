"""Finds every kind of link to another note: wikilinks, markdown links and their references."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from urllib.parse import unquote

from vault_tool.memory.code_blocks import CODE_SPAN, lines_with_code_marked
from vault_tool.memory.ids import WITHHELD
from vault_tool.memory.link_text import WIKILINK

IsWithheld = Callable[[str, bool], bool]
"""Takes a link's target, and whether that is certainly meant as a note. In code it may not be."""

_LABEL = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_ADDRESS = r"<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))+"
_TITLE = r"""(?:\s+(?:"[^"]*"|'[^']*'|\([^()]*\)))?"""
_INLINE = rf"!?{_LABEL}\(\s*(?P<address>{_ADDRESS}){_TITLE}\s*\)"
_DEFINITION = rf"(?m:^)[ \t>]*\[(?P<name>[^\[\]\n]+)\]:\s*(?P<defined>{_ADDRESS}){_TITLE}"
_LINK = re.compile(rf"!?{WIKILINK}|{_INLINE}|{_DEFINITION}")
_CODE_OR_LINK = re.compile(rf"{CODE_SPAN}|{_LINK.pattern}")
_LEADS_OUTSIDE = re.compile(r"(?i)[a-z][a-z0-9+.-]*:|//|#")
_NOTE_FILE = re.compile(r"(?i)\.(?:md|mdc|markdown)(?:#|$)")
_ATTACHMENT = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp|avif|bmp|svg|pdf)(?:#|$)")


def links_in(text: str) -> list[str]:
    """Return the targets of a text's links, except those in code and those to other sites."""
    if "[" not in text:
        return []
    targets: list[str] = []
    for block, is_code in _blocks(text):
        if not is_code:
            targets += filter(None, map(_target_of, _CODE_OR_LINK.finditer(block)))
    return targets


def with_links_withheld(text: str, is_withheld: IsWithheld) -> str:
    """Replace some links, label and all, by a word that says so."""
    if "[" not in text:
        return text
    withheld_references = []

    def replaced(link: re.Match[str], is_code: bool) -> str:
        if link.groupdict().get("ticks"):
            return _LINK.sub(lambda inner: replaced(inner, True), link[0])
        target = _target_of(link)
        if not target or not is_withheld(target, not is_code and _is_to_a_note(link, target)):
            return link[0]
        if link["name"]:
            withheld_references.append(link["name"])
        return WITHHELD

    blocks = []
    for block, is_code in _blocks(text):
        if is_code:
            blocks.append(_LINK.sub(lambda link: replaced(link, True), block))
        else:
            blocks.append(_CODE_OR_LINK.sub(lambda link: replaced(link, False), block))
    text = "\n".join(blocks)
    for name in withheld_references:
        text = re.sub(rf"(?i)(?:{_LABEL})?\[{re.escape(name)}\](?:\[\])?", WITHHELD, text)
    return text


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each paragraph, gap and block of code, and whether it is code."""

    def kind(marked: tuple[str, bool]) -> tuple[bool, bool]:
        line, is_code = marked
        return is_code, not line.strip()

    for (is_code, _is_gap), lines in groupby(lines_with_code_marked(text), kind):
        yield "\n".join(line for line, _ in lines), is_code


def _target_of(link: re.Match[str]) -> str | None:
    if link["target"]:
        return None if link["target"].startswith("#") else link["target"]
    address = (link["address"] or link["defined"] or "").strip("<>")
    if not address or _LEADS_OUTSIDE.match(address):
        return None
    return unquote(address)


def _is_to_a_note(link: re.Match[str], target: str) -> bool:
    if link["target"]:
        return not _ATTACHMENT.search(target)
    return bool(_NOTE_FILE.search(target))
