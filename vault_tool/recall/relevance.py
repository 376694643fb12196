"""How likely a prompt is to need a memory. Most of the work is telling a match from chance."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from vault_tool.memory.lanes import CURATED
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall import tuning
from vault_tool.recall.comparable_notes import ComparableNotes
from vault_tool.recall.index import listings
from vault_tool.recall.index.storage import Reader, Stored
from vault_tool.recall.ranking import Match, Ranking
from vault_tool.recall.reach import Place, Reach
from vault_tool.recall.semantic.neighbours import neighbours_of
from vault_tool.recall.sentence_match import SentenceMatch
from vault_tool.recall.text.prompt_words import QueryWord, is_chatter, prompt_words
from vault_tool.recall.validity import is_live

Admits = Callable[[Stored], bool]
_LONGEST_PROMPT = 8_000
_PASTED, _MOST_WORDS = 60, 200
_NEIGHBOURS_IN_ALL = 240
_POSTINGS_BUDGET = 20_000
_WALKED, _CANDIDATES, _OWN_CANDIDATES = 60, 8, 3


class Signals(NamedTuple):
    """Why a match may be no accident. The first four are scaled by how much the prompt says."""

    score: float
    strongest: float
    """The part of the score that is owed to one word. One word is easily shared by chance."""
    coverage: float
    """How much of the prompt the note has at all, however often."""
    sentence: float
    """How much of the prompt one sentence of the note has."""
    crowding: float
    """How close other notes come: a prompt that fits many equally is about none of them."""
    agreement: float
    """How far the best notes are all of its project, beyond what the project's size explains."""
    cue: float
    """How much of one cue prompt the prompt has, less what chance gives. 0 without cue prompts."""


class Candidate(NamedTuple):
    stored: Stored
    reach: Reach
    signals: Signals
    margin: float
    """Above the floor if it is positive."""
    matches: list[Match]
    trust: float
    """From 0 to 1: whether there are enough notes for a prompt to resemble one by chance."""


def candidates(
    reader: Reader, lane: str, prompt: str, place: Place, admits: Admits = lambda _: True
) -> list[Candidate]:
    """The best few live memories of a lane by score, with one copy of each fact.

    Never a sensitive one, nor one that may not arrive in this place.
    """
    prompt = _both_ends(prompt)
    query = prompt_words(prompt)
    if not reader.has(lane) or is_chatter(query):
        return []

    def weighed(words: list[QueryWord]) -> list[Candidate]:
        return _Weighing(reader, lane, words).candidates(place, prompt, admits)

    if _length(query) <= _PASTED:
        return weighed(query)
    whole = weighed(_first_and_last([word for word in query if not word.text[0].isdigit()]))
    if any(candidate.margin >= 0 for candidate in whole):
        return whole
    # The question and the error can drown in what was pasted around them.
    lines = prompt.strip().split("\n")
    edges = prompt_words("\n".join([lines[0], *lines[-3:]]))
    found = weighed(edges) if _length(edges) <= _PASTED else []
    return found if any(candidate.margin >= 0 for candidate in found) else whole


class _Found(NamedTuple):
    number: int
    stored: Stored
    matches: list[Match]
    points: float


