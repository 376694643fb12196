"""Estimates how likely a prompt is to need a memory, mostly by ruling out chance matches.

Each of the best matches gets a few `Signals`. Their weighted sum is compared with a *floor*, and
the difference is the candidate's `margin`.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from vault_tool.memory.lanes import CURATED
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall import tuning
from vault_tool.recall.asker import Asker
from vault_tool.recall.comparable_notes import ComparableNotes
from vault_tool.recall.copies import is_copy
from vault_tool.recall.index.listings import IN_SCOPE, numbers_listed
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.ranking import Match, Ranking
from vault_tool.recall.reach import Reach
from vault_tool.recall.semantic.neighbours import neighbours_of
from vault_tool.recall.sentence_match import SentenceMatch
from vault_tool.recall.text.prompt_words import QueryWord, is_chatter, prompt_words

IsCurrent = Callable[[IndexedMemory], bool]
"""Says whether an indexed memory is still as its file has it."""
_LONGEST_PROMPT = 8_000  # characters
_MOST_TYPED_WORDS = 60  # a prompt with more has something pasted into it
_MOST_QUERY_WORDS = 200
_NEIGHBOURS_IN_ALL = 240  # shared out among the prompt's English words
_POSTINGS_BUDGET = 10_000  # the most (term, document) entries read for a lane, to bound the time
_MOST_MEMORIES_LOADED = 60
_MOST_CANDIDATES = 8
_MOST_OWN_CANDIDATES = 3  # picked separately, from the current project's and the global memories


class Signals(NamedTuple):
    """Measures of whether a match is more than chance.

    The first four are divided by how much the prompt says: see `ComparableNotes.scale_of`.
    """

    score: float
    """The note's keyword score, adjusted by its grades."""
    strongest: float
    """The part of the score that is owed to one word. One word is easily shared by chance."""
    coverage: float
    """How much of the prompt the note has at all, however often."""
    sentence: float
    """How much of the prompt one sentence of the note has."""
    crowding: float
    """How close other notes come: a prompt that fits many equally is about none of them."""
    agreement: float
    """How far the best notes share this note's project, beyond what the project's size explains."""
    cue: float
    """The share of the best cue prompt that is in the prompt, less chance. 0 if there is none."""

    def weighted_sum(self) -> float:
        return sum(tuning.SIGNAL_WEIGHTS[name] * value for name, value in self._asdict().items())


class Candidate(NamedTuple):
    """A memory that matches a prompt, with the evidence for offering it."""

    memory: IndexedMemory
    reach: Reach
    signals: Signals
    margin: float
    """The weighted sum of the signals, less the floor. It is negative below the floor."""
    matches: list[Match]
    confidence: float
    """From 0 to 1: whether there are enough notes for a prompt to resemble one by chance."""

    def is_above_floor_by(self, amount: float) -> bool:
        """Whether the margin reaches ``amount``.

        The amount is scaled down in a small vault, where little matches by chance.
        """
        return self.margin >= amount * self.confidence


def always_current(memory: IndexedMemory) -> bool:
    return True


def says_something(prompt: str) -> bool:
    """Whether a prompt is more than chatter, and so is worth opening the index for."""
    return not is_chatter(_words_of(_both_ends_of_text(prompt)))


@lru_cache(maxsize=1)  # each lane asks
def _words_of(prompt: str) -> list[QueryWord]:
    return prompt_words(prompt)


