"""Makes a note's text fit to show in a terminal or to a model."""

import unicodedata
from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how many are done, and how many there are."""

_JOINERS = "\u200c\u200d"  # Persian, Hindi and emoji need them
_INVISIBLE_CATEGORIES = ("Cc", "Cf", "Cs", "Co", "Zl", "Zp")


def escape_invisible(text: str) -> str:
    """Spell out terminal escapes, direction overrides and other invisible characters."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    shown = []
    for character in text:
        if is_invisible(character) and character not in _JOINERS:
            shown.append(escaped(character))
        else:
            shown.append(character)
    return "".join(shown)


def is_invisible(character: str) -> bool:
    return character not in "\n\t" and unicodedata.category(character) in _INVISIBLE_CATEGORIES


def escaped(character: str) -> str:
    r"""Write a character as Python would in a string, such as `\u202e`."""
    return ascii(character).strip("'")


def cut(text: str, size: int) -> str:
    """Shorten ``text`` to at most ``size`` characters, ending in an ellipsis if it was cut."""
    if len(text) <= size:
        return text
    return text[: size - 1].rstrip() + "…"


def first_line(text: str) -> str:
    return text.partition("\n")[0]


def no_progress(what: str, done: int, total: int) -> None:
    """Do nothing. This is the `Progress` for a caller that shows no progress."""
