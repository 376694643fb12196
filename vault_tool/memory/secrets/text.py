"""The text to search, with the forms of it that every search needs."""

import string
from collections.abc import Iterator
from typing import NamedTuple

_KEPT = (string.ascii_lowercase + string.digits).encode()
_MARKS_TO_SPACES = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256))


class Text(NamedTuple):
    original: str
    lower: str  # has the same positions as the original
    words: frozenset[str]  # its runs of ASCII letters and digits, in lower case

    def has(self, hint: str) -> bool:
        """Whether a hint is in the text. One of only letters and digits has to be a whole word.

        Looking a word up is much quicker than searching for it, and there are a hundred hints.
        """
        if hint.isalnum():
            return hint in self.words
        return hint in self.lower


def prepare(original: str) -> Text:
    lower = original.replace("İ", "i").lower()  # the only letter whose lower case is longer
    spaced = lower.encode("ascii", "replace").translate(_MARKS_TO_SPACES).decode()
    return Text(original, lower, frozenset(spaced.split()))


def positions(part: str, text: str) -> Iterator[int]:
    """Yield each position at which a part starts."""
    position = text.find(part)
    while position >= 0:
        yield position
        position = text.find(part, position + 1)
