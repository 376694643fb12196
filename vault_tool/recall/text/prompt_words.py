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
from vault_tool.recall.text import terms as analysis
from vault_tool.recall.text.stopwords import ALSO_ENGLISH, GERMAN_SIGNS
from vault_tool.recall.text.terms import is_stopword, pieces, script_of, spellings, words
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
    """As ``text.language_of`` names it."""
    is_chatter: bool = False

    @classmethod
    def whole(cls, word: str) -> "QueryWord":
        return cls(word, tuple(spellings(word)))


def prompt_words(prompt: str) -> list[QueryWord]:
    """One for each term, without function words."""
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
    yield from _spaced_words(words(" ".join(parts[::2])))
    han_language = "ja" if re.search(_KANA, prompt) else "zh"
    for part in parts[1::2]:
        for script, letters in groupby(part, script_of):
            run = "".join(letters)
            if script == "han":
                yield from _han_words(run, han_language)
            elif script == "hangul":
                yield from _korean_word(run)
            elif script == "katakana":
                yield from _one_word(run, "ja")
            elif script == "thai":
                yield from (_pair(pair, tuning.ENDING_SHARE) for pair in words(run))


def _spaced_words(found: list[str]) -> Iterator[QueryWord]:
    is_german = _is_german(found)
    for word in found:
        if is_stopword(word) or (is_german and word in ALSO_ENGLISH):
            continue
        if analysis.is_cyrillic(word):
            yield from _word_and_pieces(word, "ru")
        elif is_german and word.isalpha() and analysis.is_latin(word):
            yield from _word_and_pieces(word, "de")
        else:
            is_small_talk = word in chatter("en") or (word.isdigit() and len(word) <= 2)
            yield QueryWord.whole(word)._replace(is_chatter=is_small_talk)


def _is_german(found: list[str]) -> bool:
    signs = [word for word in found if word in GERMAN_SIGNS or not {*"äöüß"}.isdisjoint(word)]
    return bool(signs) and len(signs) * 10 >= len(found)


def _word_and_pieces(word: str, language: str) -> Iterator[QueryWord]:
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
    """Listed words are cut out first, which leaves fewer pairs that straddle two words."""
    listed = shares(language)
    for segment in _segments(run, listed):
        if segment in listed:
            yield from _one_word(segment, language)
            continue
        for pair in words(segment):
            is_grammar = any(map(is_stopword, pair)) or all(one in listed for one in pair)
            share = tuning.EVERYDAY_SHARE if is_grammar else 1.0
            if len(pair) > 1 and not is_stopword(pair):
                yield _pair(pair, share)._replace(is_chatter=_is_all_chatter(pair, language))
        for character in segment:
            if character not in listed and not is_stopword(character):
                yield _pair(character, tuning.ENDING_SHARE / min(len(segment), 2))


def _is_all_chatter(characters: str, language: str) -> bool:
    return all(one in chatter(language) or is_stopword(one) for one in characters)


def _segments(run: str, listed: Container[str]) -> Iterator[str]:
    """The listed words of two characters or more, and what lies between them."""
    start = position = 0
    while position < len(run):
        for end in range(min(position + _LONGEST_LISTED, len(run)), position + 1, -1):
            if run[position:end] in listed:
                if start < position:
                    yield run[start:position]
                yield run[position:end]
                start = position = end
                break
        else:
            position += 1
    if start < len(run):
        yield run[start:]


def _one_word(word: str, language: str) -> Iterator[QueryWord]:
    pairs = [pair for pair in words(word) if not is_stopword(pair)]
    share = shares(language).get(word, 1.0)
    if len(word) == 1:
        share *= 0.5
    for pair in pairs:
        yield _pair(pair, share / len(pairs))._replace(is_chatter=word in chatter(language))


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
            yield _pair(pair, share * part)._replace(is_chatter=is_small_talk)


def _pair(characters: str, share: float) -> QueryWord:
    return QueryWord(characters, (characters,), share, script_of(characters[0]))
