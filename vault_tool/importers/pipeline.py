"""Writes an importer's notes into the vault. It follows the source, but never overrules the vault.

A *source* is one note of another tool. A *version* is the hash of a source's text. A *draft* is the
memory that a version gives on its own. A note's *own ids* are the ids derived from its source, one
for each name of its project.

`docs/importing.md` says what each change to a source does.
"""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from vault_tool.importers.drafts import draft_of, earlier_source_hash, source_hash
from vault_tool.importers.notes import Found, Note
from vault_tool.importers.supersessions import link_supersessions
from vault_tool.importers.twins import Twins
from vault_tool.machine.last_imported import ImportedSource, LastImported
from vault_tool.machine.state import LocalState, Lock, StateFile
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.ids import derive_id, slug_of_id
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.merge import keep_beside, merge_memories, same_text
from vault_tool.memory.record import Memory, closed, reopened
from vault_tool.memory.scope import have_one_name, is_local
from vault_tool.memory.secrets import redact
from vault_tool.memory.threeway import Merged
from vault_tool.memory.tidy import sorted_union, without_repeats
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction
from vault_tool.workspace import Workspace

SOURCE_DELETED = "Its source was deleted."


def import_notes(
    workspace: Workspace,
    found: Found,
    notes: Sequence[Note],
    other_vaults: Callable[[], list[Snapshot]],
    *,
    dry_run: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Add, update and retire memories to match ``notes``, this vault's share of what was found.

    It makes one commit, and is safe to repeat and to interrupt. The source is only ever read.
    """
    with closing(LastImported(workspace.state)) as last:
        if dry_run:
            with workspace.writing(dry_run=True) as transaction:
                _Import(transaction, found, last, other_vaults).run(notes, progress)
            return

        with workspace.state.locked(Lock.IMPORT):
            with workspace.writing() as transaction:
                transaction.message = f"Import notes from {found.importer}"
                run = _Import(transaction, found, last, other_vaults)
                run.run(notes, progress)
            with suppress(sqlite3.OperationalError):  # a full disk; the next run catches up
                last.save(run.to_save.values(), run.to_drop)


def imported_roots(state: LocalState, importer: str) -> list[Path]:
    """Return the folders and files that an importer has read before, and that still exist."""
    if not state.has(StateFile.LAST_IMPORTED):
        return []
    with closing(LastImported(state)) as last:
        sources = last.sources().values()
    roots = {Path(source.root) for source in sources if source.importer == importer}
    return sorted(root for root in roots if root.exists())


class _SkipError(Exception):
    """Leaves one note out, and lets the import go on."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason


class _Import:
    """One run of an import, in one transaction."""

    def __init__(
        self,
        transaction: Transaction,
        found: Found,
        last: LastImported,
        other_vaults: Callable[[], list[Snapshot]],
    ) -> None:
        self.to_save: dict[str, tuple[ImportedSource, bytes | None]] = {}
        self.to_drop: list[str] = []
        self._transaction = transaction
        self._contents = transaction.contents
        self._policy = transaction.view.policy
        self._found = found
        self._report = found.report
        self._last = last
        self._twins = Twins(transaction.view, other_vaults)
        self._previous = last.sources()
        self._vanished = _vanished_sources(found, self._previous)
        self._sources_using = Counter(
            source.id for source in self._previous.values() if not source.is_gone
        )
        """How many of this machine's sources go into each memory."""
        self._added_ids: set[str] = set()
        self._stated_supersessions: dict[str, tuple[str, ...]] = {}
        self._ids_by_source: dict[str | None, list[str]] = defaultdict(list)
        for outline in self._contents.memories.values():
            self._ids_by_source[outline.source].append(outline.id)
        self._forgotten_versions: set[tuple[str, str]] = set()
        """The slug and the hash of each forgotten version. Unlike ids, they match in any scope."""
        for tombstone in self._contents.tombstones.values():
            for version in tombstone.source_digests:
                self._forgotten_versions.add((slug_of_id(tombstone.id), version))

    def run(self, notes: Sequence[Note], progress: Progress) -> None:
        for done, note in enumerate(notes, 1):
            try:
                self._import(note)
            except _SkipError as skip:
                self._report.skip(note.key, skip.code, skip.reason)
            progress("Reading notes", done, len(notes))
        if self._found.is_complete:
            for source in self._vanished.values():
                self._retire(source)
        link_supersessions(self._transaction, self._stated_supersessions)

    def _import(self, note: Note) -> None:
        scopes = self._policy.names_of(note.scope)
        is_valid_unicode = note.key.encode(errors="replace").decode() == note.key
        if not is_valid_unicode:
            raise _SkipError("invalid", "its name is not valid Unicode; rename it")
        text = redact(note.text, self._policy.allowed_secrets)
        version = self._version_of(note, text)
        previous = self._previous.get(note.key)
        own_ids = [derive_id(scope, "", source=note.source) for scope in scopes]
        if self._was_forgotten(note, own_ids, version):
            raise _SkipError("forgotten", "its memory was forgotten")
        holder_id = self._memory_with_version(note, version, own_ids)
        if (
            previous
            and not previous.is_gone
            and (previous.id, previous.hash) == (holder_id, version)
        ):
            self._report.unchanged += 1
            return
        draft = self._require_valid(
            draft_of(note, text, self._policy.allowed_secrets, self._transaction.now)
        )
        superseded_ids = draft.supersedes
        draft = replace(draft, supersedes=())  # they are linked once all notes are in
        if holder_id:
            memory_id = self._accept_known_version(note, holder_id, draft)
        else:
            memory_id = self._take_new_version(note, own_ids, draft)
            if superseded_ids:
                self._stated_supersessions[memory_id] = superseded_ids
            if text != note.text:
                self._report.redacted.append({"path": note.key, "id": memory_id})
        self._record_import(note, memory_id, version, draft)

    def _version_of(self, note: Note, text: str) -> str:
        """Return the note's hash, or the one that an earlier release gave it, if a memory has that.

        That release redacted other things, and the note has not changed because of an upgrade.
        """
        earlier = earlier_source_hash(note, self._policy.allowed_secrets)
        version = source_hash(text)
        if earlier != version:
            known: set[str] = set()
            for memory_id in self._ids_by_source[note.source]:
                known.update(self._contents.memories[memory_id].source_digests)
            if earlier in known and version not in known:
                return earlier
        return version

    def _was_forgotten(self, note: Note, own_ids: list[str], version: str) -> bool:
        if not self._contents.tombstones:
            return False
        ids = list(own_ids)
        if note.key in self._previous:
            ids.append(self._previous[note.key].id)
        for project in note.projects[:1]:
            ids += [derive_id(scope, "", source=note.source) for scope in project.former_scopes]
        if any(map(self._contents.tombstone_of, ids)):
            return True
        return (slug_of_id(own_ids[0]), version) in self._forgotten_versions

    def _memory_with_version(self, note: Note, version: str, own_ids: list[str]) -> str | None:
        """Return the id of a memory that has already had this version, under any scope."""
        memories = self._contents.memories
        previous = self._previous.get(note.key)
        if previous and previous.hash == version and previous.id in memories:
            return previous.id
        with_same_source = self._ids_by_source[note.source]
        holders = [
            memory_id
            for memory_id in with_same_source
            if version in memories[memory_id].source_digests
        ]
        own_id = self._best_existing_id(own_ids)
        if own_id and own_id not in holders and self._contents.is_live(own_id):
            # Another project's note of the same name says nothing about this project's memory.
            holders = [memory_id for memory_id in holders if memory_id in own_ids]

        def preference(memory_id: str) -> tuple[bool, bool]:
            return self._contents.is_live(memory_id), memory_id in own_ids

        return max(holders, key=preference, default=None)

    def _best_existing_id(self, ids: list[str]) -> str | None:
        """Return the first of these that is live, else the first that exists."""
        known = [
            memory_id
            for memory_id in ids
            if memory_id in self._contents.memories or memory_id in self._added_ids
        ]
        return max(known, key=self._contents.is_live, default=None)

    def _accept_known_version(self, note: Note, holder_id: str, draft: Memory) -> str:
        """Handle a version that a memory has already had, and return the id of the note's memory.

        No text is changed, so that a stale copy never reverts a newer one.
        """
        previous = self._previous.get(note.key)
        memory = self._transaction.memory(holder_id)
        if _has_come_back(previous, memory):
            self._transaction.put(reopened(memory))
            self._report.updated += 1
            return holder_id
        self._report.unchanged += 1
        if not previous and not memory.live:
            renamed = self._renamed_from(note, draft)
            if renamed:  # the note is back at an earlier name, and the later memory stays live
                self._drop_vanished_source(renamed)
                return renamed.id
        return holder_id

    def _take_new_version(self, note: Note, own_ids: list[str], draft: Memory) -> str:
        """Update the note's memory, or add one. Return the memory's id."""
        previous = self._previous.get(note.key)
        ids = list(own_ids)
        if previous and self._sources_using[previous.id] <= 1 and self._may_change(previous):
            ids.append(previous.id)  # it may be under another scope, and no other note shares it
        existing = self._best_existing_id(ids)
        if existing:
            self._update(note, self._transaction.memory(existing), draft)
            return existing
        self._add(note, draft)
        return draft.id

    def _update(self, note: Note, current: Memory, draft: Memory) -> None:
        previous = self._previous.get(note.key)
        if _has_come_back(previous, current):
            current = replace(reopened(current), live=True)
        base = None
        if previous and current.live:
            base = self._last.base(note.key)
        merged, is_clean = _merge_versions(base, current, draft)
        self._transaction.put(self._require_valid(merged))
        if not is_clean:
            self._keep_both(note, merged, draft)
        self._report.updated += 1

    def _add(self, note: Note, draft: Memory) -> None:
        renamed = self._renamed_from(note, draft)
        if not renamed:
            self._add_unless_hidden(note, draft)
        elif renamed.id in self._contents.tombstones:
            raise _SkipError("forgotten", "it is a renamed note whose memory was forgotten")
        else:
            self._rename(note, renamed, draft)
        self._added_ids.add(draft.id)
        self._report.added += 1

    def _add_unless_hidden(self, note: Note, draft: Memory) -> None:
        memory = self._twins.as_hidden(draft)
        if memory is None:
            raise _SkipError(
                "forgotten", "its memory was forgotten, under another project or vault"
            )
        if memory != draft:
            self._report.kept_hidden.append({"path": note.key, "id": memory.id})
        self._transaction.put(memory)

    def _may_change(self, source: ImportedSource, *, to_retire: bool = False) -> bool:
        """Whether a source's memory is its own project's, and not an equal note's of another.

        To retire it, a like name is not enough if both projects have a remote.
        """
        base, outline = self._last.base(source.key), self._contents.memories.get(source.id)
        if not base or not outline:
            return True
        scope = parse(base).scope
        if scope in self._policy.names_of(outline.scope):
            return True
        if to_retire and not is_local(scope) and not is_local(outline.scope):
            return False
        return have_one_name(scope, outline.scope)

    def _rename(self, note: Note, renamed: ImportedSource, draft: Memory) -> None:
        """Supersede the memory of a renamed note with one under the new name.

        The new memory keeps what was edited in the vault, and is retired if the old one was.
        """
        old = self._transaction.memory(renamed.id)
        merged, is_clean = _merge_versions(self._last.base(renamed.key), old, draft)
        new = replace(
            reopened(merged),
            scope=draft.scope,
            source=draft.source,
            aliases=tuple(without_repeats(draft.aliases + old.aliases)),
            valid_from=max(self._transaction.now, old.valid_from),
        )
        if old.live:
            self._report.retired += 1
        else:
            new = closed(new, new.valid_from, old.reason or "It was superseded under its old name.")
        new = self._transaction.add(new, [old.id])
        if not is_clean:
            self._keep_both(note, new, draft)
        self._drop_vanished_source(renamed)

    def _renamed_from(self, note: Note, draft: Memory) -> ImportedSource | None:
        """Find a source that has left the same folder, and had the same text, body or title."""
        for source in self._vanished.values():
            if source.folder != str(note.folder) or source.id not in self._contents:
                continue
            if source.hash in draft.source_digests:
                return source
            base = self._last.base(source.key)
            old = parse(base) if base else self._twins.forgotten_text(source.id)
            if old and (old.title == draft.title or (old.body and old.body == draft.body)):
                return source
        return None

    def _retire(self, source: ImportedSource) -> None:
        """Retire the memory of a source that was deleted, unless another source has it too."""
        if source.id in self._contents.tombstones:
            return  # the source stays on record, so that a renamed copy of it stays out
        self._sources_using[source.id] -= 1
        is_needed = self._sources_using[source.id] > 0 or not self._may_change(
            source, to_retire=True
        )
        if is_needed or not self._contents.is_live(source.id):
            self.to_drop.append(source.key)
        elif not self._transaction.fault_in(self._transaction.memory(source.id)):
            self._transaction.retire(source.id, SOURCE_DELETED)
            self.to_save[source.key] = source._replace(is_gone=True), self._last.base(source.key)
            self._report.retired += 1

    def _require_valid(self, memory: Memory) -> Memory:
        """Return the memory. If it breaks a rule, raise `_SkipError`, which skips only its note."""
        fault = self._transaction.fault_in(memory)
        if fault:
            raise _SkipError("invalid", fault.message)
        return memory

    def _keep_both(self, note: Note, kept: Memory, draft: Memory) -> None:
        """Store the draft as a conflict beside the memory that was kept."""
        other = replace(draft, id=kept.id, scope=kept.scope, source=kept.source)
        self._transaction.changes |= keep_beside(kept, other)
        self._report.conflicts.append({"path": note.key, "id": kept.id})

    def _record_import(self, note: Note, memory_id: str, version: str, draft: Memory) -> None:
        """Queue the source and its draft for `LastImported`, and count it towards its memory."""
        importer, root = self._found.importer, str(self._found.root)
        source = ImportedSource(note.key, importer, root, str(note.folder), memory_id, version)
        self.to_save[note.key] = source, render(draft)
        self._sources_using[memory_id] += 1
        previous = self._previous.get(note.key)
        if previous and not previous.is_gone:
            self._sources_using[previous.id] -= 1

    def _drop_vanished_source(self, source: ImportedSource) -> None:
        del self._vanished[source.key]
        self.to_drop.append(source.key)
        self._sources_using[source.id] -= 1


def _vanished_sources(
    found: Found, previous: dict[str, ImportedSource]
) -> dict[str, ImportedSource]:
    """Return the sources of the last import that are missing from a folder that still exists."""
    present = {note.key for note in found.notes}
    unread = tuple(skipped["path"] for skipped in found.report.skipped)
    vanished = {}
    for key, source in previous.items():
        if key in present or key.startswith(unread) or source.is_gone:
            continue
        has_same_root = source.root == str(found.root)
        is_under_root = has_same_root or Path(source.folder).is_relative_to(found.root)
        if source.importer == found.importer and is_under_root and os.path.exists(source.folder):
            vanished[key] = source
    return vanished


def _has_come_back(previous: ImportedSource | None, memory: Memory) -> bool:
    """Whether the memory was retired only because its source, now present again, was deleted."""
    return previous is not None and previous.is_gone and memory.reason == SOURCE_DELETED


def _merge_versions(base: bytes | None, current: Memory, draft: Memory) -> Merged[Memory]:
    """Merge a changed source into its memory. With no base, the vault's text stays as it is."""
    if not base:
        versions = sorted_union(current.source_digests, draft.source_digests)
        return Merged(replace(current, source_digests=versions), same_text(current, draft))
    # Saving a source again does not change when its fact became true.
    old = replace(parse(base), valid_from=current.valid_from)
    return merge_memories(old, current, replace(draft, valid_from=current.valid_from))
