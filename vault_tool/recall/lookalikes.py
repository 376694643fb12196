"""Finds the memories that look like a given one."""

from dataclasses import dataclass
from typing import Any

from vault_tool.memory.lanes import LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.recall.asker import Asker
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.search import Query, lane_hits
from vault_tool.recall.semantic.availability import cosines_with
from vault_tool.recall.semantic.model import Model
from vault_tool.recall.similarity import PROGRESS, Statement, relation

_CANDIDATES = 7


@dataclass(frozen=True)
class Lookalike:
    memory: Memory
    kind: str
    """duplicate, progress, or disagreement: a possible supersession."""
    command: str
    """What would make the newer memory supersede this one."""

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {"kind": self.kind, "command": self.command}


def supersede_command(newer: Memory, older: Memory) -> str:
    return f"vault-tool edit {newer.id} --supersedes {older.id}"


def nearby(reader: Reader, memory: Memory, asker: Asker) -> list[Memory]:
    """Return the other live memories of its lane that its words find."""
    text = f"{memory.title} {memory.description or ''} {memory.body[:1000]}"
    hits = lane_hits(reader, LANE_OF[memory.type], Query(text, asker, _CANDIDATES), nearness={})
    return [hit.memory for hit in hits if hit.memory.id != memory.id]


def lookalikes(reader: Reader, memory: Memory, asker: Asker, model: Model) -> list[Lookalike]:
    others = nearby(reader, memory, asker)
    own = Statement.of(memory)
    found = []
    for other, cosine in zip(others, cosines_with(model, memory, others), strict=True):
        kind = relation(own, Statement.of(other), cosine)
        is_another_projects_progress = kind == PROGRESS and other.scope != memory.scope
        if kind and not is_another_projects_progress:
            found.append(Lookalike(other, kind, supersede_command(memory, other)))
    return found