def candidates(
    reader: Reader, lane: str, prompt: str, asker: Asker, is_current: IsCurrent = always_current
) -> list[Candidate]:
    """Return the best few memories of a lane that may be offered, with one copy of each fact."""
    prompt = _both_ends_of_text(prompt)
    query = _words_of(prompt)
    if not reader.has_documents(lane) or is_chatter(query):
        return []

    def weigh(words: list[QueryWord]) -> list[Candidate]:
        return _Weighing(reader, lane, words, asker).candidates(prompt, is_current)

    if _word_count(query) <= _MOST_TYPED_WORDS:
        return weigh(query)
    without_numbers = [word for word in query if not word.text[0].isdigit()]
    by_whole_prompt = weigh(_both_ends_of_query(without_numbers))
    if _any_above_floor(by_whole_prompt):
        return by_whole_prompt
    # Try the first line and the last three alone. They tend to hold the question and the error,
    # which the text pasted between them can outweigh.
    lines = prompt.strip().split("\n")
    edges = prompt_words("\n".join(lines[:1] + lines[-3:]))
    if _word_count(edges) <= _MOST_TYPED_WORDS:
        by_edges = weigh(edges)
        if _any_above_floor(by_edges):
            return by_edges
    return by_whole_prompt


class _Found(NamedTuple):
    number: int
    memory: IndexedMemory
    matches: list[Match]
    points: float


class _Weighing:
    """Works out the signals and the margin of one lane's best matches for one prompt."""

    def __init__(self, reader: Reader, lane: str, query: list[QueryWord], asker: Asker) -> None:
        self._reader = reader
        self._lane = lane
        self._asker = asker
        english = [word.text for word in query if not word.language]
        neighbours_each = _NEIGHBOURS_IN_ALL // max(1, len(english))
        neighbours = neighbours_of(reader, english, neighbours_each)
        self._ranking = Ranking(reader, [lane], query, neighbours, _POSTINGS_BUDGET)
        self._all_notes = ComparableNotes(reader, lane)
        self._notes_in_prompt_language = ComparableNotes(reader, lane, _main_language(query))

    def candidates(self, prompt: str, is_current: IsCurrent) -> list[Candidate]:
        best = self._load_best(self._ranking.scores, is_current, _MOST_CANDIDATES)
        own = []
        if self._asker.place.is_project:  # other projects' notes must not crowd out this project's
            numbers = self._ranking.scores.keys() & self._own_numbers()
            own = self._load_best(numbers, is_current, _MOST_OWN_CANDIDATES)
        others = [found for found in best if not _has_copy_in(own, found.memory)]
        weighed = [self._candidate(found, best, prompt) for found in own + others]
        return sorted(weighed, key=lambda candidate: candidate.signals.score, reverse=True)

    def _load_best(self, numbers: Iterable[int], is_current: IsCurrent, most: int) -> list[_Found]:
        """Load the best of these documents that may be offered, with one copy of each fact."""
        scores = self._ranking.scores
        best: list[_Found] = []
        highest = heapq.nlargest(_MOST_MEMORIES_LOADED, numbers, key=scores.__getitem__)
        for number in highest:
            memory = self._reader.memory(number)
            is_usable = self._asker.may_be_offered(memory) and is_current(memory)
            if not is_usable:
                continue
            if not memory.is_only_a_teammates_word:  # a team's copy never takes the owner's place
                best = [found for found in best if not _is_teams_copy(found.memory, memory)]
            if _has_copy_in(best, memory):
                continue
            matches = self._ranking.matches(number)
            points = memory.grade_factor * sum(match.points for match in matches)
            best.append(_Found(number, memory, matches, points))
            if len(best) == most:
                break
        return sorted(best, key=lambda found: found.points, reverse=True)

    def _own_numbers(self) -> set[int]:
        """Return the document numbers of the current project's memories and the global ones."""
        of_the_project = numbers_listed(self._reader, self._lane, IN_SCOPE, self._asker.place.scope)
        return of_the_project | numbers_listed(self._reader, self._lane, IN_SCOPE, GLOBAL)

    def _candidate(self, found: _Found, best: list[_Found], prompt: str) -> Candidate:
        reach = self._asker.place.reach_of(found.memory, prompt)
        notes = self._comparable_with(found)
        scale = notes.scale_of(self._ranking.words)
        strongest = max(match.points for match in found.matches) / scale
        rivals_points = 0.0
        if len(best) >= tuning.RANK_OF_THE_RIVAL:
            rivals_points = best[tuning.RANK_OF_THE_RIVAL - 1].points
        sentences = SentenceMatch(self._ranking, found.memory, found.matches)
        signals = Signals(
            score=found.points / scale,
            strongest=notes.blend(strongest, tuning.USUAL_STRONGEST),
            coverage=sum(match.worth for match in found.matches) / scale,
            sentence=sentences.best_sentence() / scale,
            crowding=notes.blend(rivals_points / found.points, tuning.USUAL_CROWDING),
            agreement=_agreement(found, best, reach, notes),
            cue=sentences.best_cue(),
        )
        margin = signals.weighted_sum() - self._floor(reach, notes)
        return Candidate(found.memory, reach, signals, margin, found.matches, notes.confidence)

    def _comparable_with(self, found: _Found) -> ComparableNotes:
        """Return the notes in the prompt's language if this note is among them, or else all notes.

        A note in another language shares only names with the prompt, as any note might.
        """
        notes = self._notes_in_prompt_language
        if notes.language and found.number in notes.numbers:
            return notes
        return self._all_notes

    def _floor(self, reach: Reach, notes: ComparableNotes) -> float:
        floor = tuning.FLOOR_IN_A_PROJECT if self._asker.place.is_project else tuning.FLOOR
        if reach == Reach.ELSEWHERE:
            floor += tuning.FLOOR_RISE_FOR_ANOTHER_PROJECT
        if notes.language:
            floor -= notes.blend(0, tuning.FLOOR_CUT_FOR_A_RARE_LANGUAGE)
        if self._lane != CURATED:
            floor += tuning.FLOOR_RISE_FOR_OTHER_LANES
        return floor


