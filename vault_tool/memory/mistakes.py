"""Supersessions that were a mistake, because the two memories are about different things.

`supersedes` is part of a memory's id, so it cannot be taken out again. Instead the superseded
memory's `reason` names the mistaken successor, and from then on the two count as separate chains.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from vault_tool.memory.ids import ids_in, title_key
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import sorted_union

_REASON = "It was superseded by mistake, by "
_EMPTY_WORDS = {"a", "an", "and", "are", "at", "for", "in", "is", "of", "on", "the", "to", "with"}


def set_apart(memory: Memory, successor_ids: Iterable[str]) -> Memory:
    """Return a superseded memory with the reason that names these successors as mistakes."""
    ids = sorted_union(mistaken_successors(memory), successor_ids)
    return replace(memory, reason=f"{_REASON}{', '.join(ids)}.")


def mistaken_successors(memory: Memory) -> list[str]:
    if memory.reason and memory.reason.startswith(_REASON):
        return ids_in(memory.reason)
    return []


def are_unrelated(one: Memory, two: Memory) -> bool:
    """Whether nothing suggests that these are versions of one fact: no title's word, no body."""
    if title_key(one.title) == title_key(two.title) or (one.body and one.body == two.body):
        return False
    return _words_of(one.title).isdisjoint(_words_of(two.title))


def _words_of(title: str) -> set[str]:
    """Return a title's words. A letter of a script that has no spaces counts as a word."""
    key = title_key(title)
    return set(re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]|\w+", key)) - _EMPTY_WORDS
