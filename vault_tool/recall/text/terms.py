"""Splits text into words, and reduces each word to a *term*: the form that the index holds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain, groupby, pairwise

from Stemmer import Stemmer

from vault_tool.memory.ids import without_accents
from vault_tool.memory.link_text import without_link_ids
from vault_tool.recall.text.stopwords import GERMAN_WORDS, STOPWORDS

_LONGEST_WORD = 64  # characters
_CACHED_WORDS = 50_000  # more make indexing no quicker, and take room in every worker
# A word or a whole identifier, such as `npq-hero` or `C++`; and one part of it, such as `Role`.
_ASCII_TOKEN = re.compile(r"[A-Za-z0-9]+(?:(?:[-.]|_+)[A-Za-z0-9]+)*(?:\+\+|#)?")
_ASCII_PART = re.compile(r"[A-Z]+s?(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+")
# Numbers joined by dots, wherever in a token: `v2026.4.10`, `openssl-3.0.2`, `python3.11`.
_VERSION = re.compile(r"[0-9]+(?:\.[0-9]+)+")
# A run of letters, at least one of them not ASCII. `\w` alone would drop the vowel signs of Hindi.
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0971-\u0eff])"
_OTHER_TOKEN = rf"(?<![^\W_])[A-Za-z0-9]*(?![\x00-\x7f]){_LETTER}+"
_ASCII_BYTES = bytes(range(128))
_GERMAN_PREFIX = "de:"  # keeps a German stem apart from an English term with the same letters
_WORDS_FOR_A_GERMAN_ONE = 25
_PIECE_LENGTH = 4
_PIECE_MARK = "~"
_UNSPACED_SCRIPTS = (
    ("han", "\u3400", "\u9fff"),
    ("hangul", "\uac00", "\ud7af"),
    ("hiragana", "\u3040", "\u309f"),
    ("katakana", "\u30a0", "\u30ff"),
    ("han", "\U00020000", "\U0003ffff"),
    ("thai", "\u0e00", "\u0eff"),
)


def words(text: str) -> list[str]:
    """Return lower-case words. An identifier gives its parts, and then all of them joined.

    Chinese, Japanese, Korean and Thai give pairs of characters.
    """
    ascii_text, other_words = _take_out_other_words(text, indexing=False)
    return [*_words_in_ascii(ascii_text), *other_words]


def _take_out_other_words(text: str, *, indexing: bool) -> tuple[str, list[str]]:
    """Return the text without the tokens that are not all ASCII, and the words of those tokens.

    With ``indexing``, each Chinese character and the first syllable of a Korean word are given
    alone too, so that a query of one character finds them.
    """
    text = without_link_ids(text)
    other_words = []
    if not text.isascii() and _has_other_letters(text):
        text = unicodedata.normalize("NFKC", text)
        for token in re.findall(_OTHER_TOKEN, text):
            other_words += _other_words(token, indexing)
        text = re.sub(_OTHER_TOKEN, " ", text)
    return text, other_words


def _words_in_ascii(text: str) -> Iterator[str]:
    return chain.from_iterable(map(_ascii_words, text.split()))


def plain_words(text: str) -> list[str]:
    """Return the ASCII words and the parts of identifiers, without joining any."""
    return [part.lower() for part in _ASCII_PART.findall(text)]


def query_words(text: str, *, fallback: bool = False) -> list[str]:
    """Return one word for each term of a query, without function words.

    With ``fallback``, the function words are kept if the query has no other words.
    """
    all_words = words(text)
    # The numbers in `2026.4.10` are not searched for one by one, since any note might have them.
    lone_numbers: set[str] = set()
    for version in _VERSION.findall(text):
        if version.count(".") > 1:
            lone_numbers.update(version.split("."))
    lone_numbers -= set(text.split())
    kept_words = [word for word in all_words if not is_stopword(word) and word not in lone_numbers]
    if fallback and not kept_words:
        kept_words = all_words
    word_by_term = {term(word): word for word in kept_words}
    return list(word_by_term.values())


def content_terms(text: str) -> set[str]:
    return {term(word) for word in words(text) if not is_stopword(word)}


def share_within(part: set[str], whole: set[str]) -> float:
    """Return the share of the terms in ``part`` that ``whole`` has too."""
    if not part:
        return 0.0
    return len(part & whole) / len(part)


def is_stopword(word: str) -> bool:
    # Japanese writes its grammar in hiragana.
    return word in STOPWORDS or script_of(word[0]) == "hiragana"


def term_counts(text: str) -> Counter[str]:
    """Count the terms of a text. If it is in German, each word's German stem is counted too."""
    ascii_text, other_words = _take_out_other_words(text, indexing=True)
    counts = Counter(chain.from_iterable(map(_ascii_terms, ascii_text.split())))
    counts.update(map(term, other_words))
    if other_words or _may_be_german(counts):
        found = [*_words_in_ascii(ascii_text), *other_words]
        if _is_german(found):
            counts.update(german_term(word) for word in found if is_latin(word))
    return counts


