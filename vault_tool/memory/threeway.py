"""Three-way merges of values, lists, tables and text.

Each takes the common ``base`` and two sides. Where the sides truly conflict, ``first`` wins and the
result is not clean. Apart from that, swapping the sides changes only the order of a list's items or
a table's keys.
"""

from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
_LONG_TEXT_LINES = 2000  # in a longer text, difflib may skip the most common lines to stay quick


class Merged(NamedTuple, Generic[T]):
    value: T
    is_clean: bool
    """False if something of the second side did not fit in."""


class _Edit(NamedTuple):
    """Replaces the base's lines from ``start`` up to ``end``."""

    start: int
    end: int
    lines: list[str]

    @property
    def is_insertion(self) -> bool:
        return self.start == self.end

    def has_same_place(self, other: "_Edit") -> bool:
        return self.start == other.start and self.end == other.end

    def overlaps(self, other: "_Edit") -> bool:
        return self.has_same_place(other) or (self.start < other.end and other.start < self.end)


def merge_value(base: T, first: T, second: T) -> Merged[T]:
    """Take the side that changed. It is a conflict if the sides changed in different ways."""
    if first == base:
        return Merged(second, is_clean=True)
    return Merged(first, is_clean=second in (base, first))


def merge_list(base: Sequence[T], first: Sequence[T], second: Sequence[T]) -> list[T]:
    """Keep what either side added, and drop what either side removed. This never conflicts."""
    removed = [item for item in base if item not in first or item not in second]
    merged: list[T] = []
    for item in (*first, *second):
        if item not in removed and item not in merged:
            merged.append(item)
    return merged


def merge_table(
    base: Mapping[str, Any], first: Mapping[str, Any], second: Mapping[str, Any]
) -> Merged[dict[str, Any]]:
    table = {}
    is_clean = True
    for key in {**first, **second}:
        merged = _merge_entry(base.get(key), first.get(key), second.get(key))
        if merged.value is not None:
            table[key] = merged.value
        if not merged.is_clean:
            is_clean = False
    return Merged(table, is_clean)


def merge_text(base: str, first: str, second: str) -> Merged[str]:
    """Merge by lines. Where both sides only added lines at one place, both are kept."""
    as_a_whole = merge_value(base, first, second)
    if as_a_whole.is_clean or not base:
        return as_a_whole
    base_lines = base.split("\n")
    edits = _edits(base_lines, first.split("\n"))
    is_clean = True
    for edit in _edits(base_lines, second.split("\n")):
        rivals = [other for other in edits if edit.overlaps(other)]
        if not rivals:
            edits.append(edit)
        elif edit.is_insertion and edit.has_same_place(rivals[0]):
            edits[edits.index(rivals[0])] = _both_insertions(rivals[0], edit)
        elif rivals != [edit]:
            is_clean = False
    return Merged("\n".join(_apply(base_lines, edits)), is_clean)


def _merge_entry(base: Any, first: Any, second: Any) -> Merged[Any]:
    if isinstance(first, dict) and isinstance(second, dict):
        if not isinstance(base, dict):
            base = {}
        return merge_table(base, first, second)
    if isinstance(first, list) and isinstance(second, list):
        if not isinstance(base, list):
            base = []
        return Merged(merge_list(base, first, second), is_clean=True)
    return merge_value(base, first, second)


def _edits(base: list[str], side: list[str]) -> list[_Edit]:
    matcher = SequenceMatcher(None, base, side, autojunk=len(base) > _LONG_TEXT_LINES)
    edits = []
    for action, start, end, side_start, side_end in matcher.get_opcodes():
        if action != "equal":
            edits.append(_Edit(start, end, side[side_start:side_end]))
    return edits


def _both_insertions(one: _Edit, two: _Edit) -> _Edit:
    """Join two insertions at one place, sorted so that every machine gets the same text."""
    first, second = sorted((one, two))
    if second.lines[: len(first.lines)] == first.lines:  # the second already includes the first
        return second
    return first._replace(lines=first.lines + second.lines)


def _apply(base: list[str], edits: Iterable[_Edit]) -> list[str]:
    merged = list(base)
    for edit in sorted(edits, reverse=True):  # from the end, so that no edit moves another
        merged[edit.start : edit.end] = edit.lines
    return merged
