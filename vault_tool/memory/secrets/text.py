"""The text to search, with the forms of it that every search needs."""

import string
from collections.abc import Iterator
from typing import NamedTuple

_SIGNS = ("://", "@", ":*:", "log in", "sign in")
_KEPT = (string.ascii_lowercase + string.digits).encode()
_MARKS_TO_SPACES = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256))


class Text(NamedTuple):
    original: str
    lower: str  # has the same positions as the original
    # Its runs of ASCII letters and digits in lower case, and the ``_SIGNS`` that it has.
    # Looking a word up here is much quicker than searching the text for it.
    words: set[str]


def prepare(original: str) -> Text:
    lower = original.replace("İ", "i").lower()  # the only letter whose lower case is longer
    spaced = lower.encode("ascii", "replace").translate(_MARKS_TO_SPACES).decode()
    words = set(spaced.split())
    words.update(sign for sign in _SIGNS if sign in lower)
    return Text(original, lower, words)


def positions(part: str, text: str) -> Iterator[int]:
    """Yield each position at which a part starts."""
    position = text.find(part)
    while position >= 0:
        yield position
        position = text.find(part, position + 1)
