"""Answering a query that someone asked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from vault_tool.memory.lanes import LANES
from vault_tool.memory.record import Memory, from_fields
from vault_tool.recall import tuning
from vault_tool.recall.choosing import for_prompt
from vault_tool.recall.index.storage import RETIRED, Reader, Stored
from vault_tool.recall.ranking import Ranking, query_words
from vault_tool.recall.reach import NO_PLACE, Place
from vault_tool.recall.relevance import candidates
from vault_tool.recall.semantic.neighbours import neighbours_of
from vault_tool.recall.text.passages import best_passage
from vault_tool.recall.text.prompt_words import QueryWord
from vault_tool.recall.validity import is_live, was_true

# Among a few like notes, a tiny spread must not blow a tiny difference up.
_LEAST_KEYWORD_SPREAD, _LEAST_COSINE_SPREAD = 0.1, 0.05
_POSTINGS_BUDGET = 500_000
_PASSAGE = 200
_BOOST_DEPTH = 30


class Nearness(NamedTuple):
    """Cosines between a query and a memory."""

    overall: float
    best: float
    """Of its nearest part, wherever in a long note that is."""


@dataclass(frozen=True)
class Hit:
    memory: Memory
    lane: str
    score: float
    """Comparable only with the scores of the same lane."""
    passage: str
    explain: dict[str, Any] | None = None
    receipt: str | None = None
    """Opens the evidence that the memory cites, for a short while."""

    def to_json(self) -> dict[str, Any]:
        rest = {"lane": self.lane, "score": round(self.score, 4), "passage": self.passage}
        optional = {"explain": self.explain, "receipt": self.receipt}
        return (
            self.memory.to_json() | rest | {key: value for key, value in optional.items() if value}
        )


@dataclass(frozen=True)
class Query:
    text: str
    limit: int = 10
    retired: bool = False
    as_of: str | None = None
    scope: str | None = None
    type: str | None = None
    tag: str | None = None
    place: Place = NO_PLACE
    """Its project is favoured."""
    explain: bool = False
    sensitive: bool = True

    def admits(self, stored: Stored) -> bool:
        return (
            (was_true(stored, self.as_of) if self.as_of else self.retired or is_live(stored))
            and self.scope in (None, *stored["scopes"])
            and (self.sensitive or stored["privacy"] != "sensitive")
            and self.type in (None, stored["type"])
            and (not self.tag or self.tag.casefold() in map(str.casefold, stored["tags"]))
        )


def search(reader: Reader, query: Query, cosines: Mapping[int, Nearness]) -> list[Hit]:
    """The curated lane comes first; each other lane is sure of a fifth of the places.

    ``cosines`` is empty where there is no model.
    """
    lanes = {lane: lane_hits(reader, lane, query, cosines) for lane in LANES}
    reserved = {lane: min(len(hits), query.limit // 5) for lane, hits in lanes.items()}
    results: list[Hit] = []
    for lane, hits in lanes.items():
        del reserved[lane]
        results += hits[: query.limit - len(results) - sum(reserved.values())]
    return _with_hook_verdicts(reader, query, results) if query.explain else results


def lane_hits(
    reader: Reader, lane: str, query: Query, cosines: Mapping[int, Nearness]
) -> list[Hit]:
    fields = [lane, lane + RETIRED] if query.retired or query.as_of else [lane]
    asked = query_words(query.text, fallback=True)
    near = neighbours_of(reader.state, asked)
    ranking = Ranking(reader, fields, [*map(QueryWord.whole, asked)], near, _POSTINGS_BUDGET)
    keywords, meaning = _shares(ranking, cosines if asked else {})
    totals = {n: keywords.get(n, 0) + meaning.get(n, 0) for n in keywords.keys() | meaning.keys()}
    found = []
    for number in sorted(totals, key=lambda number: -totals[number]):
        stored = reader.stored(number)
        if not query.admits(stored):
            continue
        matches = ranking.matches(number, stored)
        cosine = cosines[number].best if cosines else None
        is_near = cosine is None or cosine >= tuning.MEANING_ALONE / (2 if matches else 1)
        if is_near or any(match.is_exact for match in matches):
            boost = tuning.PROJECT_BOOST if query.place.scope in stored["scopes"] else 1
            parts = {"keywords": keywords.get(number, 0) * boost, "meaning": meaning.get(number, 0)}
            why = {
                **parts,
                "grades": stored["nudge"],
                "cosine": cosine,
                "project_boost": boost,
                "words": matches,
            }
            found.append((sum(parts.values()) * stored["nudge"], stored, why))
        if len(found) >= query.limit + _BOOST_DEPTH:
            break
    found.sort(key=lambda entry: (-entry[0], entry[1]["id"]))
    return [
        Hit(
            as_memory(stored),
            lane,
            score,
            best_passage(stored["body"] or stored["description"] or "", ranking.worth, _PASSAGE),
            why if query.explain else None,
        )
        for score, stored, why in found[: query.limit]
    ]


def _shares(
    ranking: Ranking, cosines: Mapping[int, Nearness]
) -> tuple[dict[int, float], dict[int, float]]:
    """The two halves of the score, each in units of its own spread, so that they can be added."""
    documents = ranking.documents() if cosines else []
    if not documents:
        return ranking.scores, {}
    keywords = _spread(
        [ranking.scores.get(number, 0) for number in documents], _LEAST_KEYWORD_SPREAD
    )
    meaning = _spread([cosines[number].overall for number in documents], _LEAST_COSINE_SPREAD)
    near = (n for n in documents if n in ranking.scores or cosines[n].best >= tuning.MEANING_ALONE)
    return (
        {number: score / keywords for number, score in ranking.scores.items()},
        {number: tuning.MEANING_WEIGHT * cosines[number].overall / meaning for number in near},
    )


def _spread(values: list[float], least: float) -> float:
    mean = sum(values) / len(values)
    return max(least, math.sqrt(sum((value - mean) ** 2 for value in values) / len(values)))


def _with_hook_verdicts(reader: Reader, query: Query, hits: list[Hit]) -> list[Hit]:
    place = query.place.among(reader)
    injected = {choice.stored["id"] for choice in for_prompt(reader, query.text, place)}
    weighed = {
        c.stored["id"]: c for lane in LANES for c in candidates(reader, lane, query.text, place)
    }
    explained = []
    for hit in hits:
        why, candidate = dict(hit.explain or {}), weighed.get(hit.memory.id)
        why["words"] = [match._asdict() | {"exact": match.is_exact} for match in why["words"]]
        why["hook"] = {
            "injected": hit.memory.id in injected,
            "margin": candidate and candidate.margin,
            "signals": candidate and candidate.signals._asdict(),
        }
        explained.append(replace(hit, explain=why))
    return explained


def as_memory(stored: Stored) -> Memory:
    memory = from_fields(stored, stored["body"])
    return replace(memory, live=is_live(stored), approved=stored["approved"])
