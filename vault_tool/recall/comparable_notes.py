"""The notes among which a match could be chance: those in one language, or all of them."""

import math
from functools import cached_property

from vault_tool.recall import tuning
from vault_tool.recall.index import listings
from vault_tool.recall.index.storage import EVERY, Reader
from vault_tool.recall.index.weights import language_term
from vault_tool.recall.ranking import Word


class ComparableNotes:
    def __init__(self, reader: Reader, lane: str, language: str = "") -> None:
        self._reader, self._lane, self.language = reader, lane, language
        self._term = language_term(language) if language else EVERY
        self._count = reader.spread(lane, self._term)[0]
        self.trust = self._count**2 / (self._count**2 + tuning.FEW_NOTES**2)
        """From 0 to 1. Among a few notes, little matches by chance."""

    @cached_property
    def numbers(self) -> set[int]:
        return set(self._reader.postings(self._lane, self._term))

    def trusting(self, measured: float, usual: float) -> float:
        """The fewer notes there are, the more a figure is drawn toward its usual value."""
        return self.trust * measured + (1 - self.trust) * usual

    def share_of(self, scope: str) -> float:
        reader, lane = self._reader, self._lane
        if self.language:
            own = len(
                self.numbers & listings.dates_listed(reader, lane, listings.IN_SCOPE, scope).keys()
            )
        else:
            own = listings.count_listed(reader, lane, listings.IN_SCOPE, scope)
        return own / max(1, self._count)

    def scale_of(self, prompt: list[Word]) -> float:
        """How much a prompt says. Its matches are measured against this."""
        total = tuning.SHORTEST_PROMPT * self.trust
        for word in prompt:
            is_unknown = self.language and word.language and not word.terms
            total += word.worth * tuning.UNKNOWN_SHARE if is_unknown else word.worth
        return math.sqrt(total)
