"""Writing and reading single memories."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.memory.cues import AGENT, EVERYWHERE, PROJECT, stated_cues
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import checked_scope
from vault_tool.memory.tidy import one_line, tidy_body, tidy_list
from vault_tool.recall.asker import Asker
from vault_tool.recall.cues.records import give_cues, overruled
from vault_tool.recall.cues.validation import Dropped
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.lookalikes import Lookalike, lookalikes
from vault_tool.recall.reach import NO_PLACE
from vault_tool.store import lifecycle
from vault_tool.store.history import Version, history
from vault_tool.store.snapshot import Snapshot
from vault_tool.vault.base import VaultBase, as_list, optional_scope
from vault_tool.workspace import Workspace


@dataclass(frozen=True)
class Remembered:
    memory: Memory
    created: bool
    """Whether the memory was added or changed. New cues alone do not count."""
    similar: tuple[Lookalike, ...]
    dropped: tuple[Dropped, ...] = ()
    """The cues that were not kept, such as one that would fire everywhere."""

    def to_json(self) -> dict[str, Any]:
        return {
            **self.memory.to_json(),
            "created": self.created,
            "similar": [lookalike.to_json() for lookalike in self.similar],
            "dropped": [cue._asdict() for cue in self.dropped],
        }


class MemoryMethods(VaultBase):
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

        ``scope`` defaults to that of what it supersedes, else to the current project. A live memory
        with this title supplies the body, type, tags and privacy if they are left out, and the
        description too unless the body has changed.

        The last four are its cues, with an agent's authority: whether it ``applies`` "everywhere"
        or in its "project", and the prompts, commands and files that should bring it.
        """
        if applies not in (None, EVERYWHERE, PROJECT):
            raise VaultError("usage", f"`applies` is {EVERYWHERE} or {PROJECT}", "pick one")
        if not title.strip():
            fix = "give it one line that says the fact"
            raise VaultError("schema", "a memory needs a title", fix)
        cues = stated_cues(applies, prompts=prompts, commands=commands, paths=paths)
        scope = optional_scope(scope)
        if origin != "agent":
            self._require_owner()
        workspace = self._workspace_for_owner_or_agent()
        with workspace.writing() as transaction:
            replaced = [self._find(transaction.contents, prefix) for prefix in as_list(supersedes)]
            if replaced and not scope:
                scope = transaction.contents.memories[replaced[0]].scope
            draft = Memory(
                title=one_line(title),
                body=tidy_body(body),
                description=description and description.strip(),
                type=type or "",
                tags=tidy_list(as_list(tags)),
                scope=scope or self.current_scope(),
                valid_from=transaction.now,
                privacy=privacy or "",
                origin=origin,
            )
            lifecycle.refuse_excluded(transaction, draft.scope, workspace.config)
            memory = lifecycle.remember(transaction, draft, replaced)
            created = bool(transaction.changes)
            dropped = give_cues(transaction, memory, AGENT, cues)
        snapshot = workspace.snapshot()
        if cues:
            dropped += overruled(snapshot, memory.id, cues)
        shown = self._as_shown(snapshot, snapshot.memory(memory.id))
        similar = self._lookalikes(workspace, snapshot, shown)
        return Remembered(shown, created, tuple(similar), tuple(dropped))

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
        """Correct a memory in place. A new title, or more to supersede, makes a successor.

        An imported memory is the exception: it keeps its id, so it is always changed in place.
        """
        fields: dict[str, Any] = {
            "title": title and one_line(title),
            "body": body and tidy_body(body),
            "description": description,
            "type": type,
            "privacy": privacy,
        }
        given = {name: value for name, value in fields.items() if value is not None}
        if tags is not None:
            given["tags"] = tidy_list(as_list(tags))
        workspace = self._workspace()
        with workspace.writing() as transaction:
            old = transaction.memory(self._find(transaction.contents, id))
            replaced = [self._find(transaction.contents, prefix) for prefix in as_list(supersedes)]
            memory = lifecycle.edit(
                transaction, old, replace(old, **given), workspace.config, replaced
            )
        return self._read(memory.id)

    def edit_file(self, original: Memory, content: bytes) -> Memory:
        """Save a memory's whole file, as it was edited from ``original``.

        A change that someone made meanwhile is merged in. If the two conflict, this is refused.
        """
        workspace = self._workspace()
        with workspace.writing() as transaction:
            memory = lifecycle.edit_from_text(transaction, original, content, workspace.config)
        return self._read(memory.id)

    def invalidate(self, id: str, reason: str) -> Memory:
        """Retire a memory that is no longer true. Its file stays."""
        with self._workspace_for_owner_or_agent().writing() as transaction:
            memory_id = self._find(transaction.contents, id)
            lifecycle.invalidate(transaction, memory_id, one_line(reason), self._audience)
        return self._read(memory_id)

    def restore(self, id: str) -> Memory:
        """Make a memory live again. If it has been replaced, its text returns in a successor."""
        with self._workspace().writing() as transaction:
            memory = lifecycle.restore(transaction, self._find(transaction.contents, id))
        return self._read(memory.id)

    def forget(self, id: str) -> Memory:
        """Remove a memory from every machine's files. Git's history still holds the text."""
        with self._workspace().writing() as transaction:
            return lifecycle.forget(transaction, self._find(transaction.contents, id))

    def show(self, id: str) -> Memory:
        """Return one memory, live or retired."""
        snapshot = self._snapshot()
        memory_id = self._find(snapshot.contents, id)
        return self._as_shown(snapshot, snapshot.memory(memory_id))

    def list(self, *, all: bool = False, scope: str | None = None) -> Sequence[Memory]:
        """Return the live memories, or ``all``, by scope and then by id."""
        snapshot = self._snapshot()
        outlines = snapshot.contents.memories.values() if all else snapshot.contents.live()
        if scope:
            names = snapshot.policy.names_of(checked_scope(scope))
            outlines = [outline for outline in outlines if outline.scope in names]
        memories = []
        for outline in sorted(outlines, key=lambda outline: (outline.scope, outline.id)):
            if self._audience.may_see(outline):
                memories.append(self._as_shown(snapshot, snapshot.memory(outline.id)))
        return memories

    def history(self, id: str) -> Sequence[Version]:
        """Return the chain of supersessions that a memory is in, oldest first, with its commits."""
        snapshot = self._snapshot()
        is_owners_tombstone = (
            self._audience is Audience.OWNER and id in snapshot.contents.tombstones
        )
        memory_id = id if is_owners_tombstone else self._find(snapshot.contents, id)
        versions = []
        for version in history(snapshot, memory_id, self._audience):
            if version.memory:
                version = replace(version, memory=self._as_shown(snapshot, version.memory))
            versions.append(version)
        return versions

    def _lookalikes(
        self, workspace: Workspace, snapshot: Snapshot, memory: Memory
    ) -> Sequence[Lookalike]:
        """Return the memories that resemble this one, and that the audience may see."""
        asker = Asker(self._audience, NO_PLACE, workspace.now())

        def read(reader: Reader) -> Sequence[Lookalike]:
            return lookalikes(reader, memory, asker, workspace.model)

        shown = []
        for lookalike in workspace.index.read(read, fresh=False):
            # The index may be behind a hand edit, so the privacy in the file is checked too.
            if self._is_visible(snapshot.contents, lookalike.memory.id):
                shown.append(replace(lookalike, memory=self._as_shown(snapshot, lookalike.memory)))
        return shown
