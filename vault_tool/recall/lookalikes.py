"""Memories that look like one another."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.memory.lanes import LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.search import Query, lane_hits
from vault_tool.recall.semantic import model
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


def statement_of(memory: Memory) -> Statement:
    return Statement(memory.title, memory.description, memory.body)


def supersede_command(newer: Memory, older: Memory) -> str:
    return f"vault-tool edit {newer.id} --supersedes {older.id}"


def nearby(reader: Reader, memory: Memory) -> list[Memory]:
    """The other live memories of its lane that its words find."""
    query = Query(f"{memory.title} {memory.description or ''} {memory.body[:1000]}", _CANDIDATES)
    hits = lane_hits(reader, LANE_OF[memory.type], query, {})
    return [hit.memory for hit in hits if hit.memory.id != memory.id]


def cosines_with(memory: Memory, others: list[Memory]) -> list[float | None]:
    """None for each where there is no model."""
    with suppress(VaultError):
        if others and model.weights_file():
            from vault_tool.recall.semantic.embedder import load_embedder

            vectors = load_embedder().whole(
                [statement_of(m).text[:1000] for m in (memory, *others)]
            )
            return list((vectors[1:] @ vectors[0]).tolist())
    return [None] * len(others)


def lookalikes(reader: Reader, memory: Memory) -> list[Lookalike]:
    own, others = statement_of(memory), nearby(reader, memory)
    pairs = zip(map(statement_of, others), cosines_with(memory, others), strict=True)
    kinds = (relation(own, *pair) for pair in pairs)
    return [
        Lookalike(other, kind, supersede_command(memory, other))
        for other, kind in zip(others, kinds, strict=True)
        if kind and (kind != PROGRESS or other.scope == memory.scope)
    ]
