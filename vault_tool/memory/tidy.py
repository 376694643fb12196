"""Normalises text and lists to the form in which a memory stores them."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def tidy_body(body: str) -> str:
    """Drop the blank lines around a body, but not the indent of its first line."""
    text = body.replace("\r\n", "\n").replace("\r", "\n").rstrip()
    first_character = len(text) - len(text.lstrip())
    start_of_its_line = text.rfind("\n", 0, first_character) + 1
    return text[start_of_its_line:]


def one_line(text: str) -> str:
    return " ".join(text.split())


def tidy_list(items: Iterable[str]) -> tuple[str, ...]:
    """Put each item on one line, and drop the empty and the repeated ones."""
    lines = without_repeats(map(one_line, items))
    return tuple(line for line in lines if line)


def without_repeats(items: Iterable[T]) -> list[T]:
    """Return the items in order, keeping only the first occurrence of each."""
    return list(dict.fromkeys(items))


def sorted_union(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set().union(*groups)))
