"""Splits a prompt into words, and weighs them so that a request counts the same in any script.

The index has pairs of characters for Chinese, Japanese and Korean, and pieces of German and Russian
words. Counted one by one, these would make the same request look several times longer than it is in
English. So each has a *share*: the fraction of a whole word that it counts as.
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

# A run of Thai, Lao, Japanese, Chinese or Korean characters.
_UNSPACED_RUN = "([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+)"
_KANA = "[\u3040-\u30ff]"
_LONGEST_LISTED_WORD = 5  # characters; a *listed* word is one in `wordlists`
_KOREAN_PARTICLES = "을를이가은는에도요"


class QueryWord(NamedTuple):
    text: str
    terms: tuple[str, ...]
    """The terms under which the index may hold this word."""
    share: float = 1.0
    """The fraction of a word that it counts as: 1 for a whole, informative word."""
    language: str = ""
    """The language or script, as ``terms.language_of`` names it. Empty for English."""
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
    """Whether a prompt only agrees, thanks or says to go on, or has only function words."""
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
                yield from _pairs_of_word(run, "ja")
            elif script == "thai":
                for pair in words(run):
                    yield _unspaced_word(pair, tuning.ENDING_SHARE)


def _spaced_words(found: list[str]) -> Iterator[QueryWord]:
    """Yield the query words for the scripts that put spaces between words."""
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
    """Whether at least one word in ten is a common German word or has a German letter."""
    signs = [word for word in found if word in GERMAN_SIGNS or re.search("[äöüß]", word)]
    return bool(signs) and len(signs) * 10 >= len(found)


def _word_and_pieces(word: str, language: str) -> Iterator[QueryWord]:
    """Yield a German or Russian word and, if it is on no word list, its four-letter pieces.

    The word and its pieces then divide one word's share between them.
    """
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
    """Yield the listed words, pairs and single characters of a run of Chinese characters.

    The listed words are cut out first, which leaves fewer pairs that straddle two words.
    """
    listed = shares(language)
    for segment in _segments(run, listed):
        if segment in listed:
            yield from _pairs_of_word(segment, language)
            continue
        for pair in words(segment):
            if len(pair) == 1 or is_stopword(pair):
                continue
            are_both_listed = all(character in listed for character in pair)
            is_grammar = any(map(is_stopword, pair)) or are_both_listed
            share = tuning.EVERYDAY_SHARE if is_grammar else 1.0
            yield _unspaced_word(pair, share, is_chatter=_is_all_chatter(pair, language))
        character_share = tuning.ENDING_SHARE / min(len(segment), 2)
        for character in segment:
            if character not in listed and not is_stopword(character):
                yield _unspaced_word(character, character_share)


def _is_all_chatter(characters: str, language: str) -> bool:
    return all(character in chatter(language) or is_stopword(character) for character in characters)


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
    for length in range(min(_LONGEST_LISTED_WORD, len(run)), 1, -1):
        if run[:length] in listed:
            return run[:length]
    return ""


def _pairs_of_word(word: str, language: str) -> Iterator[QueryWord]:
    """Yield the character pairs of one word, which divide that word's share between them."""
    pairs = [pair for pair in words(word) if not is_stopword(pair)]
    share = shares(language).get(word, 1.0)
    if len(word) == 1:
        share *= 0.5
    for pair in pairs:
        yield _unspaced_word(pair, share / len(pairs), is_chatter=word in chatter(language))


def _korean_word(word: str) -> Iterator[QueryWord]:
    """Yield the syllable pairs of a Korean word, with most of the share on the first.

    The first two syllables carry the meaning. What follows is mostly particles and endings.
    """
    stems = {word[:length] for length in range(2, _LONGEST_LISTED_WORD + 1)}
    if len(word) == 2 and word[1] in _KOREAN_PARTICLES:
        stems.add(word[0])
    share = min(shares("ko").get(stem, 1.0) for stem in stems)
    is_small_talk = not stems.isdisjoint(chatter("ko"))
    first, *rest = words(word)
    fraction_by_pair = {pair: tuning.ENDING_SHARE / len(rest) for pair in rest}
    fraction_by_pair[first] = 1.0 if len(first) > 1 else tuning.ENDING_SHARE
    for pair, fraction in fraction_by_pair.items():
        if not is_stopword(pair):
            yield _unspaced_word(pair, share * fraction, is_chatter=is_small_talk)


def _unspaced_word(text: str, share: float, *, is_chatter: bool = False) -> QueryWord:
    """Make a query word of one or two characters of an unspaced script. They are its term too."""
    return QueryWord(text, (text,), share, script_of(text[0]), is_chatter)
