"""Tells the code in a markdown text from its prose, for whatever must leave code alone."""

import re
from collections.abc import Iterator

CODE_SPAN = r"(?<![`\\])(?P<ticks>`+)(?!`)(?s:.+?)(?<!`)(?P=ticks)(?!`)"
"""Matches inline code, which ends at a run of as many backticks as it began with."""
LIST_MARKER = r"(?:[-*+]|\d{1,9}[.)])[ \t]+"

_OPENING_FENCE = re.compile(
    rf"(?P<margin>[ \t>]*(?:{LIST_MARKER})?)(?P<fence>`{{3,}}(?=[^`]*$)|~{{3,}})"
)
_CLOSING_FENCE = re.compile(r"(?P<margin>[ \t>]*)(?P<fence>`{3,}|~{3,})\s*")
_CODE_INDENT = 4


def lines_with_code_marked(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it is part of a fenced or an indented block of code."""
    opening = None
    is_in_list = False
    is_in_paragraph = False
    for line in text.split("\n"):
        if opening and ">" in opening["margin"] and not line.lstrip().startswith(">"):
            opening = None  # a fence in a quotation ends with it
        if opening:
            if _closes(line, opening):
                opening = None
            yield line, True
            continue
        indent = len(line.expandtabs(_CODE_INDENT)) - len(line.expandtabs(_CODE_INDENT).lstrip())
        if line.strip() and indent >= _CODE_INDENT and not is_in_list and not is_in_paragraph:
            yield line, True
            continue
        if re.match(LIST_MARKER, line.lstrip()):
            is_in_list = True
        elif line.strip() and not indent:
            is_in_list = False
        opening = _OPENING_FENCE.match(line)
        is_in_paragraph = bool(line.strip()) and not opening and not line.startswith("#")
        yield line, opening is not None


def _closes(line: str, opening: re.Match[str]) -> bool:
    """Whether a line is a fence of the same kind, at least as long, and not indented as code."""
    closing = _CLOSING_FENCE.fullmatch(line)
    if not closing or not closing["fence"].startswith(opening["fence"]):
        return False
    return len(closing["margin"]) < len(opening["margin"]) + _CODE_INDENT