class _Weighing:
    """One lane, weighed for one prompt."""

    def __init__(self, reader: Reader, lane: str, query: list[QueryWord]) -> None:
        self._reader, self._lane = reader, lane
        english = [word.text for word in query if not word.language]
        near = neighbours_of(reader.state, english, _NEIGHBOURS_IN_ALL // max(1, len(english)))
        self._ranking = Ranking(reader, [lane], query, near, _POSTINGS_BUDGET)
        self._all_notes = ComparableNotes(reader, lane)
        self._in_its_language = ComparableNotes(reader, lane, _language_of(query))

    def candidates(self, place: Place, prompt: str, admits: Admits) -> list[Candidate]:
        def is_usable(stored: Stored) -> bool:
            if not is_live(stored) or stored["privacy"] == "sensitive":
                return False
            return place.reach_of(stored) != Reach.NOWHERE and admits(stored)

        best = self._best(self._ranking.scores, is_usable, _CANDIDATES)
        own = []
        if place.is_project:  # other projects' notes must not crowd out its own
            numbers = self._ranking.scores.keys() & self._own_numbers(place.scope)
            own = self._best(numbers, is_usable, _OWN_CANDIDATES)
        others = [one for one in best if not any(is_copy(one.stored, it.stored) for it in own)]
        weighed = [
            self._candidate(one, best, place, place.reach_of(one.stored, prompt))
            for one in (*own, *others)
        ]
        return sorted(weighed, key=lambda candidate: -candidate.signals.score)

    def _best(self, numbers: Iterable[int], is_usable: Admits, most: int) -> list[_Found]:
        best: list[_Found] = []
        for number in heapq.nlargest(_WALKED, numbers, key=self._ranking.scores.__getitem__):
            stored = self._reader.stored(number)
            if is_usable(stored) and not any(is_copy(stored, other.stored) for other in best):
                matches = self._ranking.matches(number, stored)
                points = stored["nudge"] * sum(match.points for match in matches)
                best.append(_Found(number, stored, matches, points))
                if len(best) == most:
                    break
        return sorted(best, key=lambda one: -one.points)

    def _own_numbers(self, scope: str) -> set[int]:
        own = listings.dates_listed(self._reader, self._lane, listings.IN_SCOPE, scope)
        return {*own, *listings.dates_listed(self._reader, self._lane, listings.IN_SCOPE, GLOBAL)}

    def _candidate(self, one: _Found, best: list[_Found], place: Place, reach: Reach) -> Candidate:
        peers = self._peers_of(one)
        scale = peers.scale_of(self._ranking.words)
        strongest = max(match.points for match in one.matches) / scale
        rival = best[tuning.RIVAL - 1].points if len(best) >= tuning.RIVAL else 0
        closeness = SentenceMatch(self._ranking, one.stored, one.matches)
        signals = Signals(
            score=one.points / scale,
            strongest=peers.trusting(strongest, tuning.USUAL_STRONGEST),
            coverage=sum(match.worth for match in one.matches) / scale,
            sentence=closeness.best_sentence() / scale,
            crowding=peers.trusting(rival / one.points, tuning.USUAL_CROWDING),
            agreement=_agreement(one, best, reach, peers),
            cue=closeness.best_cue(),
        )
        weighed = sum(w * s for w, s in zip(tuning.SIGNAL_WEIGHTS, signals, strict=True))
        margin = weighed - self._floor(place, reach, peers)
        return Candidate(one.stored, reach, signals, margin, one.matches, peers.trust)

    def _peers_of(self, one: _Found) -> ComparableNotes:
        """A note in another language than the prompt's shares only names, as any note might."""
        peers = self._in_its_language
        return peers if peers.language and one.number in peers.numbers else self._all_notes

    def _floor(self, place: Place, reach: Reach, peers: ComparableNotes) -> float:
        floor = tuning.FLOOR_IN_A_PROJECT if place.is_project else tuning.FLOOR
        if reach == Reach.ELSEWHERE:
            floor += tuning.OTHER_PROJECT
        if peers.language:
            floor -= peers.trusting(0, tuning.RARE_LANGUAGE)
        if self._lane != CURATED:
            floor += tuning.HIGHER_FLOOR
        return floor


def _agreement(one: _Found, best: list[_Found], reach: Reach, peers: ComparableNotes) -> float:
    if reach == Reach.HERE:
        return 0  # every prompt here has this project's words
    scope = one.stored["scope"]
    own = sum(other.points for other in best if scope in other.stored["scopes"])
    share = own / sum(other.points for other in best)
    by_size = peers.share_of(scope)
    usual = by_size + tuning.USUAL_AGREEMENT * (1 - by_size)
    witnesses = (len(best) - 1) / (_CANDIDATES - 1)  # a lone match agrees only with itself
    agreement = witnesses * peers.trusting(share - usual, 0)
    if reach in (Reach.EVERYWHERE, Reach.PERHAPS):
        return tuning.TRAVELLING_AGREEMENT * agreement
    return agreement


def _language_of(query: list[QueryWord]) -> str:
    shares: dict[str, float] = defaultdict(float)
    for word in query:
        shares[word.language] += word.share
    return max(shares, key=shares.__getitem__, default="")


def is_copy(one: Stored, two: Stored) -> bool:
    if one["id"] == two["id"]:
        return True
    first, second = (_word_set(stored["body"] or stored["title"]) for stored in (one, two))
    if len(first & second) < 0.6 * max(len(first), len(second)):
        return False  # as it is for nearly every pair, and at no cost
    from vault_tool.recall.similarity import DUPLICATE, Statement, relation

    left, right = (Statement(s["title"], s["description"], s["body"]) for s in (one, two))
    return left.text == right.text or relation(left, right) == DUPLICATE


@lru_cache(maxsize=64)
def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.lower().split())


def _length(query: list[QueryWord]) -> float:
    return sum(word.share for word in query)


def _both_ends(prompt: str) -> str:
    """Keep both ends of a long prompt, because the question is seldom in the middle."""
    half = _LONGEST_PROMPT // 2
    return prompt if len(prompt) <= 2 * half else f"{prompt[:half]} {prompt[-half:]}"


def _first_and_last(query: list[QueryWord]) -> list[QueryWord]:
    half = _MOST_WORDS // 2
    return query if len(query) <= 2 * half else query[:half] + query[-half:]
