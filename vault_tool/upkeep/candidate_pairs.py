"""Picks the pairs of memories that are worth comparing, since a large vault has too many."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from vault_tool.recall.statement import Statement

_RAREST_TERMS_COMPARED = 10
_BEST_MATCHES_PAIRED = 5
"""A memory is paired with this many earlier ones: those that share the most of its rare terms.

Any others that share all of those terms are paired with it too.
"""
_LATEST_WITH_A_TERM = 50
"""Of the memories that share a term, only this many of the latest are paired through it."""
Pair = tuple[int, int]
"""The positions of an earlier and a later memory, in a list that has the oldest first."""


def candidate_pairs(statements: Sequence[Statement]) -> set[Pair]:
    return {*_pairs_by_rare_terms(statements), *_pairs_by_subject(statements)}


def _pairs_by_rare_terms(statements: Sequence[Statement]) -> Iterator[Pair]:
    """Pair each statement with the earlier ones that share its rarest terms.

    Texts that are much alike share their rarest words, so not every pair need be compared.
    """
    frequency: Counter[str] = Counter()
    for statement in statements:
        frequency.update(statement.terms)
    positions_by_term: dict[str, list[int]] = defaultdict(list)
    for later, statement in enumerate(statements):
        shared = [term for term in statement.terms if frequency[term] > 1]
        rarest = sorted(shared, key=lambda term: (frequency[term], term))[:_RAREST_TERMS_COMPARED]
        shared_counts: Counter[int] = Counter()
        for term in rarest:
            shared_counts.update(positions_by_term[term][-_LATEST_WITH_A_TERM:])
            positions_by_term[term].append(later)
        for rank, (earlier, count) in enumerate(shared_counts.most_common()):
            if rank < _BEST_MATCHES_PAIRED or count == len(rarest):
                yield earlier, later


def _pairs_by_subject(statements: Sequence[Statement]) -> Iterator[Pair]:
    """Pair the progress updates whose subjects have a term in common."""
    updates = defaultdict(list)
    for position, statement in enumerate(statements):
        if statement.progress:
            for term in statement.progress.subject:
                updates[term].append(position)
    for positions in updates.values():
        yield from combinations(positions[-_LATEST_WITH_A_TERM:], 2)
