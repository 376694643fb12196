"""Writes an importer's notes into the vault. It follows the source, but never overrules the vault.

A *source* is one note of another tool. A *version* is the hash of a source's text. A *draft* is the
memory that a version gives on its own, and a *base* is the draft that this machine last imported.

`docs/importing.md` says what each change to a source does.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from vault_tool.importers.linking import link_imported
from vault_tool.importers.losses import suspicious_losses
from vault_tool.importers.matching import Matcher
from vault_tool.importers.merging import (
    is_a_step_back,
    is_about_something_else,
    merge_versions,
    read_alike,
)
from vault_tool.importers.note_reading import ReadNote, checked_draft, read_notes
from vault_tool.importers.notes import Found, Note
from vault_tool.importers.repeated_headings import renumbered
from vault_tool.importers.sources import Sources
from vault_tool.importers.supersessions import link_supersessions
from vault_tool.importers.twins import Twins
from vault_tool.machine.free_memory import give_back_free_memory
from vault_tool.machine.last_imported import ImportedSource, LastImported
from vault_tool.machine.state import Lock, StateFile
from vault_tool.machine.workers import Workers
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.layout import id_in_path
from vault_tool.memory.merge import keep_beside
from vault_tool.memory.record import Memory, closed, reopened
from vault_tool.memory.tidy import without_repeats
from vault_tool.store.retired_copies import (
    is_no_copy_any_more,
    kept_copy_of,
    reopen_copies_of,
    reopen_last_copies,
)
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

    def write(last: LastImported) -> bool:
        with workspace.writing(then_index=False) as transaction:
            transaction.message = f"Import notes from {found.importer}"
            run = _Import(transaction, found, notes, last, other_vaults)
            run.run(progress)
            link_imported(transaction)
        with suppress(sqlite3.OperationalError):  # a full disk; the next run catches up
            last.save(run.sources.updates)
        if run.sources.updates.no_longer_missing:  # the job has been failing over that loss
            workspace.state.path(StateFile.STEP_OUTCOME, "import").unlink(missing_ok=True)
        return bool(transaction.changes)

    with closing(LastImported(workspace.state)) as last:
        if dry_run:
            with workspace.writing(dry_run=True) as transaction:
                _Import(transaction, found, notes, last, other_vaults).run(progress)
            return
        with workspace.state.locked(Lock.IMPORT):
            has_written = write(last)
    if has_written:
        give_back_free_memory()  # the new files are out of use now, and the workers need room
        workspace.follow_a_write()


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
        notes: Sequence[Note],
        last: LastImported,
        other_vaults: Callable[[], list[Snapshot]],
    ) -> None:
        self._twins = Twins(transaction.view, other_vaults)
        changed = renumbered(notes, transaction.view, self._twins)
        self._notes = [changed.get(note.key, note) for note in notes]
        self.sources = Sources(
            found, {changed.get(note.key, note).key for note in found.notes}, last
        )
        self._transaction = transaction
        self._contents = transaction.contents
        self._allowed_secrets = transaction.view.policy.allowed_secrets
        self._found = found
        self._report = found.report
        self._matcher = Matcher(transaction.view, self.sources, self._twins)
        self._stated_supersessions: dict[str, tuple[str, ...]] = {}

    def run(self, progress: Progress) -> None:
        notes, now = self._notes, self._transaction.now
        with closing(Workers(len(notes))) as workers:
            readings = read_notes(notes, self.sources.previous, self._allowed_secrets, now, workers)
            for done, (note, reading) in enumerate(zip(notes, readings, strict=True), 1):
                try:
                    self._import(note, reading)
                except _SkipError as skip:
                    self._report.skip(note.key, skip.code, skip.reason)
                note.release()
                progress("Reading notes", done, len(notes))
        if self._found.is_complete:
            self._follow_deletions()
        link_supersessions(self._transaction, self._stated_supersessions)
        changes = self._transaction.changes
        planned = self._transaction.view.with_changes(changes)
        changes.update(reopen_last_copies(planned, set(map(id_in_path, changes))))

    def _import(self, note: Note, reading: ReadNote) -> None:
        is_valid_unicode = note.key.encode(errors="replace").decode() == note.key
        if not is_valid_unicode:
            raise _SkipError("invalid", "its name is not valid Unicode; rename it")
        version = self._matcher.version_of(note, reading.version)
        if self._matcher.was_forgotten(note, version):
            raise _SkipError("forgotten", "its memory was forgotten")
        holder_id = self._matcher.memory_with_version(note, version)
        if holder_id and self._matcher.was_undone(holder_id):
            self._report.undone.append({"path": note.key, "id": holder_id})
        previous = self.sources.previous.get(note.key)
        is_on_record = previous and (previous.id, previous.hash) == (holder_id, version)
        if previous and is_on_record and not previous.is_gone:
            self._report.unchanged += 1
            return

        checked = reading.draft or checked_draft(note, self._allowed_secrets, self._transaction.now)
        draft = self._require_valid(self._transaction.take_as_checked(checked))
        superseded_ids = draft.supersedes
        if superseded_ids:
            draft = replace(draft, supersedes=())  # they are linked once all notes are in
        if holder_id and not self._has_gone_back(note, draft):
            memory_id = self._accept_known_version(note, holder_id, draft)
        else:
            memory_id = self._take_version(note, draft)
            if superseded_ids:
                self._stated_supersessions[memory_id] = superseded_ids
            if reading.was_redacted:
                self._report.redacted.append({"path": note.key, "id": memory_id})
        self.sources.record(note, memory_id, version, draft, self._transaction.rendered(draft))

    def _has_gone_back(self, note: Note, draft: Memory) -> bool:
        previous, base = self.sources.previous.get(note.key), self.sources.base(note.key)
        if not previous or not base or previous.id not in self._contents.memories:
            return False
        memory = self._transaction.memory(previous.id)
        if not memory.live and not self._has_come_back(note, memory):
            return False
        return is_a_step_back(base, memory, draft, self.sources.past_versions(note.key))

    def _has_come_back(self, note: Note, memory: Memory) -> bool:
        """Whether the memory was retired only because its source, now here again, was deleted."""
        previous = self.sources.previous.get(note.key)
        return previous is not None and previous.is_gone and memory.reason == SOURCE_DELETED

    def _accept_known_version(self, note: Note, holder_id: str, draft: Memory) -> str:
        """Handle a version that a memory has already had, and return the id of the note's memory.

        No text is changed, so that a stale copy never reverts a newer one.
        """
        memory = self._transaction.memory(holder_id)
        if read_alike(memory, draft):  # it is up to date, so every other version is behind it
            self.sources.add_past_versions(note.key, memory.source_digests)
        if self._has_come_back(note, memory):
            self._transaction.put(reopened(memory))
            self._report.updated += 1
            return holder_id
        self._report.unchanged += 1
        if note.key not in self.sources.previous and not memory.live:
            renamed = self._matcher.renamed_from(note, draft)
            if renamed:  # the note is back at an earlier name, and the later memory stays live
                self.sources.drop(renamed)
                return renamed.id
        return holder_id

    def _take_version(self, note: Note, draft: Memory) -> str:
        """Update the note's memory, or add one. Return the memory's id."""
        existing = self._matcher.memory_to_update(note)
        if existing:
            self._update(note, self._transaction.memory(existing), draft)
            return existing
        renamed = self._matcher.renamed_from(note, draft)
        if not renamed:
            self._add_unless_hidden(note, draft)
        elif renamed.id in self._contents.tombstones:
            raise _SkipError("forgotten", "it is a renamed note whose memory was forgotten")
        else:
            self._rename(note, renamed, draft)
        self._matcher.added_ids.add(draft.id)
        self._report.added += 1
        return draft.id

    def _update(self, note: Note, current: Memory, draft: Memory) -> None:
        before = current
        if self._has_come_back(note, current):
            current = replace(reopened(current), live=True)
        if is_no_copy_any_more(self._transaction.view, current, draft):
            current = replace(reopened(current), live=True)
        base = self.sources.base(note.key) if current.live else None
        merged, is_clean = merge_versions(base, current, draft)
        if merged == before and is_clean:  # another machine has gone back to this version already
            self._report.unchanged += 1
            return
        self._transaction.put(self._require_valid(merged))
        if is_clean:
            self.sources.add_past_versions(note.key, merged.source_digests)
        else:
            self._keep_both(note, merged, draft)
        if is_about_something_else(before, merged):
            self._transaction.changes |= reopen_copies_of(self._transaction.view, merged.id)
        self._report.updated += 1

    def _add_unless_hidden(self, note: Note, draft: Memory) -> None:
        memory = self._twins.as_hidden(draft)
        if memory is None:
            raise _SkipError(
                "forgotten", "its memory was forgotten, under another project or vault"
            )
        if memory != draft:
            self._report.kept_hidden.append({"path": note.key, "id": memory.id})
        self._transaction.put(memory)

    def _rename(self, note: Note, renamed: ImportedSource, draft: Memory) -> None:
        """Supersede the memory of a renamed note with one under the new name.

        The new memory keeps what was edited in the vault, and is retired if the old one was.
        """
        old = self._transaction.memory(renamed.id)
        merged, is_clean = merge_versions(self.sources.base(renamed.key), old, draft)
        old_names = old.aliases if old.title == merged.title else (*old.aliases, old.title)
        new = replace(
            reopened(merged),
            scope=draft.scope,
            source=draft.source,
            aliases=tuple(without_repeats(draft.aliases + old_names)),
            valid_from=max(self._transaction.now, old.valid_from),
        )
        if old.live:
            self._report.retired += 1
        else:
            new = closed(new, new.valid_from, old.reason or "It was superseded under its old name.")
        new = self._transaction.add(new, [old.id])
        if not is_clean:
            self._keep_both(note, new, draft)
        self.sources.add_past_versions(note.key, self.sources.past_versions(renamed.key))
        self.sources.drop(renamed)

    def _follow_deletions(self) -> None:
        """Retire the memories of the vanished sources, except where it may be an accident."""
        sources = self.sources
        live = [source for source in sources.expected if self._contents.is_live(source.id)]
        suspicious: set[str] = set()
        if not self._found.is_loss_confirmed:
            suspicious = suspicious_losses(self._found, live, sources.vanished, sources.missing)
        sources.mark_as_missing(suspicious)
        for source in list(sources.vanished.values()):
            if source.key in suspicious:
                self._report.missing.append({"path": source.key, "id": source.id})
            else:
                self._retire(source)

    def _retire(self, source: ImportedSource) -> None:
        """Retire the memory of a source that was deleted, unless another source has it too."""
        if source.id in self._contents.tombstones:
            return  # the source stays on record, so that a renamed copy of it stays out
        is_shared = self.sources.using[source.id] > 1
        is_needed = is_shared or not self._matcher.may_change(source, to_retire=True)
        # A retired copy gets the new reason too, or it would return when the kept one goes.
        is_copy = kept_copy_of(self._transaction.view, source.id)
        if is_needed or not (is_copy or self._contents.is_live(source.id)):
            self.sources.drop(source)
        elif not self._transaction.fault_in(self._transaction.memory(source.id)):
            self._transaction.retire(source.id, SOURCE_DELETED)
            self.sources.mark_as_gone(source)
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