def pieces(name: str) -> list[str]:
    """Return the runs of four letters in a German or Russian term, as terms of their own.

    They match a part of a compound, and a related word that the stemmer keeps apart.
    """
    if language_of(name) not in ("de", "ru"):
        return []
    stem = name.removeprefix(_GERMAN_PREFIX)
    prefix = name.removesuffix(stem)
    starts = range(len(stem) - _PIECE_LENGTH + 1)
    return [f"{prefix}{stem[start : start + _PIECE_LENGTH]}{_PIECE_MARK}" for start in starts]


def with_word_pieces(counts: Mapping[str, float]) -> dict[str, float]:
    """Return the counts of terms, with the pieces of each German or Russian term added."""
    found = dict(counts)
    for name in foreign_terms(counts):
        for piece in pieces(name):
            found[piece] = found.get(piece, 0) + counts[name]
    return found


def foreign_terms(terms: Collection[str]) -> list[str]:
    """Return the terms that may be of another language than English. Most texts have none."""
    joined = " ".join(terms)
    if joined.isascii() and _GERMAN_PREFIX not in joined:
        return []
    return [name for name in terms if name.startswith(_GERMAN_PREFIX) or not name.isascii()]


def letters_of(name: str) -> str:
    """Return the letters that nearly every word with this term has in it."""
    letters = name.removeprefix(_GERMAN_PREFIX).removesuffix(_PIECE_MARK)
    return letters.removesuffix("i") or letters  # "retry" has the stem "retri"


def language_of(name: str) -> str:
    """Name a term's language or script: de, ru, han and so on. Empty for English and the rest."""
    if name.startswith(_GERMAN_PREFIX):
        return "de"
    if is_cyrillic(name):
        return "ru"
    return script_of(name[0])


def spellings(word: str) -> list[str]:
    """Return the terms under which the index may hold a query word.

    A word in Latin letters gets its English and its German stem, because a short query does not
    show its language.
    """
    if is_latin(word):
        return [term(word), german_term(word)]
    return [term(word)]


@lru_cache(maxsize=_CACHED_WORDS)
def term(word: str) -> str:
    """Return the form of a word that the index holds: its Russian or English stem, or itself."""
    if is_cyrillic(word):
        return _stem("russian", word)
    if not is_latin(word):
        return word
    if not word.isascii():
        word = without_accents(word, "NFD")
    return _stem("english", word)


@lru_cache(maxsize=_CACHED_WORDS)
def _ascii_words(between_spaces: str) -> tuple[str, ...]:
    """Return the words in what lies between two spaces. Most such texts come up many times."""
    return tuple(chain.from_iterable(map(_words_of_token, _ASCII_TOKEN.findall(between_spaces))))


