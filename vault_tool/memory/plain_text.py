"""Reduces a body to what it says, so that two layouts of one text compare as equal."""

import re

from vault_tool.memory.link_text import linked_ids, without_link_ids

_BOLD = re.compile(r"\*\*(?<![\w*/]\*\*)([\w`][^*\n]*)\*\*(?![\w*/])")  # not `src/**` or `2**8`
_BULLET = re.compile(r"\n( *)\* ")


def plain_text(body: str) -> str:
    """Drop the bold marks, the line wrapping and the last full stop of a body.

    Case, signs and indentation stay, because each can change what a command or a setting means.
    """
    text = without_link_ids(body)
    if "```" in text or "~~~" in text:
        return text
    text = _BULLET.sub(r"\n\1- ", _BOLD.sub(r"\1", f"\n{text}"))
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    text = re.sub(r"\n+(?=\S)", " ", text).strip()
    if text.endswith(".") and text[-2:-1].isalnum():
        return text[:-1]
    return text


def links_lead_apart(one: str, two: str) -> bool:
    """Whether two bodies with the same plain text have a label that leads to different notes."""
    first, second = linked_ids(one), linked_ids(two)
    return bool(first - second and second - first)
