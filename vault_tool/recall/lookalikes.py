"""Finds the memories that look like a given one."""

from dataclasses import dataclass
from typing import Any

from vault_tool.memory.lanes import LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.asker import Asker
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.search import Query, lane_hits
from vault_tool.recall.semantic.availability import cosines_with
from vault_tool.recall.semantic.model import Model
from vault_tool.recall.similarity import relation
from vault_tool.recall.statement import Statement

_MOST_CANDIDATES = 7
_POSTINGS_BUDGET = 10_000  # a look-alike shares the rarest words, which are read first
_BEST_COSINE = 1.0
_BODY_CHARACTERS_IN_THE_QUERY = 1000


@dataclass(frozen=True)
class Lookalike:
    memory: Memory
    kind: str
    """`duplicate`, `progress` or `disagreement`. Each may be a reason to supersede the memory."""
    command: str
    """The command line that would make the newer memory supersede this one."""

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {"kind": self.kind, "command": self.command}


def supersede_command(newer: Memory, older: Memory) -> str:
    """Return the command by which one memory replaces another, in every project that had either."""
    command = f"vault-tool edit {newer.id} --supersedes {older.id}"
    if newer.scope not in (older.scope, GLOBAL):
        command += f" --scope {GLOBAL}"
    return command


def nearby(reader: Reader, memory: Memory, asker: Asker) -> list[Memory]:
    """Return the other live memories of the same lane that a search for this one's text finds."""
    opening = memory.body[:_BODY_CHARACTERS_IN_THE_QUERY]
    text = f"{memory.title} {memory.description or ''} {opening}"
    query = Query(text, asker, _MOST_CANDIDATES, postings_budget=_POSTINGS_BUDGET)
    hits = lane_hits(reader, LANE_OF[memory.type], query, nearness={})
    return [hit.memory for hit in hits if hit.memory.id != memory.id]


def lookalikes(reader: Reader, memory: Memory, asker: Asker, model: Model) -> list[Lookalike]:
    """Return the memories that this one repeats, updates or contradicts."""
    others = nearby(reader, memory, asker)
    statement = Statement.of(memory)

    def kind_at(other: Memory, cosine: float | None) -> str | None:
        scopes = {memory.scope, other.scope} - {GLOBAL}
        return relation(Statement.of(other), statement, cosine, apart=len(scopes) > 1)

    # The model takes longer to load than all the rest, so it is asked only where words leave doubt.
    kinds = {other.id: kind_at(other, None) for other in others}
    doubtful = [other for other in others if not kinds[other.id] and kind_at(other, _BEST_COSINE)]
    for other, cosine in zip(doubtful, cosines_with(model, memory, doubtful), strict=True):
        kinds[other.id] = kind_at(other, cosine)
    found = []
    for other in others:
        kind = kinds[other.id]
        if kind:
            found.append(Lookalike(other, kind, supersede_command(memory, other)))
    return found
