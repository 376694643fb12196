"""Answers a query that someone asked, by keywords and, where there is a model, by meaning."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from vault_tool.memory.audience import Audience
from vault_tool.memory.findings import Finding, warning_of
from vault_tool.memory.lanes import LANES
from vault_tool.memory.record import Memory, from_fields
from vault_tool.recall import tuning
from vault_tool.recall.asker import Asker
from vault_tool.recall.choosing import for_prompt
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader, retired_field
from vault_tool.recall.ranking import Match, Ranking
from vault_tool.recall.relevance import candidates
from vault_tool.recall.semantic.neighbours import neighbours_of
from vault_tool.recall.text.passages import best_passage
from vault_tool.recall.text.prompt_words import QueryWord
from vault_tool.recall.text.terms import query_words

# Scores are divided by their spread (standard deviation). Among a few similar notes the spread is
# tiny, and without these minimums a tiny difference in score would become a large one.
_LEAST_KEYWORD_SPREAD = 0.1
_LEAST_COSINE_SPREAD = 0.05
_LONGEST_PASSAGE = 200  # characters
# How many documents beyond the limit are scored, since a boost can still lift one into the results.
_EXTRA_SCORED = 30


class Nearness(NamedTuple):
    """Cosines between a query and a memory."""

    overall: float
    """A weighted mean of two cosines: `best`, and the cosine with the whole memory."""
    best: float
    """The cosine with the memory's nearest part, wherever in a long note that is."""


@dataclass(frozen=True)
class Hit:
    """One result of a search."""

    memory: Memory
    lane: str
    score: float
    """Comparable only with the scores of the same lane."""
    passage: str
    explain: dict[str, Any] | None = None
    receipt: str | None = None
    """Opens the evidence that the memory cites, for a short while."""
    findings: tuple[Finding, ...] = ()
    """What has moved or gone, of the things that the memory names."""

    def to_json(self) -> dict[str, Any]:
        fields = self.memory.to_json()
        fields |= {"lane": self.lane, "score": round(self.score, 4), "passage": self.passage}
        if self.explain:
            fields["explain"] = self.explain
        if self.receipt:
            fields["receipt"] = self.receipt
        if self.findings:
            fields["findings"] = [finding.to_json() for finding in self.findings]
            fields["warning"] = warning_of(self.findings)
        return fields


@dataclass(frozen=True)
class Query:
    """What to search for, and the filters that a result must pass."""

    text: str
    asker: Asker
    """Memories of the asker's project are favoured."""
    limit: int = 10
    with_retired: bool = False
    as_of: datetime | None = None
    scope: str | None = None
    type: str | None = None
    tag: str | None = None
    explain: bool = False
    postings_budget: int = 500_000
    """The most (term, document) entries read for a lane, to bound the time."""

    def admits(self, memory: IndexedMemory) -> bool:
        """Whether the asker may see the memory, and it passes every filter."""
        if not self.asker.audience.may_see(memory):
            return False
        if self.scope is not None and self.scope not in memory.scopes:
            return False
        if self.type is not None and self.type != memory.type:
            return False
        if self.tag and self.tag.casefold() not in map(str.casefold, memory.tags):
            return False
        if self.as_of:
            return memory.was_true_at(self.as_of)
        return self.with_retired or memory.is_live_at(self.asker.now)


class _Scored(NamedTuple):
    memory: IndexedMemory
    matches: list[Match]
    keywords: float
    """The keyword score, already multiplied by `project_boost`."""
    meaning: float
    cosine: float | None
    project_boost: float

    @property
    def score(self) -> float:
        return (self.keywords + self.meaning) * self.memory.grade_factor

    def explanation(self) -> dict[str, Any]:
        return {
            "keywords": self.keywords,
            "meaning": self.meaning,
            "grades": self.memory.grade_factor,
            "cosine": self.cosine,
            "project_boost": self.project_boost,
            "words": [match._asdict() | {"exact": match.is_exact} for match in self.matches],
        }


