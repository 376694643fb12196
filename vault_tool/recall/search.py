"""Answering a query that someone asked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from vault_tool.memory.kinds import CURATED, LANES
from vault_tool.memory.record import Memory, from_fields
from vault_tool.recall.index import RETIRED, Reader, Stored
from vault_tool.recall.passages import best_passage
from vault_tool.recall.ranking import Ranker, query_words
from vault_tool.recall.tuning import PROJECT_BOOST
from vault_tool.recall.validity import is_live, was_true

_POSTINGS_BUDGET = 500_000
_PASSAGE = 200
_BOOST_DEPTH = 30


@dataclass(frozen=True)
class Hit:
    memory: Memory
    lane: str
    score: float
    """Comparable only with the scores of the same lane."""
    passage: str

    def to_json(self) -> dict[str, Any]:
        rest = {"lane": self.lane, "score": round(self.score, 4), "passage": self.passage}
        return self.memory.to_json() | rest


@dataclass(frozen=True)
class Query:
    text: str
    limit: int = 10
    retired: bool = False
    as_of: str | None = None
    scope: str | None = None
    type: str | None = None
    tag: str | None = None
    project: str | None = None
    """The scope to favour."""

    def admits(self, stored: Stored) -> bool:
        return (
            (was_true(stored, self.as_of) if self.as_of else self.retired or is_live(stored))
            and self.scope in (None, *stored["scopes"])
            and self.type in (None, stored["type"])
            and (not self.tag or self.tag.casefold() in map(str.casefold, stored["tags"]))
        )


def search(reader: Reader, query: Query) -> list[Hit]:
    """The curated lane comes first; each other lane is sure of a fifth of the places."""
    lanes = {lane: list(islice(_hits(reader, lane, query), query.limit)) for lane in LANES}
    reserved = {lane: min(len(hits), query.limit // 5) for lane, hits in lanes.items()}
    reserved[CURATED] = 0
    results: list[Hit] = []
    for lane, hits in lanes.items():
        del reserved[lane]
        results += hits[: query.limit - len(results) - sum(reserved.values())]
    return results


def _hits(reader: Reader, lane: str, query: Query) -> Iterator[Hit]:
    fields = [lane, lane + RETIRED] if query.retired or query.as_of else [lane]
    ranker = Ranker(reader, fields, query_words(query.text, fallback=True))
    scores = ranker.scores(_POSTINGS_BUDGET)
    ranked = ((scores[n], reader.stored(n)) for n in sorted(scores, key=lambda n: -scores[n]))
    admitted = ((score, stored) for score, stored in ranked if query.admits(stored))
    boosted = [
        (score * (PROJECT_BOOST if query.project in stored["scopes"] else 1), stored)
        for score, stored in islice(admitted, query.limit + _BOOST_DEPTH)
    ]
    worth = {match: value for word in ranker.words for match, value in word.terms.items()}
    for score, stored in sorted(boosted, key=lambda pair: (-pair[0], pair[1]["id"])):
        passage = best_passage(stored["body"] or stored["description"] or "", worth, _PASSAGE)
        yield Hit(as_memory(stored), lane, score, passage)


def as_memory(stored: Stored) -> Memory:
    memory = from_fields(stored, stored["body"])
    return replace(memory, live=is_live(stored), approved=stored["approved"])