@lru_cache(maxsize=_CACHED_WORDS)
def _ascii_terms(between_spaces: str) -> tuple[str, ...]:
    """Return the terms of those words. To look them up at once halves the time of indexing them."""
    return tuple(map(term, _ascii_words(between_spaces)))


def _words_of_token(token: str) -> tuple[str, ...]:
    """Return the lower-case parts of a token and, if there are several, their joined form.

    A version in it is a word too, and so are that version's first two numbers.
    """
    if token.isalpha() and token[1:].islower() and len(token) <= _LONGEST_WORD:
        return (token.lower(),)  # an ordinary word, as most are
    bare = token.rstrip("+#")
    if bare[0] in "vV" and _VERSION.match(bare, 1):
        bare = bare[1:]
    if len(bare) == 1:  # with its signs, if it has any: C++, C#, F#
        return (token.lower(),)
    parts = plain_words(bare)
    if len(parts) > 1:
        joiner = "." if bare[0].isdigit() else ""  # 1.10 is not 110
        parts.append(joiner.join(parts))
    for version in _VERSION.findall(bare):
        series = ".".join(version.split(".")[:2])
        parts += sorted({version, series} - set(parts))
    return tuple(part for part in parts if len(part) <= _LONGEST_WORD)


def _has_other_letters(text: str) -> bool:
    """Whether the text has a letter, mark or digit that is not ASCII.

    This spares English notes, which have dashes and arrows at most, from `_OTHER_TOKEN`, a pattern
    that is slow to compile.
    """
    not_ascii = text.encode(errors="replace").translate(None, _ASCII_BYTES).decode()
    return any(unicodedata.category(character)[0] in "LMN" for character in not_ascii)


def _other_words(token: str, indexing: bool) -> list[str]:
    """Return the words of a token that is not all ASCII, splitting it where the script changes."""
    found: list[str] = []
    for script, letters in groupby(token, script_of):
        run = "".join(letters)
        if run.isascii():
            found += _ascii_words(run)
        elif not script:
            found.append(run.casefold().replace("ё", "е")[:_LONGEST_WORD])
        elif len(run) == 1:
            found.append(run)
        else:
            found += [first + second for first, second in pairwise(run)]
            if indexing and script == "han":
                found += list(run)
            elif indexing and script == "hangul":
                found.append(run[0])
    return found


def script_of(letter: str) -> str:
    """Name a letter's script if it is cut into pairs of characters. Empty for any other."""
    if letter < "\u0e00":
        return ""
    for name, first, last in _UNSPACED_SCRIPTS:
        if first <= letter <= last:
            return name
    return ""


def is_latin(word: str) -> bool:
    return word[0] < "\u0250"


def is_cyrillic(word: str) -> bool:
    return "а" <= word[0] <= "я"


def _may_be_german(counts: Counter[str]) -> bool:
    """Test the terms of an ASCII text as `_is_german` would its words. No German one fails this."""
    function_words = sum(counts[name] for name in counts.keys() & _terms_of_german_words())
    return function_words * _WORDS_FOR_A_GERMAN_ONE > counts.total()


@cache
def _terms_of_german_words() -> set[str]:
    return set(map(term, GERMAN_WORDS))


def _is_german(found: list[str]) -> bool:
    """Whether over one word in 25 is a German function word, or a short text has an umlaut."""
    function_words = sum(map(GERMAN_WORDS.__contains__, found))
    if function_words * _WORDS_FOR_A_GERMAN_ONE > len(found):
        return True
    return len(found) < 50 and bool(re.search("[äöü]", "".join(found)))


@lru_cache(maxsize=_CACHED_WORDS)
def german_term(word: str) -> str:
    return _GERMAN_PREFIX + _stem("german", word)


def _stem(language: str, word: str) -> str:
    return str(_stemmer(language).stemWord(word))


@cache
def _stemmer(language: str) -> Stemmer:
    return Stemmer(language, 0)
