"""One memory."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from vault_tool.memory.ids import derive_id, memory_path, short_hash
from vault_tool.memory.lanes import strictest
from vault_tool.memory.times import format_time, parse_time

FIELDS = (
    "id",
    "title",
    "description",
    "type",
    "scope",
    "tags",
    "aliases",
    "valid_from",
    "valid_until",
    "reason",
    "supersedes",
    "privacy",
    "origin",
    "source",
    "source_digests",
    "evidence",
    "extra",
)
LIST_FIELDS = ("tags", "aliases", "supersedes", "source_digests", "evidence")
TIME_FIELDS = ("valid_from", "valid_until")


@dataclass(frozen=True, kw_only=True)
class Memory:
    """The frontmatter and body of a memory's file.

    ``live`` and ``approved`` are not in the file: the vault judges them when it hands one out.
    """

    id: str = ""
    title: str
    description: str | None = None
    type: str = "project"
    scope: str
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    valid_from: datetime
    valid_until: datetime | None = None
    reason: str | None = None
    supersedes: tuple[str, ...] = ()
    privacy: str = "private"
    origin: str | None = None
    source: str | None = None
    source_digests: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    body: str = ""
    live: bool = field(default=True, compare=False)
    approved: bool = field(default=False, compare=False)

    @property
    def path(self) -> str:
        """Where the file is, from the vault's root."""
        return memory_path(self.scope, self.id)

    def to_json(self) -> dict[str, Any]:
        """The memory as ``--json`` prints it."""
        rest = {"body": self.body, "path": self.path, "live": self.live, "approved": self.approved}
        return to_fields(self) | rest


def to_fields(memory: Memory) -> dict[str, Any]:
    fields = {name: getattr(memory, name) for name in FIELDS}
    fields |= {name: list(fields[name]) for name in LIST_FIELDS}
    return fields | {name: format_time(fields[name]) for name in TIME_FIELDS if fields[name]}


def from_fields(fields: Mapping[str, Any], body: str) -> Memory:
    values = {name: fields[name] for name in FIELDS if fields.get(name)}
    values |= {name: tuple(values[name]) for name in LIST_FIELDS if name in values}
    values |= {name: parse_time(values[name]) for name in TIME_FIELDS if name in values}
    return Memory(**values, body=tidy_body(body))


def text_hash(memory: Memory) -> str:
    """Shows whether cues were written for the text that a memory has now."""
    text = f"{memory.title}\0{memory.description or ''}\0{memory.body}"
    return short_hash(text.encode(errors="replace"))


def tidy_body(body: str) -> str:
    """Drop the blank lines around a body, but not the indent of its first line."""
    text = body.replace("\r\n", "\n").replace("\r", "\n").rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]


def one_line(text: str) -> str:
    return " ".join(text.split())


def unique(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(one_line, items))))


def identified(memory: Memory) -> Memory:
    return replace(
        memory, id=derive_id(memory.scope, memory.title, memory.supersedes, memory.source)
    )


def succeeding(memory: Memory, olds: Iterable[Memory]) -> Memory:
    """Clocks differ, so a successor is made to start no earlier than what it replaces."""
    for old in olds:
        memory = replace(
            memory,
            valid_from=max(memory.valid_from, old.valid_from),
            supersedes=tuple(sorted({*memory.supersedes, old.id})),
            privacy=strictest(memory.privacy, old.privacy),
        )
    return identified(memory)


def closed(memory: Memory, when: datetime, reason: str | None = None) -> Memory:
    """End a memory at ``when``, unless it ended earlier."""
    until = min(when, memory.valid_until or when)
    return replace(
        memory, valid_until=max(until, memory.valid_from), reason=reason or memory.reason
    )
