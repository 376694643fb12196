"""Writing and reading single memories."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from vault_tool.across_vaults.forgetting import hide_recaps_of, vaults_with_a_copy
from vault_tool.errors import VaultError
from vault_tool.machine.recent_writes import note_origin
from vault_tool.memory.audience import SENSITIVE, Audience
from vault_tool.memory.cues import AGENT, EVERYWHERE, PROJECT, stated_cues
from vault_tool.memory.passage_edit import with_passage_replaced
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line, tidy_body, tidy_list
from vault_tool.recall.asker import Asker
from vault_tool.recall.cues.records import give_cues, overruled
from vault_tool.recall.cues.validation import Dropped
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.lookalikes import Lookalike, lookalikes
from vault_tool.recall.reach import NO_PLACE
from vault_tool.recall.similarity import DISAGREEMENT, DUPLICATE, PROGRESS
from vault_tool.store import lifecycle
from vault_tool.store.dismissals import Dismissals
from vault_tool.store.history import Version, history
from vault_tool.store.restoring import restore
from vault_tool.store.snapshot import Snapshot
from vault_tool.vault.base import as_list, optional_scope
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace

__all__ = ["DISAGREEMENT", "DUPLICATE", "PROGRESS", "MemoryMethods", "Remembered"]

_REASON_FROM_ELSEWHERE = "It was retired in a project whose notes this vault does not take."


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


class MemoryMethods(Showing):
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
        self._require_owner_or_agent()
        supersedes = as_list(supersedes)
        workspace = self._destination(scope, supersedes)
        with workspace.writing() as transaction:
            replaced = [self._find(transaction.contents, prefix) for prefix in supersedes]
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
            router = workspace.router
            router.require_open(workspace.entry, router.project_named(draft.scope))
            memory = lifecycle.remember(transaction, draft, replaced)
            created = bool(transaction.changes)
            hide_recaps_of(transaction, memory)
            if scope and created:
                with suppress(VaultError, OSError):  # with a scope given, the folder may be gone
                    note_origin(workspace.state, memory.id, self.current_scope())
            dropped = give_cues(transaction, memory, AGENT, cues)
        snapshot = workspace.index.last_indexed if transaction.changes else None
        snapshot = snapshot or workspace.snapshot()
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
        scope: str | None = None,
    ) -> Memory:
        """Correct a memory in place. A new title or scope, or more to supersede, makes a successor.

        An imported memory keeps its id, and so is changed in place, unless its scope changes.
        """
        fields: dict[str, Any] = {
            "title": title and one_line(title),
            "body": body and tidy_body(body),
            "description": description,
            "type": type,
            "privacy": privacy,
            "scope": optional_scope(scope),
        }
        given = {name: value for name, value in fields.items() if value is not None}
        if tags is not None:
            given["tags"] = tidy_list(as_list(tags))
        workspace = self._holder_to_change(id)
        if self._audience is not Audience.OWNER and given.keys() - {"privacy", "type"}:
            self._require_no_boundary_before(workspace)
        with workspace.writing() as transaction:
            old = transaction.memory(self._find(transaction.contents, id))
            replaced = [self._find(transaction.contents, prefix) for prefix in as_list(supersedes)]
            memory = lifecycle.edit(
                transaction, old, replace(old, **given), workspace.router, replaced
            )
            hide_recaps_of(transaction, memory)
        self._hide_copies(workspace, old, memory)
        return self._read(workspace, memory.id)

    def replace_passage(self, id: str, old: str, new: str) -> Memory:
        """Correct one passage of a live memory, in place. It must be in the body exactly once.

        The description is corrected too, if it has the same words.
        """
        self._require_owner_or_agent()
        workspace = self._holder_of(id)
        self._require_meant_for_a_team(workspace, id)
        self._require_no_boundary_before(workspace)
        with workspace.writing() as transaction:
            memory = transaction.memory(self._find(transaction.contents, id))
            edited = with_passage_replaced(memory, old, new)
            memory = lifecycle.edit(transaction, memory, edited, workspace.router)
        return self._read(workspace, memory.id)

    def edit_file(self, original: Memory, content: bytes) -> Memory:
        """Save a memory's whole file, as it was edited from ``original``.

        A change that someone made meanwhile is merged in. If the two conflict, this is refused.
        """
        self._require_owner()
        workspace = self._holder_to_change(original.id)
        with workspace.writing() as transaction:
            memory = lifecycle.edit_from_text(transaction, original, content, workspace.router)
            hide_recaps_of(transaction, memory)
        self._hide_copies(workspace, original, memory)
        return self._read(workspace, memory.id)

    def invalidate(self, id: str, reason: str) -> Memory:
        """Retire a memory that is no longer true. Its file stays."""
        self._require_owner_or_agent()
        workspace = self._holder_of(id)
        self._require_meant_for_a_team(workspace, id)
        if reason.strip() and not self._may_write_here_to(workspace):
            reason = _REASON_FROM_ELSEWHERE
        with workspace.writing() as transaction:
            memory_id = self._find(transaction.contents, id)
            lifecycle.invalidate(transaction, memory_id, one_line(reason), self._audience)
        return self._read(workspace, memory_id)

    def restore(self, id: str, *, beside: bool = False) -> Memory:
        """Make a memory live again. If it has been replaced, its text returns in a successor.

        With ``beside``, what replaced it is taken for another fact, and stays live too.
        """
        workspace = self._holder_to_change(id)
        with workspace.writing() as transaction:
            memory = restore(transaction, self._find(transaction.contents, id), beside=beside)
        return self._read(workspace, memory.id)

    def show(self, id: str) -> Memory:
        """Return one memory, live or retired."""
        snapshot = self._holder_of(id).snapshot()
        memory_id = self._find(snapshot.contents, id)
        return self._as_shown(snapshot, snapshot.memory(memory_id))

    def list(self, *, all: bool = False, scope: str | None = None) -> Sequence[Memory]:
        """Return the live memories, or ``all``, of the vaults read here, by scope and id."""
        scope = optional_scope(scope or None)
        vaults = self._vaults()
        memories = []
        for snapshot in vaults.snapshots(self._read_here(vaults, scope)):
            contents = snapshot.contents
            names = snapshot.policy.names_of(scope) if scope else None
            for outline in contents.memories.values() if all else contents.live():
                if names and outline.scope not in names:
                    continue
                if self._audience.may_see(outline):
                    memories.append(self._as_shown(snapshot, snapshot.memory(outline.id)))
                else:
                    self._withheld_ids.add(outline.id)
        return sorted(memories, key=lambda memory: (memory.scope, memory.id))

    def history(self, id: str) -> Sequence[Version]:
        """Return the chain of supersessions that a memory is in, oldest first, with its commits."""
        snapshot = self._holder_of(id).snapshot()
        is_owners_tombstone = (
            self._audience is Audience.OWNER and id in snapshot.contents.tombstones
        )
        memory_id = id if is_owners_tombstone else self._find(snapshot.contents, id)
        versions = []
        for version in history(snapshot, memory_id, self._audience):
            if version.memory:
                version = replace(version, memory=self._as_shown(snapshot, version.memory))
            versions.append(version)
        chain = snapshot.contents.memories_among(snapshot.contents.chain_of(memory_id))
        self._withheld_ids.update(set(chain) - {version.id for version in versions})
        return versions

    def _destination(self, scope: str | None, supersedes: Sequence[str]) -> Workspace:
        """Return the vault for a new memory: that of what it supersedes, or its project's home."""
        vaults = self._vaults()
        router = vaults.router
        if supersedes:
            workspace = self._holder_of(supersedes[0])
            router.require_own(workspace.entry)
            self._require_no_boundary_before(workspace)
            return workspace

        scope = scope or self.current_scope()
        entry = router.in_use[0]
        if router.has_patterns:
            entry = router.destination(self._project(), scope)
        workspace = vaults.open(entry)
        workspace.follow_renames([scope])
        return workspace

    def _hide_copies(self, workspace: Workspace, old: Memory, new: Memory) -> None:
        """If a memory has been made sensitive, do the same to its copies in the other vaults."""
        if new.privacy != SENSITIVE or old.privacy == SENSITIVE:
            return
        for other in vaults_with_a_copy(self._vaults(), workspace, old):
            with other.writing() as transaction:
                transaction.message = f"Edit {old.id}"
                transaction.tighten(transaction.contents.chain_of(old.id), SENSITIVE)

    def _lookalikes(
        self, workspace: Workspace, snapshot: Snapshot, memory: Memory
    ) -> Sequence[Lookalike]:
        """Return the memories that resemble this one, and that the audience may see."""
        asker = Asker(self._audience, NO_PLACE, workspace.now())

        def read(reader: Reader) -> Sequence[Lookalike]:
            return lookalikes(reader, memory, asker, workspace.model)

        shown = []
        dismissals = Dismissals(snapshot.contents)
        for lookalike in workspace.index.read(read, fresh=False):
            if dismissals.has(memory.id, lookalike.memory.id):
                continue
            # The index may be behind a hand edit, so the privacy in the file is checked too.
            if self._is_visible(snapshot.contents, lookalike.memory.id):
                shown.append(replace(lookalike, memory=self._as_shown(snapshot, lookalike.memory)))
        return shown
