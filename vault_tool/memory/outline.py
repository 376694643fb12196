"""The few fields of a memory that are cheap enough to hold for a whole vault."""

from collections.abc import Sequence
from sys import intern
from typing import NamedTuple

from vault_tool.memory.ids import title_key
from vault_tool.memory.mistakes import mistaken_successors
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import approval_hash
from vault_tool.memory.text_hash import text_hash
from vault_tool.memory.times import format_time


class Outline(NamedTuple):
    """A memory without its text. A tombstone has only the first three fields."""

    id: str
    supersedes: list[str]
    source_digests: list[str]
    scope: str = ""
    title_key: str = ""
    source: str | None = None
    type: str = ""
    valid_from: str = ""
    valid_until: str | None = None
    has_reason: bool = False
    privacy: str = ""
    origin: str | None = None
    approval_hash: str = ""
    text_hash: str = ""
    mistaken_successors: Sequence[str] = ()


def outline_of(memory: Memory) -> Outline:
    return Outline(
        id=memory.id,
        supersedes=list(memory.supersedes),
        source_digests=list(memory.source_digests),
        scope=intern(memory.scope),
        title_key=title_key(memory.title),
        source=memory.source,
        type=intern(memory.type),
        valid_from=format_time(memory.valid_from),
        valid_until=format_time(memory.valid_until) if memory.valid_until else None,
        has_reason=bool(memory.reason),
        privacy=memory.privacy,
        origin=memory.origin,
        approval_hash=approval_hash(memory),
        text_hash=text_hash(memory),
        mistaken_successors=mistaken_successors(memory),
    )
