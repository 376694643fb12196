"""Decides whether a memory's title or description says something that its twin does not.

Both have the same body. Even so, "Staging database" and "Production database" are two facts.
"""

import re

from vault_tool.memory.record import Memory
from vault_tool.recall.statement import is_negated
from vault_tool.recall.text.terms import term

_LEAST_WORDS_OF_A_BODY = 6  # with fewer, the title is the fact
_WORD_OR_SIGN = re.compile(r"(?:(?<!\w)-)?[^\W_]+(?:\.\d+)*|[^\w\s.,:;'’\"`()\[\]/—–-]")
_ARTICLES = {"a", "an", "the"}
_LABEL_WORDS = """
    about again convention copy day details duplicate fact gotcha guide how info lesson note notes
    our policy procedure process reminder rule rules schedule tip we what when where why
"""
_LABELS = set(_LABEL_WORDS.split())
"""Words that say what a note is, and not what it is about."""
_COUNTER = re.compile(r"[1-9bc]|one|two|three|first|second|third|another|other")
# What Claude Code and file managers put round a file's name: "feedback_", "copy of" and "(2)".
_AFFIX = re.compile(r"(?i)^(?:feedback|project|reference|user)_|^copy[ _-]of\b|\(\d\)$")


def title_adds_nothing(copy: Memory, kept: Memory) -> bool:
    if len(words_of(copy.body)) < _LEAST_WORDS_OF_A_BODY:
        return words_of(copy.title) == words_of(kept.title)
    own, theirs = _subject(copy.title), _subject(kept.title)
    if own == theirs:
        return True
    if _says_no(copy.title) != _says_no(kept.title) or _are_alternatives(own, theirs):
        return False
    body = _terms(kept.body)
    has_another_number = any(word[0].isdigit() and word not in own + body for word in theirs)
    return not has_another_number and set(own) <= {*theirs, *body, *_terms(kept.description or "")}


def description_adds_nothing(copy: Memory, kept: Memory) -> bool:
    own = words_of(copy.description or "")
    return not own or own in (words_of(kept.description or ""), words_of(kept.body))


def words_of(text: str) -> list[str]:
    """Return the words and signs of a text. Unlike a search, this keeps "only", "-D" and "<"."""
    words = []
    for position, word in enumerate(_WORD_OR_SIGN.findall(text)):
        if position == 0:  # later on, a capital can make a name of an article, as in "Plan A"
            word = word[0].lower() + word[1:]
        if word not in _ARTICLES:
            words.append(word if word.startswith("-") else word.lower())
    return words


def _says_no(title: str) -> bool:
    return is_negated(title.replace("_", " "))


def _are_alternatives(one: list[str], two: list[str]) -> bool:
    """Whether two titles share some words, but swap others or put them in another order."""
    shared = set(one) & set(two)
    if shared and set(one) - shared and set(two) - shared:
        return True
    return [word for word in one if word in shared] != [word for word in two if word in shared]


def _subject(title: str) -> list[str]:
    """Return the terms that say what a title is about. "Note 2" and "Second copy" have none."""
    words = [word for word in words_of(_AFFIX.sub(" ", title)) if word not in _LABELS]
    if all(map(_COUNTER.fullmatch, words)):
        return []
    return [term(word) for word in words]


def _terms(text: str) -> list[str]:
    return [term(word) for word in words_of(text)]