def _agreement(found: _Found, best: list[_Found], reach: Reach, notes: ComparableNotes) -> float:
    """Return the signal `agreement`: how far the best matches come from this memory's project."""
    if reach == Reach.HERE:
        return 0  # every prompt here has this project's words
    scope = found.memory.scope
    own_points = sum(other.points for other in best if scope in other.memory.scopes)
    share = own_points / sum(other.points for other in best)
    share_by_size = notes.share_of(scope)
    usual_share = share_by_size + tuning.USUAL_AGREEMENT * (1 - share_by_size)
    # From 0 to 1, by how many other matches there are. A lone match agrees only with itself.
    support = (len(best) - 1) / (_MOST_CANDIDATES - 1)
    agreement = support * notes.blend(share - usual_share, 0)
    if reach in (Reach.EVERYWHERE, Reach.PERHAPS):
        return tuning.AGREEMENT_BEYOND_ITS_PROJECT * agreement
    return agreement


def _has_copy_in(found: list[_Found], memory: IndexedMemory) -> bool:
    return any(is_copy(memory, other.memory) for other in found)


def _is_teams_copy(memory: IndexedMemory, original: IndexedMemory) -> bool:
    return memory.is_only_a_teammates_word and is_copy(memory, original)


def _any_above_floor(weighed: list[Candidate]) -> bool:
    return any(candidate.margin >= 0 for candidate in weighed)


def _main_language(query: list[QueryWord]) -> str:
    shares: dict[str, float] = defaultdict(float)
    for word in query:
        shares[word.language] += word.share
    return max(shares, key=lambda language: shares[language], default="")


def _word_count(query: list[QueryWord]) -> float:
    """Count the words of a query, where a part of a word counts as a fraction."""
    return sum(word.share for word in query)


def _both_ends_of_text(prompt: str) -> str:
    """Keep both ends of a long prompt, because the question is seldom in the middle."""
    if len(prompt) <= _LONGEST_PROMPT:
        return prompt
    half = _LONGEST_PROMPT // 2
    return f"{prompt[:half]} {prompt[-half:]}"


def _both_ends_of_query(query: list[QueryWord]) -> list[QueryWord]:
    if len(query) <= _MOST_QUERY_WORDS:
        return query
    half = _MOST_QUERY_WORDS // 2
    return query[:half] + query[-half:]
