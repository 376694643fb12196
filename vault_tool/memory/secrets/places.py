"""Searches the places where only a credential stands. Their tables are in the `in_` modules."""

import re
from collections.abc import Callable, Iterable, Iterator

from vault_tool.memory.secrets.secret import Secret, secret_at
from vault_tool.memory.secrets.text import Text
from vault_tool.memory.secrets.values import is_any_password

_LONGEST_JUDGED = 200


class Place:
    """A verbose pattern whose last matching group is the value, and the test for that value.

    The pattern is only tried on lines with a hint. Hints are members of ``Text.words``, written
    with spaces between them and an underscore for a space inside one.
    """

    def __init__(
        self,
        hints: str,
        pattern: str,
        is_secret: Callable[[str], bool] = is_any_password,
        kind: str = "password",
    ) -> None:
        self.hints = {hint.replace("_", " ") for hint in hints.split()}
        self.pattern = pattern
        self.is_secret = is_secret
        self.kind = kind


def find(text: Text, places: Iterable[Place]) -> Iterator[Secret]:
    for place in places:
        if place.hints.isdisjoint(text.words):
            continue
        hints = place.hints & text.words
        pattern = re.compile(place.pattern, re.VERBOSE | re.MULTILINE)
        for start, end in _lines_with(hints, text.lower):
            for match in pattern.finditer(text.original, start, end):
                group = match.lastindex or 0
                if place.is_secret(match[group][:_LONGEST_JUDGED]):
                    yield secret_at(place.kind, text.original, *match.span(group))


def _lines_with(hints: Iterable[str], lower: str) -> set[tuple[int, int]]:
    """Return the start and end of each line that has a hint."""
    lines = set()
    for hint in hints:
        position = lower.find(hint)
        while position >= 0:
            end = lower.find("\n", position)
            if end < 0:
                end = len(lower)
            lines.add((lower.rfind("\n", 0, position) + 1, end))
            position = lower.find(hint, end)
    return lines
