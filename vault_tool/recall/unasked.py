"""Choosing what the hook injects. Most of the work is knowing when to stay silent."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

from vault_tool.memory.kinds import LANES
from vault_tool.recall.index import Reader, Stored
from vault_tool.recall.ranking import Ranker, query_words
from vault_tool.recall.tuning import FLOOR, PROJECT_BOOST
from vault_tool.recall.validity import is_live

_LONGEST_PROMPT = 8_000
_POSTINGS_BUDGET = 20_000
_CANDIDATES = 10


class Relevant(NamedTuple):
    stored: Stored
    worth: dict[str, float]
    """Of each term that the prompt matches, for choosing a passage."""


def relevant(reader: Reader, prompt: str, scope: str) -> Iterator[Relevant]:
    """Live memories above the floor, best first, lane by lane. Never a sensitive one."""
    if len(prompt) > _LONGEST_PROMPT:  # the question is before or after what was pasted
        prompt = f"{prompt[: _LONGEST_PROMPT // 2]} {prompt[-_LONGEST_PROMPT // 2 :]}"
    query = query_words(prompt)
    for lane in LANES:
        ranker = Ranker(reader, [lane], query)
        scores = ranker.scores(_POSTINGS_BUDGET)
        mass = sum(word.idf for word in ranker.words)
        worth = {match: value for word in ranker.words for match, value in word.terms.items()}
        found = []
        for number in heapq.nlargest(_CANDIDATES, scores, key=scores.__getitem__):
            stored = reader.stored(number)
            score = scores[number] * (PROJECT_BOOST if scope in stored["scopes"] else 1)
            if is_live(stored) and stored["privacy"] != "sensitive":
                found.append((score / math.sqrt(mass), stored))
        for score, stored in sorted(found, key=lambda pair: -pair[0]):
            if score >= FLOOR:
                yield Relevant(stored, worth)
