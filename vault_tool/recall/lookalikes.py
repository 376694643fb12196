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
    query = Query(f"{memory.title} {memory.description or ''} {opening}", asker, _MOST_CANDIDATES)
    hits = lane_hits(reader, LANE_OF[memory.type], query, nearness={})
    return [hit.memory for hit in hits if hit.memory.id != memory.id]


def lookalikes(reader: Reader, memory: Memory, asker: Asker, model: Model) -> list[Lookalike]:
    """Return the memories that this one repeats, updates or contradicts."""
    others = nearby(reader, memory, asker)
    statement = Statement.of(memory)
    found = []
    for other, cosine in zip(others, cosines_with(model, memory, others), strict=True):
        scopes = {memory.scope, other.scope} - {GLOBAL}
        kind = relation(Statement.of(other), statement, cosine, apart=len(scopes) > 1)
        if kind:
            found.append(Lookalike(other, kind, supersede_command(memory, other)))
    return found
