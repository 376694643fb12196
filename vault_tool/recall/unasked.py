"""Choosing what the hook injects. Most of the work is knowing when to stay silent."""

import heapq
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vault_tool.memory.kinds import CURATED, LANES
from vault_tool.recall import tuning
from vault_tool.recall.index import Reader, Stored
from vault_tool.recall.neighbours import neighbours_of
from vault_tool.recall.ranking import Ranking, query_words
from vault_tool.recall.validity import is_live

MOST = 3
_LONGEST_PROMPT = 8_000
_PASTED, _MOST_WORDS = 60, 200
_NEIGHBOURS_IN_ALL = 240
_POSTINGS_BUDGET = 20_000
_WALKED, _CANDIDATES = 60, 6


class Signals(NamedTuple):
    """Why a match may be no accident. The first two are scaled by how much the prompt says."""

    score: float
    coverage: float
    """How much of the prompt the note has at all, however often."""
    crowding: float
    """How close other notes come: a prompt that fits many equally is about none of them."""


class Candidate(NamedTuple):
    stored: Stored
    signals: Signals
    margin: float
    """Above the floor if it is positive."""
    worth: dict[str, float]
    """Of each term that the prompt matches, for choosing a passage."""


def relevant(
    reader: Reader, prompt: str, scope: str, admits: Callable[[Stored], bool] = lambda _: True
) -> Iterator[Candidate]:
    """Best first, lane by lane. One that clears the floor brings its near equals."""
    for lane in LANES:
        found = candidates(reader, lane, prompt, scope, admits)
        if any(candidate.margin >= 0 for candidate in found):
            bar = tuning.RUNNER_UP * found[0].signals.score
            yield from (c for c in found if c.margin >= 0 or c.signals.score >= bar)


def candidates(
    reader: Reader,
    lane: str,
    prompt: str,
    scope: str,
    admits: Callable[[Stored], bool] = lambda _: True,
) -> list[Candidate]:
    """The best few live memories of a lane, with one copy of each fact. Never a sensitive one."""
    if not reader.has(lane):
        return []
    query = query_words(_clipped(prompt))
    if len(query) <= _PASTED:
        return _weighed(reader, lane, query, scope, admits)
    whole = _weighed(reader, lane, _ends([w for w in query if not w[0].isdigit()]), scope, admits)
    if any(candidate.margin >= 0 for candidate in whole):
        return whole
    # The question and the error can drown in what was pasted around them.
    lines = _clipped(prompt).strip().split("\n")
    edges = query_words("\n".join([lines[0], *lines[-3:]]))
    found = _weighed(reader, lane, edges, scope, admits) if len(edges) <= _PASTED else []
    return found if any(candidate.margin >= 0 for candidate in found) else whole


def _weighed(
    reader: Reader, lane: str, query: list[str], scope: str, admits: Callable[[Stored], bool]
) -> list[Candidate]:
    near = neighbours_of(reader.state, query, _NEIGHBOURS_IN_ALL // max(1, len(query)))
    ranking = Ranking(reader, [lane], query, near, _POSTINGS_BUDGET)
    scale = math.sqrt(sum(word.worth for word in ranking.words))
    found: list[tuple[float, float, Stored]] = []
    for number in heapq.nlargest(_WALKED, ranking.scores, key=ranking.scores.__getitem__):
        stored = reader.stored(number)
        is_usable = is_live(stored) and stored["privacy"] != "sensitive" and admits(stored)
        if is_usable and not any(_is_copy(stored, other) for _, _, other in found):
            matches = ranking.matches(number, stored)
            boost = tuning.PROJECT_BOOST if scope in stored["scopes"] else 1
            score = boost * stored["nudge"] * sum(match.points for match in matches) / scale
            found.append((score, sum(match.worth for match in matches) / scale, stored))
            if len(found) == _CANDIDATES:
                break
    found.sort(key=lambda entry: -entry[0])
    rival = found[tuning.RIVAL - 1][0] if len(found) >= tuning.RIVAL else 0
    trust = ranking.size**2 / (ranking.size**2 + tuning.FEW_NOTES**2)
    floor = tuning.FLOOR + tuning.HIGHER_FLOOR * (lane != CURATED)
    results = []
    for score, coverage, stored in found:
        crowding = trust * rival / score + (1 - trust) * tuning.USUAL_CROWDING
        signals = Signals(score, coverage, crowding)
        margin = sum(w * s for w, s in zip(tuning.SIGNAL_WEIGHTS, signals, strict=True)) - floor
        results.append(Candidate(stored, signals, margin, ranking.worth))
    return results


def _clipped(prompt: str) -> str:
    """Here and below: the question comes before or after what was pasted."""
    half = _LONGEST_PROMPT // 2
    return prompt if len(prompt) <= 2 * half else f"{prompt[:half]} {prompt[-half:]}"


def _ends(query: list[str]) -> list[str]:
    half = _MOST_WORDS // 2
    return query if len(query) <= 2 * half else query[:half] + query[-half:]


def _is_copy(one: Stored, two: Stored) -> bool:
    first, second = (set((s["body"] or s["title"]).lower().split()) for s in (one, two))
    if len(first & second) < 0.6 * max(len(first), len(second)):
        return False  # as it is for nearly every pair, and at no cost
    from vault_tool.recall.likeness import DUPLICATE, Statement, relation

    left, right = (Statement(s["title"], s["description"], s["body"]) for s in (one, two))
    return left.text == right.text or relation(left, right) == DUPLICATE
