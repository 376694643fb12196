"""Reduces a body to what it says, so that two layouts of one text compare as equal."""

import re

from vault_tool.memory.links import WIKILINK

_BOLD = re.compile(r"\*\*(?<![\w*/]\*\*)([\w`][^*\n]*)\*\*(?![\w*/])")  # not `src/**` or `2**8`
_BULLET = re.compile(r"\n( *)\* ")


def with_link_labels(text: str) -> str:
    """Write each wikilink as its label, since an import may have put an id in front of that."""
    return WIKILINK.sub(lambda link: f"[[{link[2] or link[1]}]]", text)


def plain_text(body: str) -> str:
    """Drop the bold marks, the line wrapping and the last full stop of a body.

    Case, signs and indentation stay, because each can change what a command or a setting means.
    """
    text = with_link_labels(body)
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
    for first, second in zip(WIKILINK.finditer(one), WIKILINK.finditer(two), strict=False):
        both_have_labels = first[2] and second[2]
        if both_have_labels and first[1] != second[1]:
            return True
    return False
