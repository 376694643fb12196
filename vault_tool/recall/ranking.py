"""Scores the documents of one lane for a query, by BM25 with word neighbours.

A word's *neighbours* are the terms of the vault that are nearest to it in meaning. Its *worth* is
how informative it is: more if it is rare in the vault. A match earns that worth, times the term's
weight in the document, as *points*.
"""

import math
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from vault_tool.recall.index.storage import EVERY, Reader, TermTotals
from vault_tool.recall.index.weights import language_term
from vault_tool.recall.semantic.neighbours import Neighbours
from vault_tool.recall.text.prompt_words import QueryWord
from vault_tool.recall.text.terms import language_of, spellings
from vault_tool.recall.tuning import NEIGHBOUR_WORTH, RAREST, UNSEEN_DOCUMENTS


class RankedWord(NamedTuple):
    """A word of the query, with what the index says about it."""

    text: str
    language: str
    worth: float
    terms: dict[str, float]
    """The terms of the index that match it, and what each is worth. A neighbour is worth less."""


class Match(NamedTuple):
    """A word of the query, and the term of a document that matches it."""

    word: str
    term: str
    worth: float
    points: float

    @property
    def is_exact(self) -> bool:
        """Whether the term is the word itself, and not one of its neighbours."""
        return self.term in spellings(self.word)


class Ranking:
    """The keyword scores of a lane's documents for one query.

    For each word of the query, only a document's best match counts.
    """

    def __init__(
        self,
        reader: Reader,
        fields: Sequence[str],
        query: Sequence[QueryWord],
        neighbours: Neighbours,
        budget: int,
    ) -> None:
        """Score the documents, reading about ``budget`` postings at most.

        A *posting* is one term's entry for one document. The most informative terms are read first.
        """
        self._reader = reader
        self._fields = [field for field in fields if reader.has_documents(field)]
        self._known_totals: dict[str, TermTotals] = {}
        everything = self._totals(EVERY)
        self._document_count = everything.documents
        self._usual_weight = everything.weight / max(1, self._document_count)
        self.words: list[RankedWord] = []
        if self._document_count:
            self.words = [self._ranked_word(word, neighbours) for word in query]
        self.worth_by_term: dict[str, float] = {}
        self._words_by_term: dict[str, list[tuple[int, float]]] = defaultdict(list)
        """For each term: the position in the query of each word that it matches, and its worth."""
        for position, word in enumerate(self.words):
            for term, worth in word.terms.items():
                self.worth_by_term[term] = worth
                self._words_by_term[term].append((position, worth))
        self._postings = self._read_postings(budget)
        self.scores = self._scores()
        """The points of each document that matches at all, by its number."""

    def all_numbers(self) -> list[int]:
        """Return the number of every document in the lane, matching or not."""
        return list(self._postings_of(EVERY))

    def matches(self, number: int) -> list[Match]:
        """Return a document's best match for each word of the query that it matches.

        This includes matches on terms whose postings did not fit the budget.
        """
        weights = self._reader.weights(number)
        best = []
        for word in self.words:
            options = [
                Match(word.text, term, worth, points=worth * weights[term])
                for term, worth in word.terms.items()
                if term in weights
            ]
            if options:
                best.append(max(options, key=lambda match: match.points))
        return best

    def worth_within(self, terms: Container[str]) -> float:
        """Add up the worth of the query's words that a text with these terms has."""
        best: dict[int, float] = {}
        for term, matched_words in self._words_by_term.items():
            if term in terms:
                for position, worth in matched_words:
                    best[position] = max(worth, best.get(position, 0))
        return sum(best.values())

    def worth_of(self, word: QueryWord) -> float:
        """Return the worth of any word, whether it is in the query or not."""
        rarity, emphasis = self._rarity_and_emphasis(word)
        return rarity * emphasis

    def _ranked_word(self, word: QueryWord, neighbours: Neighbours) -> RankedWord:
        """Look up a word and its neighbours in the index, and work out what each is worth."""
        rarity, emphasis = self._rarity_and_emphasis(word)
        terms = {}
        for term, cosine in neighbours.get(word.text, []):
            documents = self._totals(term).documents
            if documents:
                lesser_rarity = min(rarity, self._rarity(documents))
                terms[term] = NEIGHBOUR_WORTH * cosine * lesser_rarity * emphasis
        for term in word.terms:
            if self._totals(term).documents:
                terms[term] = rarity * emphasis
        return RankedWord(word.text, word.language, rarity * emphasis, terms)

    def _rarity_and_emphasis(self, word: QueryWord) -> tuple[float, float]:
        """Return the two factors of a word's worth.

        *Emphasis* grows with how often the word recurs in the notes that have it, because a note
        repeats its subject but not its incidental phrasing. It also includes the word's `share`.
        """
        documents, weight = max(self._totals(term) for term in word.terms)
        # Two imaginary documents of the usual weight keep this near 1 for a very rare word.
        recurrence = (weight / self._usual_weight + 2) / (documents + 2)
        return self._rarity(documents), recurrence * word.share

    def _rarity(self, documents: int) -> float:
        """Return the inverse document frequency of a term that this many documents have."""
        return -math.log(
            RAREST + (1 - RAREST) * (documents + 0.5) / (self._document_count + UNSEEN_DOCUMENTS)
        )

    def _totals(self, term: str) -> TermTotals:
        if term not in self._known_totals:
            self._known_totals[term] = self._read_totals(term)
        return self._known_totals[term]

    def _read_totals(self, term: str) -> TermTotals:
        language = language_of(term)
        if language and not self._totals(language_term(language)).documents:
            return TermTotals(0, 0.0)  # such as the German stem of each word, in most vaults
        documents, weight = 0, 0.0
        for field in self._fields:
            in_field = self._reader.totals(field, term)
            documents += in_field.documents
            weight += in_field.weight
        return TermTotals(documents, weight)

    def _postings_of(self, term: str) -> dict[int, float]:
        postings: dict[int, float] = {}
        for field in self._fields:
            postings |= self._reader.postings(field, term)
        return postings

    def _read_postings(self, budget: int) -> dict[str, dict[int, float]]:
        """Read the postings of each term that fits the budget, the best value first.

        The first term is always read, whatever it costs.
        """

        def cost_for_its_worth(term: str) -> float:
            return self._totals(term).documents / self.worth_by_term[term] ** 2

        postings: dict[str, dict[int, float]] = {}
        for term in sorted(self.worth_by_term, key=cost_for_its_worth):
            cost = self._totals(term).documents
            if cost <= budget or not postings:
                budget -= cost
                postings[term] = self._postings_of(term)
        return postings

    def _scores(self) -> dict[int, float]:
        totals: dict[int, float] = defaultdict(float)
        for word in self.words:
            best: dict[int, float] = {}
            for term, worth in word.terms.items():
                for number, weight in self._postings.get(term, {}).items():
                    if worth * weight > best.get(number, 0):
                        best[number] = worth * weight
            for number, points in best.items():
                totals[number] += points
        return dict(totals)
