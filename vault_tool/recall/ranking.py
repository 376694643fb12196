"""BM25 over the postings, with word neighbours, rarest term first, within a budget."""

import math
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from vault_tool.recall.index.storage import EVERY, Reader, Stored
from vault_tool.recall.index.weights import weights_of
from vault_tool.recall.semantic.neighbours import Neighbours
from vault_tool.recall.text.prompt_words import QueryWord
from vault_tool.recall.text.terms import is_stopword, spellings, term, words
from vault_tool.recall.tuning import NEIGHBOUR_WORTH, RAREST, UNSEEN_DOCUMENTS


class Word(NamedTuple):
    """A word of the query."""

    text: str
    language: str
    worth: float
    terms: dict[str, float]
    """The terms of the index that match it, and what each is worth per unit of weight."""


class Match(NamedTuple):
    word: str
    term: str
    worth: float
    points: float

    @property
    def is_exact(self) -> bool:
        return self.term in spellings(self.word)


def query_words(text: str, *, fallback: bool = False) -> list[str]:
    """One word for each term. With ``fallback``, function words count if there is nothing else."""
    found = words(text)
    meant = [word for word in found if not is_stopword(word)] or (found if fallback else [])
    return list({term(word): word for word in meant}.values())


class Ranking:
    """One lane, ranked for one query. For each word, a document keeps only its best match."""

    def __init__(
        self,
        reader: Reader,
        fields: Sequence[str],
        query: Sequence[QueryWord],
        near: Neighbours,
        budget: int,
    ) -> None:
        """Common terms are left unread once ``budget`` postings have been."""
        self._reader = reader
        self._fields = [field for field in fields if reader.spread(field, EVERY)[0]]
        self._spreads: dict[str, tuple[int, float]] = {}
        self.size, total_weight = self._spread(EVERY)
        self._usual_weight = total_weight / max(1, self.size)
        self.words = [self._word(word, near) for word in query] if self.size else []
        self.worth = {match: value for word in self.words for match, value in word.terms.items()}
        self._words_of: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, word in enumerate(self.words):
            for name, worth in word.terms.items():
                self._words_of[name].append((position, worth))
        self._postings = self._read(budget)
        self.scores = self._scores()

    def documents(self) -> list[int]:
        return [n for field in self._fields for n in self._reader.postings(field, EVERY)]

    def matches(self, number: int, stored: Stored) -> list[Match]:
        """All of a document's matches, those on unread terms included."""
        weights: Mapping[str, float]
        if len(self._postings) < len(self.worth):
            weights = weights_of(stored)
        else:
            weights = {
                t: postings[number] for t, postings in self._postings.items() if number in postings
            }
        found = (
            [
                Match(w.text, t, worth, worth * weights[t])
                for t, worth in w.terms.items()
                if t in weights
            ]
            for w in self.words
        )
        return [max(options, key=lambda match: match.points) for options in found if options]

    def worth_within(self, terms: Container[str]) -> float:
        """What the words of the query are worth that a text with these terms has."""
        best: dict[int, float] = {}
        for name in filter(terms.__contains__, self._words_of):
            for position, worth in self._words_of[name]:
                best[position] = max(worth, best.get(position, 0))
        return sum(best.values())

    def worth_of(self, word: QueryWord) -> float:
        """Of any word, in the query or not."""
        return math.prod(self._factors(word))

    def _factors(self, word: QueryWord) -> tuple[float, float]:
        """How rare a word is, and how much it counts apart from that."""
        count, weight = max(map(self._spread, word.terms))
        # A word that is a note's subject recurs in it; one that is mere phrasing does not.
        recurrence = (weight / self._usual_weight + 2) / (count + 2)
        return self._idf(count), recurrence * word.share

    def _word(self, word: QueryWord, near: Neighbours) -> Word:
        idf, factor = self._factors(word)
        terms = {
            name: NEIGHBOUR_WORTH * cosine * min(idf, self._idf(others)) * factor
            for name, cosine in near.get(word.text, ())
            if (others := self._spread(name)[0])
        }
        terms |= {name: idf * factor for name in word.terms if self._spread(name)[0]}
        return Word(word.text, word.language, idf * factor, terms)

    def _idf(self, count: int) -> float:
        return -math.log(RAREST + (1 - RAREST) * (count + 0.5) / (self.size + UNSEEN_DOCUMENTS))

    def _spread(self, name: str) -> tuple[int, float]:
        if name not in self._spreads:
            spreads = [self._reader.spread(field, name) for field in self._fields]
            self._spreads[name] = sum(s[0] for s in spreads), sum(s[1] for s in spreads)
        return self._spreads[name]

    def _read(self, budget: int) -> dict[str, dict[int, float]]:
        read: dict[str, dict[int, float]] = {}
        for name in sorted(
            self.worth, key=lambda name: self._spreads[name][0] / self.worth[name] ** 2
        ):
            if self._spreads[name][0] <= budget or not read:
                budget -= self._spreads[name][0]
                read[name] = {}
                for field in self._fields:
                    read[name].update(self._reader.postings(field, name))
        return read

    def _scores(self) -> dict[int, float]:
        totals: dict[int, float] = defaultdict(float)
        for word in self.words:
            best: dict[int, float] = {}
            for name, worth in word.terms.items():
                for number, weight in self._postings.get(name, {}).items():
                    if worth * weight > best.get(number, 0):
                        best[number] = worth * weight
            for number, points in best.items():
                totals[number] += points
        return dict(totals)
