"""A note's text on its way to a terminal or a model."""

import unicodedata
from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how many are done, and how many there are."""

_JOINERS = "\u200c\u200d"  # Persian, Hindi and emoji need them


def harmless(text: str) -> str:
    """With escapes, direction overrides and other invisible characters spelt out."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return "".join(spelt_out(c) if c not in _JOINERS else c for c in text)


def spelt_out(character: str) -> str:
    category = unicodedata.category(character)
    if character in "\n\t" or category not in ("Cc", "Cf", "Cs", "Co", "Zl", "Zp"):
        return character
    return ascii(character)[1:-1]


def cut(text: str, size: int) -> str:
    return text if len(text) <= size else text[: size - 1].rstrip() + "…"


def no_progress(what: str, done: int, total: int) -> None:
    pass
