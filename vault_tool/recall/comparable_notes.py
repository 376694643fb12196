"""The notes among which a match could be chance: those in the prompt's language, or all of them."""

import math
from functools import cached_property

from vault_tool.recall import tuning
from vault_tool.recall.index.listings import IN_SCOPE, count_listed, numbers_listed
from vault_tool.recall.index.storage import EVERY, Reader
from vault_tool.recall.index.weights import language_term
from vault_tool.recall.ranking import RankedWord


class ComparableNotes:
    def __init__(self, reader: Reader, lane: str, language: str = "") -> None:
        """With no ``language``, as for English, these are all the notes of the lane."""
        self.language = language
        self._reader = reader
        self._lane = lane
        self._term = language_term(language) if language else EVERY
        self._count = reader.totals(lane, self._term).documents
        self.confidence = self._count**2 / (self._count**2 + tuning.FEW_NOTES**2)
        """From 0 to 1: whether there are enough of them for a prompt to resemble one by chance."""

    @cached_property
    def numbers(self) -> set[int]:
        return set(self._reader.postings(self._lane, self._term))

    def blend(self, measured: float, usual: float) -> float:
        """Draw a measured figure toward its usual value, the more so the fewer notes there are."""
        return self.confidence * measured + (1 - self.confidence) * usual

    def share_of(self, scope: str) -> float:
        """Return the share of these notes that one project has."""
        if self.language:
            own = len(self.numbers & numbers_listed(self._reader, self._lane, IN_SCOPE, scope))
        else:
            own = count_listed(self._reader, self._lane, IN_SCOPE, scope)
        return own / max(1, self._count)

    def scale_of(self, prompt: list[RankedWord]) -> float:
        """Say how much a prompt says. Its matches are measured against this."""
        total = tuning.SHORTEST_PROMPT * self.confidence
        for word in prompt:
            is_unknown_foreign_word = self.language and word.language and not word.terms
            if is_unknown_foreign_word:
                total += word.worth * tuning.UNKNOWN_SHARE
            else:
                total += word.worth
        return math.sqrt(total)
