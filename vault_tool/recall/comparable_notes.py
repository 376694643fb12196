"""The notes that a prompt could match by chance: those in its language, or all of a lane's."""

import math
from functools import cached_property

from vault_tool.recall import tuning
from vault_tool.recall.index.listings import IN_SCOPE, count_listed, numbers_listed
from vault_tool.recall.index.storage import EVERY, Reader
from vault_tool.recall.index.weights import language_term
from vault_tool.recall.ranking import RankedWord


class ComparableNotes:
    def __init__(self, reader: Reader, lane: str, language: str = "") -> None:
        """Take the lane's notes in ``language``, or all of them if it is empty, as for English."""
        self.language = language
        self._reader = reader
        self._lane = lane
        self._term = language_term(language) if language else EVERY
        self._count = reader.totals(lane, self._term).documents
        self.confidence = self._count**2 / (self._count**2 + tuning.FEW_NOTES**2)
        """From 0 to 1: whether there are enough notes for a prompt to resemble one by chance."""

    @cached_property
    def numbers(self) -> set[int]:
        return set(self._reader.postings(self._lane, self._term))

    def blend(self, measured: float, usual: float) -> float:
        """Draw a measured figure towards its usual value, the more so the fewer notes there are."""
        return self.confidence * measured + (1 - self.confidence) * usual

    def share_of(self, scope: str) -> float:
        """Return the share of these notes that one project has."""
        if self.language:
            own = len(self.numbers & numbers_listed(self._reader, self._lane, IN_SCOPE, scope))
        else:
            own = count_listed(self._reader, self._lane, IN_SCOPE, scope)
        return own / max(1, self._count)

    def scale_of(self, prompt: list[RankedWord]) -> float:
        """Return how much a prompt says: the square root of its words' total worth.

        The points of a match are divided by this, so that long and short prompts can share a floor.
        """
        total = tuning.SHORTEST_PROMPT * self.confidence
        for word in prompt:
            is_unknown_foreign_word = self.language and word.language and not word.terms
            if is_unknown_foreign_word:
                total += word.worth * tuning.UNKNOWN_SHARE
            else:
                total += word.worth
        return math.sqrt(total)
