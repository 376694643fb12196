"""From text to words, and from words to the terms of the index."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import chain, groupby, pairwise

from Stemmer import Stemmer

from vault_tool.recall.text.stopwords import GERMAN_WORDS, STOPWORDS

_LONGEST_WORD = 64
_ASCII_TOKEN = re.compile(r"[A-Za-z0-9]+(?:(?:[-.]|_+)[A-Za-z0-9]+)*(?:\+\+|#)?")
_ASCII_PART = re.compile(r"[A-Z]+s?(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+")
# A run of letters with one that is not ASCII. `\w` alone would drop the vowel signs of Hindi.
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0971-\u0eff])"
_OTHER_TOKEN = rf"(?<![^\W_])[A-Za-z0-9]*(?![\x00-\x7f]){_LETTER}+"
_GERMAN = "de:"
_PIECE_LENGTH, _PIECE_MARK = 4, "~"


def words(text: str, *, indexing: bool = False) -> list[str]:
    """Lower-case words. An identifier gives its parts, and their concatenation for the whole.

    Chinese, Japanese and Korean give pairs of characters. When ``indexing`` they give single
    characters too, so that a query of one finds them.
    """
    found: list[str] = []
    if not text.isascii() and _has_other_letters(text):

        def take(match: re.Match[str]) -> str:
            found.extend(_other_words(match[0], indexing))
            return " "

        text = re.sub(_OTHER_TOKEN, take, unicodedata.normalize("NFKC", text))
    return [*chain.from_iterable(map(_ascii_words, _ASCII_TOKEN.findall(text))), *found]


def plain_words(text: str) -> list[str]:
    """ASCII words and the parts of identifiers, without their concatenations."""
    return [part.lower() for part in _ASCII_PART.findall(text)]


def is_stopword(word: str) -> bool:
    # Japanese writes its grammar in hiragana.
    return word in STOPWORDS or script_of(word[0]) == "hiragana"


def term_counts(text: str) -> Counter[str]:
    found = words(text, indexing=True)
    counts = Counter(map(term, found))
    if _is_german(found):
        counts.update(map(german_term, filter(is_latin, found)))
    return counts


def pieces(name: str) -> list[str]:
    """The runs of four letters in a German or Russian term, as terms of their own.

    They match a part of a compound, and a related word that the stemmer keeps apart.
    """
    if language_of(name) not in ("de", "ru"):
        return []
    stem = name.removeprefix(_GERMAN)
    prefix = name.removesuffix(stem)
    starts = range(len(stem) - _PIECE_LENGTH + 1)
    return [f"{prefix}{stem[start : start + _PIECE_LENGTH]}{_PIECE_MARK}" for start in starts]


def with_pieces(counts: Mapping[str, float]) -> dict[str, float]:
    found = dict(counts)
    for name, count in counts.items():
        if name.startswith(_GERMAN) or not name.isascii():
            for piece in pieces(name):
                found[piece] = found.get(piece, 0) + count
    return found


def letters_of(name: str) -> str:
    """What the words that give this term nearly always have in them."""
    letters = name.removeprefix(_GERMAN).removesuffix(_PIECE_MARK)
    return letters.removesuffix("i") or letters  # "retry" has the stem "retri"


def language_of(name: str) -> str:
    """Of a term of the index: de, ru, han, hangul and so on. Empty for English and the rest."""
    if name.startswith(_GERMAN):
        return "de"
    if is_cyrillic(name):
        return "ru"
    return script_of(name[0])


def spellings(word: str) -> list[str]:
    """The terms that a query word may be under. A short query does not show its language."""
    return [term(word), german_term(word)] if is_latin(word) else [term(word)]


@lru_cache(maxsize=200_000)
def term(word: str) -> str:
    if is_latin(word):
        return _stem("english", word if word.isascii() else _without_accents(word))
    return _stem("russian", word) if is_cyrillic(word) else word


@lru_cache(maxsize=200_000)
def _ascii_words(token: str) -> tuple[str, ...]:
    bare = token.rstrip("+#")
    parts = [part.lower() for part in _ASCII_PART.findall(bare)]
    if len(parts) > 1:
        parts.append(("." if bare[0].isdigit() else "").join(parts))
    if bare != token and len(bare) == 1:  # C++, C#, F#
        parts = [token.lower()]
    return tuple(part for part in parts if len(part) <= _LONGEST_WORD)


def _has_other_letters(text: str) -> bool:
    """English notes have dashes and arrows at most, and the pattern for letters loads slowly."""
    return any(not c.isascii() and unicodedata.category(c)[0] in "LMN" for c in set(text))


def _other_words(token: str, indexing: bool) -> list[str]:
    found: list[str] = []
    for script, letters in groupby(token, script_of):
        run = "".join(letters)
        if run.isascii():
            found += _ascii_words(run)
        elif not script:
            found.append(run.casefold().replace("ё", "е")[:_LONGEST_WORD])
        else:
            found += [a + b for a, b in pairwise(run)] or [run]
            if indexing and len(run) > 1 and script in ("han", "hangul"):
                found += run if script == "han" else run[0]
    return found


def script_of(letter: str) -> str:
    """Empty for the scripts that put spaces between words."""
    if letter < "\u0e00":
        return ""
    for name, first, last in (
        ("han", "\u3400", "\u9fff"),
        ("hangul", "\uac00", "\ud7af"),
        ("hiragana", "\u3040", "\u309f"),
        ("katakana", "\u30a0", "\u30ff"),
        ("han", "\U00020000", "\U0003ffff"),
        ("thai", "\u0e00", "\u0eff"),
    ):
        if first <= letter <= last:
            return name
    return ""


def is_latin(word: str) -> bool:
    return word[0] < "\u0250"


def is_cyrillic(word: str) -> bool:
    return "а" <= word[0] <= "я"


def _is_german(found: list[str]) -> bool:
    signs = sum(map(GERMAN_WORDS.__contains__, found))
    return signs * 25 > len(found) or (len(found) < 50 and not {*"äöü"}.isdisjoint("".join(found)))


@lru_cache(maxsize=50_000)
def german_term(word: str) -> str:
    return _GERMAN + _stem("german", word)


def _without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def _stem(language: str, word: str) -> str:
    return str(_stemmer(language).stemWord(word))


@cache
def _stemmer(language: str) -> Stemmer:
    return Stemmer(language, 0)
