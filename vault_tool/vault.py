"""The public API."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from vault_tool.capture.receipts import issue_receipt
from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config, vault_path
from vault_tool.machine.projects import scope_of
from vault_tool.memory.audience import Audience
from vault_tool.memory.cues import AGENT, EVERYWHERE, PROJECT, Cues, stated_cues
from vault_tool.memory.faults import Fault
from vault_tool.memory.find import find_id
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import checked_scope
from vault_tool.memory.tidy import one_line, tidy_body, tidy_list
from vault_tool.memory.times import in_utc
from vault_tool.recall.asker import Asker
from vault_tool.recall.cues.records import cues_of, give_cues, overruled
from vault_tool.recall.cues.validation import Dropped
from vault_tool.recall.lookalikes import Lookalike, lookalikes
from vault_tool.recall.reach import NO_PLACE, Place
from vault_tool.recall.search import Hit, Query
from vault_tool.recall.semantic.availability import hybrid_search
from vault_tool.store import lifecycle
from vault_tool.store.checks import working_faults
from vault_tool.store.history import Version, history
from vault_tool.store.transaction import open_vault_tree
from vault_tool.sync import init
from vault_tool.sync.conflicts import Conflict, list_conflicts, resolve
from vault_tool.sync.exchange import SyncReport
from vault_tool.workspace import Workspace

MAX_QUERY = 100_000


@dataclass(frozen=True)
class Remembered:
    memory: Memory
    created: bool
    """False if the vault already held exactly this."""
    similar: tuple[Lookalike, ...]
    dropped: tuple[Dropped, ...] = ()
    """The cues that were not kept, such as one that would fire everywhere."""

    def to_json(self) -> dict[str, Any]:
        similar = [lookalike.to_json() for lookalike in self.similar]
        dropped = [cue._asdict() for cue in self.dropped]
        rest = {"created": self.created, "similar": similar, "dropped": dropped}
        return self.memory.to_json() | rest


@dataclass(frozen=True)
class Results:
    adapter: str
    """The path that answered, and whether it is degraded."""
    hits: tuple[Hit, ...]

    def to_json(self) -> dict[str, Any]:
        return {"adapter": self.adapter, "results": [hit.to_json() for hit in self.hits]}


class Vault:
    """A vault of memories.

    Each write is one validated commit. An ``id`` may be any unique prefix of one. Refusals raise
    ``VaultError``. Any number of processes may use a vault at once; each thread needs its own
    ``Vault``.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """Open the vault at ``path``, else `VAULT_TOOL_VAULT`, else the configured one."""
        self._tree = open_vault_tree(vault_path(path), system_clock)

    @property
    def _space(self) -> Workspace:
        return Workspace(self._tree, load_config())

    @classmethod
    def init(
        cls, path: str | os.PathLike[str] | None = None, *, remote: str | None = None
    ) -> "Vault":
        """Create a vault, clone the remote's, or install the hooks in a plain clone."""
        init.init(vault_path(path), remote, load_config(), system_clock)
        vault = cls(path)
        vault._space.index.refresh()
        return vault

    @property
    def path(self) -> Path:
        return self._space.root

    def remember(
        self,
        title: str,
        body: str = "",
        *,
        description: str | None = None,
        type: str | None = None,
        tags: Iterable[str] = (),
        scope: str | None = None,
        supersedes: Iterable[str] = (),
        privacy: str | None = None,
        origin: str = "agent",
        applies: str | None = None,
        prompts: Iterable[str] | None = None,
        commands: Iterable[str] | None = None,
        paths: Iterable[str] | None = None,
    ) -> Remembered:
        """Store a fact. The same title with another body supersedes the live memory.

        ``scope`` defaults to that of what it supersedes, else to the current folder's project.
        What else is left out is carried over from a live memory with this title.

        The last four are its cues, with an agent's authority: whether it ``applies`` "everywhere"
        or in its "project", and the prompts, commands and files that should bring it.
        """
        if applies not in (None, EVERYWHERE, PROJECT):
            raise VaultError("usage", f"`applies` is {EVERYWHERE} or {PROJECT}", "pick one")
        cues = stated_cues(applies, prompts=prompts, commands=commands, paths=paths)
        if not title.strip():
            raise VaultError(
                "schema", "a memory needs a title", "give it one line that says the fact"
            )
        draft = Memory(
            title=one_line(title),
            body=tidy_body(body),
            description=description and description.strip(),
            type=type or "",
            tags=tidy_list(_several(tags)),
            scope=_scope(scope) or "",
            valid_from=system_clock(),
            privacy=privacy or "",
            origin=origin,
        )
        with self._space.writing() as change:
            named = [find_id(change.contents, one, Audience.OWNER) for one in _several(supersedes)]
            if named and not draft.scope:
                draft = replace(draft, scope=change.contents.memories[named[0]].scope)
            draft = replace(draft, scope=draft.scope or scope_of(Path.cwd()))
            lifecycle.refuse_excluded(change, draft.scope, self._space.config)
            memory = lifecycle.remember(change, draft, named)
            created = bool(change.changes)
            dropped = give_cues(change, memory, AGENT, cues)
        if cues:
            dropped += overruled(self._space.snapshot(), memory.id, cues)
        similar = self._space.index.read(
            lambda reader: lookalikes(reader, memory, self._asker(), self._space.model), fresh=False
        )
        return Remembered(self.show(memory.id), created, tuple(similar), tuple(dropped))

    def invalidate(self, id: str, reason: str) -> Memory:
        """Retire a memory that is no longer true. Its file stays."""
        with self._space.writing() as change:
            memory = lifecycle.invalidate(
                change,
                find_id(change.contents, id, Audience.OWNER),
                one_line(reason),
                Audience.OWNER,
            )
        return self.show(memory.id)

    def restore(self, id: str) -> Memory:
        """Make a memory live again; a superseded one returns at the head of its chain."""
        with self._space.writing() as change:
            memory = lifecycle.restore(change, find_id(change.contents, id, Audience.OWNER))
        return self.show(memory.id)

    def edit(
        self,
        id: str,
        *,
        title: str | None = None,
        body: str | None = None,
        description: str | None = None,
        type: str | None = None,
        tags: Iterable[str] | None = None,
        privacy: str | None = None,
        supersedes: Iterable[str] = (),
    ) -> Memory:
        """Correct a memory in place. A new title, or more to supersede, makes a successor."""
        given: dict[str, Any] = {
            "title": title and one_line(title),
            "body": body and tidy_body(body),
            "description": description,
            "type": type,
            "tags": None if tags is None else tidy_list(_several(tags)),
            "privacy": privacy,
        }
        with self._space.writing() as change:
            old = change.memory(find_id(change.contents, id, Audience.OWNER))
            new = replace(
                old, **{name: value for name, value in given.items() if value is not None}
            )
            replaced = [
                find_id(change.contents, prefix, Audience.OWNER) for prefix in _several(supersedes)
            ]
            memory = lifecycle.edit(change, old, new, self._space.config, replaced)
        return self.show(memory.id)

    def forget(self, id: str) -> Memory:
        """Remove a memory from every machine's files. Git's history still holds the text."""
        with self._space.writing() as change:
            return lifecycle.forget(change, find_id(change.contents, id, Audience.OWNER))

    def show(self, id: str) -> Memory:
        snapshot = self._space.snapshot()
        return snapshot.memory(find_id(snapshot.contents, id, Audience.OWNER))

    def cues(self, id: str) -> Cues:
        """The cues that are in force for a memory: they say when it is needed."""
        snapshot = self._space.snapshot()
        return cues_of(snapshot, find_id(snapshot.contents, id, Audience.OWNER))

    def list(self, *, all: bool = False, scope: str | None = None) -> Sequence[Memory]:
        """The live memories, or ``all``, by scope and then by id."""
        snapshot = self._space.snapshot()
        contents = snapshot.contents
        scopes = snapshot.policy.names_of(_scope(scope) or "") if scope else None
        return [
            snapshot.memory(outline.id)
            for outline in sorted(contents.memories.values(), key=lambda m: (m.scope, m.id))
            if (all or contents.is_live(outline.id)) and (not scopes or outline.scope in scopes)
        ]

    def history(self, id: str) -> Sequence[Version]:
        """The chain of supersessions that a memory is in, oldest first, each with its commits."""
        snapshot = self._space.snapshot()
        if id not in snapshot.contents:
            id = find_id(snapshot.contents, id, Audience.OWNER)
        return history(snapshot, id, Audience.OWNER)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        all: bool = False,
        as_of: datetime | None = None,
        scope: str | None = None,
        type: str | None = None,
        tag: str | None = None,
        explain: bool = False,
    ) -> Results:
        """Any query is just text. ``scope``, ``type`` and ``tag`` filter."""
        if len(query) > MAX_QUERY:
            raise VaultError(
                "too_large", f"the query is over {MAX_QUERY:,} characters", "shorten it"
            )
        when = in_utc(as_of) if as_of else None
        asked = Query(
            query,
            self._asker(Place.of(Path.cwd())),
            max(limit, 0),
            all,
            when,
            _scope(scope),
            type,
            tag,
            explain,
        )
        adapter, hits = self._space.index.read(
            lambda reader: hybrid_search(reader, asked, self._space.model)
        )
        for number, hit in enumerate(hits):
            if hit.memory.evidence:
                hits[number] = replace(
                    hit,
                    receipt=issue_receipt(self._tree.state, hit.memory.scope, self._tree.clock()),
                )
        return Results(adapter, tuple(hits))

    def check(self) -> Sequence[Fault]:
        """Every fault in the vault's files as they are now."""
        return working_faults(self._space.tree)

    def sync(self, *, accept_rewrite: bool = False) -> SyncReport:
        """Commit valid hand edits, fetch, merge, push and reindex."""
        return self._space.sync(accept_rewrite=accept_rewrite)

    def conflicts(self) -> Sequence[Conflict]:
        """The versions that a merge or an import kept aside."""
        return list_conflicts(self._space.snapshot(), Audience.OWNER)

    def resolve(self, id: str, *, keep: str = "current") -> Sequence[Conflict]:
        """Settle a memory's conflicts by keeping the "current" text, the "other" or "both"."""
        with self._space.writing() as change:
            return resolve(change, id, keep)

    def reindex(self) -> int:
        """Rebuild the index, fetch the model if need be, and embed. Returns the index's size."""
        indexed = self._space.index.rebuild()
        self._space.embed(fetch=True)
        return indexed

    def _asker(self, place: Place = NO_PLACE) -> Asker:
        return Asker(Audience.OWNER, place, self._tree.clock())


def _scope(text: str | None) -> str | None:
    return None if text is None else checked_scope(text)


def _several(items: Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)
