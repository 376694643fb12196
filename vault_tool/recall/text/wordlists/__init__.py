"""Words that say little: chatter, and the everyday words of a language.

Rarity in the vault shows what an English word is worth. A handful of notes in another language
cannot show that, because every word of that language looks rare, so these model-written lists are
used instead. `de.txt` has the everyday words of German, `de-common.txt` the next most frequent, and
`de-chatter.txt` its *chatter*: words that only agree, thank or say to go on.
"""

from functools import cache
from pathlib import Path

from vault_tool.recall import tuning
from vault_tool.recall.text.terms import german_term, term


@cache
def chatter(language: str) -> frozenset[str]:
    return _read(f"{language}-chatter.txt", language)


@cache
def shares(language: str) -> dict[str, float]:
    """Return the fraction of an informative word that each listed word counts as.

    English has no such lists, because they gained nothing.
    """
    everyday = _read(f"{language}.txt", language) | chatter(language)
    common = dict.fromkeys(_read(f"{language}-common.txt", language), tuning.COMMON_SHARE)
    return common | dict.fromkeys(everyday, tuning.EVERYDAY_SHARE)


def listed_form(word: str, language: str) -> str:
    """Return the form in which a word is looked up: its stem in German and Russian, else itself."""
    if language == "de":
        return german_term(word)
    if language == "ru":
        return term(word)
    return word


def _read(name: str, language: str) -> frozenset[str]:
    text = Path(__file__).with_name(name).read_text(encoding="utf-8").replace("ё", "е")
    return frozenset(listed_form(word, language) for word in text.split())
