"""BM25 over the postings, rarest word first, within a budget."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vault_tool.recall.index import EVERY, Reader
from vault_tool.recall.text import is_stopword, spellings, term, words
from vault_tool.recall.tuning import UNSEEN_DOCUMENTS


class Word(NamedTuple):
    """A word of the query, and the terms of the index that match it."""

    text: str
    idf: float
    terms: dict[str, float]
    """What a match on each term is worth, per unit of the document's weight."""
    postings: int


def query_words(text: str, *, fallback: bool = False) -> list[str]:
    """One word for each term. With ``fallback``, function words count if there is nothing else."""
    found = words(text)
    meant = [word for word in found if not is_stopword(word)] or (found if fallback else [])
    return list({term(word): word for word in meant}.values())


class Ranker:
    """Ranks one lane for one query."""

    def __init__(self, reader: Reader, fields: Sequence[str], query: Sequence[str]) -> None:
        self._reader = reader
        self._fields = [field for field in fields if reader.frequency(field, EVERY)]
        self.size = self._frequency(EVERY)
        self.words = [self._word(text) for text in query] if self.size else []

    def scores(self, budget: int) -> dict[int, float]:
        """Common words are left out once ``budget`` postings have been read."""
        totals: dict[int, float] = defaultdict(float)
        for word in sorted(self.words, key=lambda word: word.postings):
            budget -= word.postings
            if budget < 0 and totals:
                break
            best: dict[int, float] = {}
            for match, worth in word.terms.items():
                for number, weight in self._postings(match):
                    if worth * weight > best.get(number, 0):
                        best[number] = worth * weight
            for number, score in best.items():
                totals[number] += score
        return totals

    def _word(self, text: str) -> Word:
        counts = {spelling: self._frequency(spelling) for spelling in spellings(text)}
        idf = self._idf(max(counts.values()))
        terms = {spelling: idf for spelling, count in counts.items() if count}
        return Word(text, idf, terms, sum(counts.values()))

    def _idf(self, frequency: int) -> float:
        return math.log((self.size + UNSEEN_DOCUMENTS + 1) / (frequency + 0.5))

    def _frequency(self, match: str) -> int:
        return sum(self._reader.frequency(field, match) for field in self._fields)

    def _postings(self, match: str) -> Iterator[tuple[int, float]]:
        for field in self._fields:
            yield from self._reader.postings(field, match)
