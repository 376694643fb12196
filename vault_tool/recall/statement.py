"""What a memory says, in the forms in which two memories are compared."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from vault_tool.memory.frame import HasText
from vault_tool.memory.link_text import as_read
from vault_tool.recall import tuning
from vault_tool.recall.text.terms import is_stopword, term, words
from vault_tool.recall.work_progress import share_done_in, without_progress

_ENOUGH_WORDS = 6  # with this many content words, a body is compared without its title
# How many characters at the start of a body are read for each purpose.
_CHARACTERS_FOR_ENOUGH_WORDS = 400
_CHARACTERS_FOR_PROGRESS = 200
_WORDS_OF_ANY_UPDATE = {"status", "updat", "progress", "readi"}  # as stems
# Such as `3`, `1.10`, `12:30` or "twice".
_NUMBER = r"\d+(?:[.,:]\d+)*|(?i:\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b)"
# Code in backticks, a capital within a sentence, an acronym, or an identifier or path.
_NAME = r"`[^`\n]+`|(?<=[a-z,;] )[A-Z]\w*|\b[A-Z]{2,}\w*|\b\w+[_/.]\w[\w/.]*"
# "Not", "never", "without" and the like, in English, German, Russian, Chinese, Japanese and Korean.
_NEGATION = (
    r"(?i)\b(?:no|not|never|none|nobody|nothing|neither|without|cannot|avoid|stop|dont|nicht|nie"
    r"|kein\w*|ohne|не|нет|нельзя|никогда|без)\b|n['’]t\b"
    r"|[不没沒别別勿無无않못없]|ない|ません"
)
# Function words that can reverse a statement, and so count as content here.
_REVERSING_WORDS = {
    "before",
    "after",
    "above",
    "below",
    "on",
    "off",
    "up",
    "down",
    "under",
    "over",
    "all",
}


class WorkProgress(NamedTuple):
    share_done: float
    subject: set[str]
    """The terms that say which work it is."""


class Statement:
    """A memory's text. Each form of it is worked out once, and only if it is needed."""

    def __init__(self, title: str, description: str | None, body: str) -> None:
        self._title = title
        self._head = f"{title}.\n{description or ''}"
        self._body = body

    @classmethod
    def of(cls, memory: HasText) -> "Statement":
        return cls(memory.title, memory.description, memory.body)

    @cached_property
    def text(self) -> str:
        """The text to compare: the body alone if it says enough, or else with the title too.

        The title and description are left out where possible, because copies of a note often have
        different titles.
        """
        body = as_read(self._body)
        if len(_content_sequence(body[:_CHARACTERS_FOR_ENOUGH_WORDS])) >= _ENOUGH_WORDS:
            return body
        return f"{self._head.strip()}\n{body}".strip()

    @cached_property
    def sequence(self) -> list[str]:
        """The terms of the text, in order."""
        return _content_sequence(self.text)

    @cached_property
    def terms(self) -> set[str]:
        return set(_content_terms(set(words(self.text))))

    @cached_property
    def numbers(self) -> set[str]:
        return numbers_in(self.text)

    @cached_property
    def names(self) -> set[str]:
        """The terms of the names and identifiers in the text."""
        found = words(" ".join(re.findall(_NAME, self.text)))
        return {term(word) for word in found if word != "i"}

    @cached_property
    def all_terms(self) -> set[str]:
        """The terms with the function words, since a name may be one of those."""
        return set(map(term, words(self.text)))

    @cached_property
    def negations(self) -> int:
        return len(re.findall(_NEGATION, self.text))

    @property
    def is_long(self) -> bool:
        """Whether it has room for several facts, and not just one."""
        return len(self.terms) > tuning.TERMS_OF_ONE_FACT

    @cached_property
    def clauses(self) -> dict[str, "Statement"]:
        """Each line or sentence as a statement of its own, by its text."""
        return {clause: Statement("", None, clause) for clause in clauses_of(self.text)}

    @cached_property
    def progress(self) -> WorkProgress | None:
        """How far along some work is, or None if this is not an update on any work."""
        opening = f"{self._head}\n{self._body[:_CHARACTERS_FOR_PROGRESS]}"
        for text in (self._title, opening):
            share_done = share_done_in(text, is_negated=is_negated(text))
            if share_done is not None:
                subject = set(_content_sequence(without_progress(self._title)))
                return WorkProgress(share_done, subject - _WORDS_OF_ANY_UPDATE)
        return None


def is_negated(text: str) -> bool:
    return bool(re.search(_NEGATION, text))


def negated_in(text: str) -> set[str]:
    """Return the terms between each negation and the end of its clause.

    A negation that has no such terms gives the term "not".
    """
    negated = set()
    for negation in re.finditer(_NEGATION, text):
        clause = re.split(r"[,.;:\n]", text[negation.end() :])[0]
        negated.update(_content_sequence(clause) or ["not"])
    return negated


def numbers_in(text: str) -> set[str]:
    return set(re.findall(_NUMBER, text.lower()))


def clauses_of(text: str) -> list[str]:
    return re.split(r"\n+|(?<=[.;]) +", text)


def _content_sequence(text: str) -> list[str]:
    """Return the terms of a text in order, without function words except `_REVERSING_WORDS`."""
    return _content_terms(words(text))


def _content_terms(found: Iterable[str]) -> list[str]:
    return [term(word) for word in found if word in _REVERSING_WORDS or not is_stopword(word)]
