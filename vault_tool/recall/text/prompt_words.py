"""The words of a prompt, each with how much of a word it is, so that all scripts weigh alike.

The index has pairs of characters for Chinese, Japanese and Korean, and pieces of German and
Russian words. Counted one by one, these would make the same request look several times longer
than it is in English.
"""

import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import groupby
from typing import NamedTuple

from vault_tool.recall import tuning
from vault_tool.recall.text.stopwords import ALSO_ENGLISH, GERMAN_SIGNS
from vault_tool.recall.text.terms import (
    is_cyrillic,
    is_latin,
    is_stopword,
    pieces,
    script_of,
    spellings,
    words,
)
from vault_tool.recall.text.wordlists import chatter, listed_form, shares

_UNSPACED_RUN = "([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+)"
_KANA = "[\u3040-\u30ff]"
_LONGEST_LISTED = 5
_KOREAN_PARTICLES = "을를이가은는에도요"


class QueryWord(NamedTuple):
    text: str
    terms: tuple[str, ...]
    """The terms of the index that it may be under."""
    share: float = 1.0
    """1 for a whole word that says something."""
    language: str = ""
    """As ``terms.language_of`` names it."""
    is_chatter: bool = False

    @classmethod
    def whole(cls, word: str) -> "QueryWord":
        return cls(word, tuple(spellings(word)))


def prompt_words(prompt: str) -> list[QueryWord]:
    """Return one word for each term, without function words."""
    found: dict[str, QueryWord] = {}
    for word in _all_words(prompt):
        known = found.get(word.terms[0])
        if known is None or word.share > known.share:
            found[word.terms[0]] = word
    return list(found.values())


def is_chatter(query: list[QueryWord]) -> bool:
    """Whether a prompt only agrees, thanks or says to go on."""
    return all(word.is_chatter for word in query)


def _all_words(prompt: str) -> Iterator[QueryWord]:
    if not any(map(script_of, set(prompt))):
        yield from _spaced_words(words(prompt))
        return
    parts = re.split(_UNSPACED_RUN, unicodedata.normalize("NFKC", prompt))
    spaced, unspaced = parts[::2], parts[1::2]
    yield from _spaced_words(words(" ".join(spaced)))
    han_language = "ja" if re.search(_KANA, prompt) else "zh"
    for part in unspaced:
        for script, letters in groupby(part, script_of):
            run = "".join(letters)
            if script == "han":
                yield from _han_words(run, han_language)
            elif script == "hangul":
                yield from _korean_word(run)
            elif script == "katakana":
                yield from _one_word(run, "ja")
            elif script == "thai":
                for pair in words(run):
                    yield _characters(pair, tuning.ENDING_SHARE)


def _spaced_words(found: list[str]) -> Iterator[QueryWord]:
    is_german = _is_german(found)
    for word in found:
        if is_stopword(word) or (is_german and word in ALSO_ENGLISH):
            continue
        if is_cyrillic(word):
            yield from _word_and_pieces(word, "ru")
        elif is_german and word.isalpha() and is_latin(word):
            yield from _word_and_pieces(word, "de")
        else:
            picks_an_option = word.isdigit() and len(word) <= 2
            is_small_talk = word in chatter("en") or picks_an_option
            yield QueryWord.whole(word)._replace(is_chatter=is_small_talk)


def _is_german(found: list[str]) -> bool:
    """One word in ten is a German function word or has a German letter."""
    signs = [word for word in found if word in GERMAN_SIGNS or re.search("[äöüß]", word)]
    return bool(signs) and len(signs) * 10 >= len(found)


def _word_and_pieces(word: str, language: str) -> Iterator[QueryWord]:
    """A word that is on no list shares its worth with its pieces."""
    stem = listed_form(word, language)
    whole = QueryWord.whole(word)._replace(language=language, is_chatter=stem in chatter(language))
    parts = pieces(stem)
    if stem in shares(language) or not parts:
        yield whole._replace(share=shares(language).get(stem, 1.0))
        return
    yield whole._replace(share=1 - tuning.PIECES_SHARE)
    for part in parts:
        yield QueryWord(word, (part,), tuning.PIECES_SHARE / len(parts), language)


def _han_words(run: str, language: str) -> Iterator[QueryWord]:
    """Cut out the listed words first, which leaves fewer pairs that straddle two words."""
    listed = shares(language)
    for segment in _segments(run, listed):
        if segment in listed:
            yield from _one_word(segment, language)
            continue
        for pair in words(segment):
            if len(pair) == 1 or is_stopword(pair):
                continue
            is_grammar = any(map(is_stopword, pair)) or all(one in listed for one in pair)
            share = tuning.EVERYDAY_SHARE if is_grammar else 1.0
            yield _characters(pair, share, is_chatter=_is_all_chatter(pair, language))
        share_of_one = tuning.ENDING_SHARE / min(len(segment), 2)
        for character in segment:
            if character not in listed and not is_stopword(character):
                yield _characters(character, share_of_one)


def _is_all_chatter(characters: str, language: str) -> bool:
    return all(one in chatter(language) or is_stopword(one) for one in characters)


def _segments(run: str, listed: Container[str]) -> Iterator[str]:
    """Yield the listed words of two characters or more, and what lies between them."""
    between = ""
    while run:
        word = _longest_listed_start(run, listed)
        if word:
            if between:
                yield between
            yield word
            between, run = "", run[len(word) :]
        else:
            between, run = between + run[0], run[1:]
    if between:
        yield between


def _longest_listed_start(run: str, listed: Container[str]) -> str:
    for length in range(min(_LONGEST_LISTED, len(run)), 1, -1):
        if run[:length] in listed:
            return run[:length]
    return ""


def _one_word(word: str, language: str) -> Iterator[QueryWord]:
    """The pairs of one word share that word's worth."""
    pairs = [pair for pair in words(word) if not is_stopword(pair)]
    share = shares(language).get(word, 1.0)
    if len(word) == 1:
        share *= 0.5
    for pair in pairs:
        yield _characters(pair, share / len(pairs), is_chatter=word in chatter(language))


def _korean_word(word: str) -> Iterator[QueryWord]:
    """The first two syllables carry the meaning. What follows is mostly particles and endings."""
    stems = {word[:length] for length in range(2, _LONGEST_LISTED + 1)}
    if len(word) == 2 and word[1] in _KOREAN_PARTICLES:
        stems.add(word[0])
    share = min(shares("ko").get(stem, 1.0) for stem in stems)
    is_small_talk = not stems.isdisjoint(chatter("ko"))
    first, *rest = words(word)
    parts = {pair: tuning.ENDING_SHARE / len(rest) for pair in rest}
    parts[first] = 1.0 if len(first) > 1 else tuning.ENDING_SHARE
    for pair, part in parts.items():
        if not is_stopword(pair):
            yield _characters(pair, share * part, is_chatter=is_small_talk)


def _characters(text: str, share: float, *, is_chatter: bool = False) -> QueryWord:
    """Make a word of one or two characters of an unspaced script, which are their own term."""
    return QueryWord(text, (text,), share, script_of(text[0]), is_chatter)
