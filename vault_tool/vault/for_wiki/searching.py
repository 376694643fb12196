"""The search of the commands, with passages that are fit to show on a page."""

import re
from datetime import datetime
from typing import NamedTuple

from vault_tool.memory.record import Memory
from vault_tool.recall.text.passages import best_passage, equal_word_weights
from vault_tool.recall.text.terms import content_terms
from vault_tool.vault.for_wiki.notes import Notes

_LONGEST_PASSAGE = 240  # characters


class Found(NamedTuple):
    memory: Memory
    passage: str
    is_stale: bool


class Filters(NamedTuple):
    project: str | None
    type: str | None
    tag: str | None
    with_retired: bool
    as_of: datetime | None


def search(notes: Notes, query: str, filters: Filters, limit: int) -> tuple[str, list[Found]]:
    """Return the banner and the results."""
    results = notes.vault.search(
        query,
        limit=limit,
        all=filters.with_retired,
        as_of=filters.as_of,
        scope=filters.project,
        type=filters.type,
        tag=filters.tag,
    )
    found = []
    for hit in results.hits:
        if hit.memory.vault in notes.snapshots and notes.is_shown(hit.memory.vault, hit.memory.id):
            # The hit's own passage may have half of a link, which could then not be withheld.
            memory = notes.read(hit.memory.vault, hit.memory.id)
            text = memory.body or memory.description or ""
            passage = best_passage(text, equal_word_weights(query), _LONGEST_PASSAGE)
            found.append(Found(memory, passage, bool(hit.findings)))
    return results.adapter, found


def with_matches_marked(text: str, query: str) -> list[tuple[str, bool]]:
    """Cut a text into pieces, and say of each whether it is a word of the query, in any form."""
    wanted = content_terms(query)
    pieces = re.split(r"([^\W_]+)", text)
    return [(piece, not wanted.isdisjoint(content_terms(piece))) for piece in pieces if piece]
