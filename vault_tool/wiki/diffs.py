"""Compares two texts line by line, and marks the words that differ within a changed line."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from vault_tool.memory.display import escape_invisible

_LINES_OF_CONTEXT = 2
_MOST_WORDS_COMPARED = 2000
_LEAST_LIKENESS = 0.65  # spaces alone give up to 0.5, and marks on most words help nobody

Pieces = list[tuple[str, bool]]
"""A text in pieces, each with whether it is marked."""


class DiffRow(NamedTuple):
    kind: str
    """same, removed, added, or gap for lines that are left out."""
    pieces: Pieces


def diff(old: str, new: str) -> list[DiffRow]:
    """Return the rows to show, which are none if the texts are the same."""
    old_lines, new_lines = (escape_invisible(text).splitlines() for text in (old, new))
    rows: list[DiffRow] = []
    for group in SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(_LINES_OF_CONTEXT):
        if rows:
            rows.append(DiffRow("gap", [("…", False)]))
        for action, old_start, old_end, new_start, new_end in group:
            removed = "\n".join(old_lines[old_start:old_end])
            added = "\n".join(new_lines[new_start:new_end])
            if action == "equal":
                rows.append(DiffRow("same", [(added, False)]))
                continue
            removed_pieces, added_pieces = marked_words(removed, added)
            if old_end > old_start:
                rows.append(DiffRow("removed", removed_pieces))
            if new_end > new_start:
                rows.append(DiffRow("added", added_pieces))
    return rows


def rows_of_unified(unified_diff: str) -> list[DiffRow]:
    """Read a diff that another part of the tool has made, and leave out its two header lines."""
    kinds = {"+": "added", "-": "removed", " ": "same"}
    rows = []
    for line in unified_diff.split("\n")[2:]:
        if line[:1] in kinds:
            rows.append(DiffRow(kinds[line[0]], [(line[1:], False)]))
        elif rows:
            rows.append(DiffRow("gap", [("…", False)]))
    return rows


def marked_words(one: str, two: str) -> tuple[Pieces, Pieces]:
    """Return both texts, with the words marked that the other lacks."""
    unmarked = [(one, False)], [(two, False)]
    words_one, words_two = (re.findall(r"\w+|\W", text) for text in (one, two))
    if max(len(words_one), len(words_two)) > _MOST_WORDS_COMPARED:
        return unmarked
    matcher = SequenceMatcher(None, words_one, words_two, autojunk=False)
    if matcher.ratio() < _LEAST_LIKENESS:
        return unmarked
    pieces_one, pieces_two = [], []
    for action, start_one, end_one, start_two, end_two in matcher.get_opcodes():
        text_one = "".join(words_one[start_one:end_one])
        is_marked = action != "equal" or text_one == " "  # a space between two changes joins them
        pieces_one.append((text_one, is_marked))
        pieces_two.append(("".join(words_two[start_two:end_two]), is_marked))
    return pieces_one, pieces_two
