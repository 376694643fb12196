"""The `Memory` record, and the changes that keep its id and its dates right."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from dataclasses import fields as dataclass_fields
from datetime import datetime
from typing import Any

from vault_tool.memory.audience import DEFAULT_PRIVACY, strictest
from vault_tool.memory.ids import derive_id, memory_path
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.tidy import sorted_union, tidy_body
from vault_tool.memory.times import format_time, parse_time


@dataclass(frozen=True, kw_only=True)
class Memory:
    """The frontmatter and body of a memory's file.

    Every value in the file is a string or a list of strings, except for the table `extra`. The file
    has the fields in this order, and leaves out empty ones. The fields after ``body`` are not in
    the file: the vault works them out when it returns a memory.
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
    privacy: str = DEFAULT_PRIVACY
    origin: str | None = None
    source: str | None = None
    source_digests: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    body: str = ""
    live: bool = field(default=True, compare=False)
    approved: bool = field(default=False, compare=False)
    vault: str = field(default=DEFAULT_VAULT, compare=False)
    """The name of the vault that holds it."""
    author: str | None = field(default=None, compare=False)
    """Who last changed it, by git's history. Only a team vault's memories have one."""

    @property
    def path(self) -> str:
        """Where the file is, from the vault's root."""
        return memory_path(self.scope, self.id)

    def to_json(self) -> dict[str, Any]:
        """The memory as ``--json`` prints it."""
        return {
            **to_fields(self),
            "body": self.body,
            "path": self.path,
            "live": self.live,
            "approved": self.approved,
            "vault": self.vault,
            "author": self.author,
        }


UNDONE = "Undone."
"""The reason of a memory whose writing `undo` has taken back."""

_NOT_IN_FRONTMATTER = ("body", "live", "approved", "vault", "author")
FIELDS = tuple(
    declared.name
    for declared in dataclass_fields(Memory)
    if declared.name not in _NOT_IN_FRONTMATTER
)
LIST_FIELDS = ("tags", "aliases", "supersedes", "source_digests", "evidence")
TIME_FIELDS = ("valid_from", "valid_until")
_IDENTITY = ("id", "title", "scope", "supersedes")
_LIFETIME = ("valid_from", "valid_until", "reason")
_PROVENANCE = ("origin", "source", "source_digests", "evidence", "extra")
CARRIED_OVER = tuple(name for name in FIELDS if name not in _IDENTITY + _LIFETIME + _PROVENANCE)
"""The fields that `remember` updates in a memory with the same title, or passes to its successor.

The description is not passed on if the body has changed. A new field is one of these, unless it is
added to a group above.
"""


def to_fields(memory: Memory) -> dict[str, Any]:
    """Return every field of the frontmatter, as JSON can hold it."""
    fields = {}
    for name in FIELDS:
        value = getattr(memory, name)
        if name in LIST_FIELDS:
            value = list(value)
        elif name in TIME_FIELDS and value:
            value = format_time(value)
        fields[name] = value
    return fields


def filled_fields(memory: Memory) -> dict[str, Any]:
    """Return the fields of the frontmatter that are not empty."""
    return {name: value for name, value in to_fields(memory).items() if value}


def from_fields(fields: Mapping[str, Any], body: str) -> Memory:
    """Undo ``to_fields``. A field that is missing or empty gets its default."""
    values: dict[str, Any] = {}
    for name in FIELDS:
        value = fields.get(name)
        if not value:
            continue
        if name in LIST_FIELDS:
            value = tuple(value)
        elif name in TIME_FIELDS:
            value = parse_time(value)
        values[name] = value
    return Memory(**values, body=tidy_body(body))


def by_age(memory: Memory) -> tuple[datetime, str]:
    """The sort key for oldest first. The id settles a tie the same way on every machine."""
    return memory.valid_from, memory.id


def with_derived_id(memory: Memory) -> Memory:
    memory_id = derive_id(memory.scope, memory.title, memory.supersedes, memory.source)
    return replace(memory, id=memory_id)


def as_successor(memory: Memory, predecessors: Iterable[Memory]) -> Memory:
    """Return ``memory`` as the successor of ``predecessors``, with its id derived again.

    It becomes at least as private as the strictest predecessor. Machines' clocks differ, so it is
    also made to start no earlier than any predecessor.
    """
    for old in predecessors:
        memory = replace(
            memory,
            valid_from=max(memory.valid_from, old.valid_from),
            supersedes=sorted_union(memory.supersedes, [old.id]),
            privacy=strictest(memory.privacy, old.privacy),
        )
    return with_derived_id(memory)


def closed(memory: Memory, when: datetime, reason: str | None = None) -> Memory:
    """Return the memory ended at ``when``, unless it ended earlier.

    A memory never ends before it starts.
    """
    if memory.valid_until:
        when = min(when, memory.valid_until)
    until = max(when, memory.valid_from)
    return replace(memory, valid_until=until, reason=reason or memory.reason)


def reopened(memory: Memory) -> Memory:
    return replace(memory, valid_until=None, reason=None)


def without_source(memory: Memory) -> Memory:
    """Return a memory that is no longer an import, so that it can have an id of its own."""
    return replace(memory, source=None, source_digests=())
