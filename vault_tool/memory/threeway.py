"""Three-way merges of values, sets and text. Only a true conflict depends on the order."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, TypeVar

T = TypeVar("T")
_Edit = tuple[int, int, list[str]]  # replace base[start:end] with these lines


def merge_value(base: T, first: T, second: T) -> tuple[T, bool]:
    """The merged value and whether it was clean. In a conflict, here and below, ``first`` wins."""
    if first == base:
        return second, True
    return first, second in (base, first)


def merge_set(base: Sequence[T], first: Sequence[T], second: Sequence[T]) -> list[T]:
    removed = [item for item in base if item not in first or item not in second]
    merged: list[T] = []
    for item in (*first, *second):
        if item not in removed and item not in merged:
            merged.append(item)
    return merged


def merge_table(
    base: Mapping[str, Any], first: Mapping[str, Any], second: Mapping[str, Any]
) -> tuple[dict[str, Any], bool]:
    merged, all_clean = {}, True
    for key in {**first, **second}:
        old, one, two = base.get(key), first.get(key), second.get(key)
        value: Any
        if isinstance(one, dict) and isinstance(two, dict):
            value, clean = merge_table(old if isinstance(old, dict) else {}, one, two)
        elif isinstance(one, list) and isinstance(two, list):
            value, clean = merge_set(old if isinstance(old, list) else [], one, two), True
        else:
            value, clean = merge_value(old, one, two)
        if value is not None:
            merged[key] = value
        all_clean &= clean
    return merged, all_clean


def merge_text(base: str, first: str, second: str) -> tuple[str, bool]:
    """Merge by lines. Where both sides only added lines at one place, both are kept."""
    value, clean = merge_value(base, first, second)
    if clean or not base:
        return value, clean
    lines = base.split("\n")
    edits = _edits(lines, first.split("\n"))
    clean = True
    for edit in _edits(lines, second.split("\n")):
        rivals = [other for other in edits if _overlap(edit, other)]
        if not rivals:
            edits.append(edit)
        elif edit[0] == edit[1] and rivals[0][:2] == edit[:2]:
            edits[edits.index(rivals[0])] = (edit[0], edit[1], _both(rivals[0][2], edit[2]))
        elif rivals != [edit]:
            clean = False
    return "\n".join(_apply(lines, edits)), clean


def _edits(base: list[str], side: list[str]) -> list[_Edit]:
    opcodes = SequenceMatcher(None, base, side, autojunk=len(base) > 2000).get_opcodes()
    return [(i1, i2, side[j1:j2]) for tag, i1, i2, j1, j2 in opcodes if tag != "equal"]


def _overlap(one: _Edit, two: _Edit) -> bool:
    return one[:2] == two[:2] or (one[0] < two[1] and two[0] < one[1])


def _both(one: list[str], two: list[str]) -> list[str]:
    one, two = sorted((one, two))
    return two if two[: len(one)] == one else one + two


def _apply(base: list[str], edits: Iterable[_Edit]) -> list[str]:
    merged = list(base)
    for start, end, lines in sorted(edits, reverse=True):
        merged[start:end] = lines
    return merged