def search(reader: Reader, query: Query, nearness: Mapping[int, Nearness]) -> list[Hit]:
    """Return the best hits, lane by lane, with the curated lane first.

    Up to a fifth of the limit is reserved for each later lane. ``nearness`` is keyed by document
    number, and is empty where there is no model.
    """
    by_lane = [lane_hits(reader, lane, query, nearness) for lane in LANES]
    results: list[Hit] = []
    for position, hits in enumerate(by_lane):
        reserved = sum(min(len(later), query.limit // 5) for later in by_lane[position + 1 :])
        results += hits[: query.limit - len(results) - reserved]
    if query.explain:
        return _with_what_the_hook_would_do(reader, query, results)
    return results


def lane_hits(
    reader: Reader, lane: str, query: Query, nearness: Mapping[int, Nearness]
) -> list[Hit]:
    """Return the hits of one lane, best first."""
    fields = [lane]
    if query.with_retired or query.as_of:
        fields.append(retired_field(lane))
    words = query_words(query.text, fallback=True)
    if not words:
        return []
    neighbours = neighbours_of(reader, words)
    whole_words = [QueryWord.whole(word) for word in words]
    ranking = Ranking(reader, fields, whole_words, neighbours, query.postings_budget)
    scored = _score(reader, ranking, query, nearness)
    scored.sort(key=lambda result: (-result.score, result.memory.id))
    hits = []
    for result in _without_shared_copies(scored)[: query.limit]:
        text = result.memory.body or result.memory.description or ""
        passage = best_passage(text, ranking.worth_by_term, _LONGEST_PASSAGE)
        explanation = result.explanation() if query.explain else None
        memory = _as_memory(result.memory, query.asker.now)
        hits.append(Hit(memory, lane, result.score, passage, explanation))
    return hits


def _score(
    reader: Reader, ranking: Ranking, query: Query, nearness: Mapping[int, Nearness]
) -> list[_Scored]:
    """Load the best documents that the query admits, and give each its final score."""
    if nearness and not nearness.keys() >= set(ranking.all_numbers()):
        nearness = {}  # or the part of the lane that is embedded would push out the rest
    keywords, meaning = _scores_on_one_scale(ranking, nearness)

    def unboosted_score(number: int) -> float:
        return keywords.get(number, 0) + meaning.get(number, 0)

    scored: list[_Scored] = []
    for number in sorted(keywords.keys() | meaning.keys(), key=unboosted_score, reverse=True):
        if len(scored) >= query.limit + _EXTRA_SCORED:
            break
        memory = reader.memory(number)
        if not query.admits(memory):
            continue
        matches = ranking.matches(number) if nearness or query.explain else []
        cosine = nearness[number].best if nearness else None
        if _is_a_result(matches, cosine):
            boost = tuning.PROJECT_BOOST if query.asker.place.scope in memory.scopes else 1
            boosted = keywords.get(number, 0) * boost
            scored.append(_Scored(memory, matches, boosted, meaning.get(number, 0), cosine, boost))
    return scored


def _without_shared_copies(scored: list[_Scored]) -> list[_Scored]:
    """Leave out a team's copy of a note that the asker has too, as its author does."""
    own = {(each.memory.title, each.memory.body) for each in scored if not each.memory.is_team}
    kept = []
    for result in scored:
        if not result.memory.is_team or (result.memory.title, result.memory.body) not in own:
            kept.append(result)
    return kept


def _is_a_result(matches: list[Match], cosine: float | None) -> bool:
    """Whether a memory matches well enough to be listed.

    With a model, a memory that has no word of the query must be near it in meaning. If the memory
    has a related word, half the usual cosine is enough.
    """
    if cosine is None or any(match.is_exact for match in matches):
        return True
    if matches:
        return cosine >= tuning.MEANING_ALONE / 2
    return cosine >= tuning.MEANING_ALONE


def _scores_on_one_scale(
    ranking: Ranking, nearness: Mapping[int, Nearness]
) -> tuple[dict[int, float], dict[int, float]]:
    """Return the keyword scores and the meaning scores, each keyed by document number.

    Each kind is divided by its own spread, so that the two can be added. Without a model, the
    keyword scores are unchanged and there are no meaning scores.
    """
    numbers = ranking.all_numbers() if nearness else []
    if not numbers:
        return ranking.scores, {}
    all_scores = [ranking.scores.get(number, 0) for number in numbers]
    keyword_spread = max(_LEAST_KEYWORD_SPREAD, _standard_deviation(all_scores))
    all_cosines = [nearness[number].overall for number in numbers]
    cosine_spread = max(_LEAST_COSINE_SPREAD, _standard_deviation(all_cosines))
    keywords = {number: score / keyword_spread for number, score in ranking.scores.items()}
    meaning = {}
    for number in numbers:
        if number in ranking.scores or nearness[number].best >= tuning.MEANING_ALONE:
            meaning[number] = tuning.MEANING_WEIGHT * nearness[number].overall / cosine_spread
    return keywords, meaning


def _standard_deviation(values: list[float]) -> float:
    mean = sum(values) / len(values)
    return math.sqrt(sum((value - mean) ** 2 for value in values) / len(values))


def _with_what_the_hook_would_do(reader: Reader, query: Query, hits: list[Hit]) -> list[Hit]:
    """Add to each hit's explanation whether the hook would offer it for this text, and why."""
    agent = query.asker._replace(audience=Audience.AGENT).with_project_from_index(reader)
    injected_ids = {
        (choice.memory.vault, choice.memory.id) for choice in for_prompt(reader, query.text, agent)
    }
    candidate_by_id = {}
    for lane in LANES:
        for candidate in candidates(reader, lane, query.text, agent):
            candidate_by_id[candidate.memory.vault, candidate.memory.id] = candidate
    explained = []
    for hit in hits:
        key = hit.memory.vault, hit.memory.id
        hook: dict[str, Any] = {"injected": key in injected_ids, "margin": None, "signals": None}
        if key in candidate_by_id:
            hook["margin"] = candidate_by_id[key].margin
            hook["signals"] = candidate_by_id[key].signals._asdict()
        explained.append(replace(hit, explain={**(hit.explain or {}), "hook": hook}))
    return explained


def _as_memory(indexed: IndexedMemory, now: datetime) -> Memory:
    memory = from_fields(indexed.frontmatter, indexed.body)
    return replace(
        memory,
        live=indexed.is_live_at(now),
        approved=indexed.approved,
        vault=indexed.vault,
        author=indexed.author,
    )
