"""The path that every importer shares: follow the source, without trusting it over the vault."""

import os
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from vault_tool.importers.last_imported import ImportedSource, LastImported
from vault_tool.importers.notes import Found, Note, Report, made_safe, source_hash
from vault_tool.importers.supersessions import link_supersessions
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config
from vault_tool.machine.state import Lock
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.ids import derive_id
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.merge import keep_beside, merge_memories, same_text
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.memory.secrets import redact
from vault_tool.store.transaction import Transaction
from vault_tool.workspace import Workspace

SOURCE_DELETED = "Its source was deleted."


def import_notes(
    space: Workspace, found: Found, *, dry_run: bool = False, progress: Progress = no_progress
) -> Report:
    """Safe to repeat and to interrupt. The source is only ever read."""
    with closing(LastImported(space.state.folder)) as seen:
        if dry_run:
            _Import(Transaction(space.tree), found, seen).run(progress)
            return found.report
        with space.state.locked(Lock.IMPORT):
            with space.writing() as change:
                job = _Import(change, found, seen)
                job.run(progress)
                change.message = f"Import notes from {found.importer}"
            with suppress(sqlite3.OperationalError):  # a full disk; the next run catches up
                seen.save(job.sightings.values(), job.dropped)
    return found.report


def imported_roots(space: Workspace, importer: str) -> list[Path]:
    with closing(LastImported(space.state.folder)) as seen:
        roots = {Path(s.root) for s in seen.all().values() if s.importer == importer}
    return sorted(root for root in roots if root.exists())


class _Skip(Exception):  # noqa: N818
    """With a code and a reason."""


class _Import:
    def __init__(self, change: Transaction, found: Found, seen: LastImported) -> None:
        self.sightings: dict[str, tuple[ImportedSource, bytes | None]] = {}
        self.dropped: list[str] = []
        self._change, self._contents, self._policy = change, change.contents, change.view.policy
        self._found, self._report, self._seen = found, found.report, seen
        self._config = load_config()
        self._before = seen.all()
        self._vanished = self._vanished_sources()
        self._users = Counter(s.id for s in self._before.values() if not s.gone)
        self._by_source: dict[str | None, list[str]] = defaultdict(list)
        for outline in self._contents.memories.values():
            self._by_source[outline.source].append(outline.id)
        self._supersessions: dict[str, tuple[str, ...]] = {}
        self._added: set[str] = set()
        self._forgotten = {
            (tombstone.id[:-13], digest)
            for tombstone in self._contents.tombstones.values()
            for digest in tombstone.source_digests
        }

    def run(self, progress: Progress) -> None:
        for done, note in enumerate(self._found.notes, 1):
            try:
                self._follow(note)
            except _Skip as skip:
                self._report.skip(note.key, *skip.args)
            progress("Reading notes", done, len(self._found.notes))
        for sighting in self._vanished.values() if self._found.is_complete else ():
            self._retire(sighting)
        link_supersessions(self._change, self._supersessions)

    def _vanished_sources(self) -> dict[str, ImportedSource]:
        """A note that is there but cannot be read has not vanished."""
        found = self._found
        present = {note.key for note in found.notes}
        unread = tuple(skipped["path"] for skipped in found.report.skipped)
        return {
            key: sighting
            for key, sighting in self._before.items()
            if key not in present and not sighting.gone and not key.startswith(unread)
            if sighting.importer == found.importer
            if sighting.root == str(found.root) or Path(sighting.folder).is_relative_to(found.root)
            if os.path.exists(sighting.folder)
        }

    def _follow(self, note: Note) -> None:
        scopes = self._policy.names_of(note.scope)
        if self._config.excludes(*scopes):
            raise _Skip("excluded", f"the project {note.scope} is excluded")
        if not note.key.isprintable() and note.key.encode(errors="replace").decode() != note.key:
            raise _Skip("invalid", "its name is not valid Unicode; rename it")
        text = redact(note.text, self._policy.allowed_secrets)
        digest, before = source_hash(text), self._before.get(note.key)
        ids = [derive_id(scope, "", source=note.source) for scope in scopes]
        if before and before.id in self._contents.tombstones:
            ids.append(before.id)
        if (ids[0][:-13], digest) in self._forgotten or self._contents.tombstones.keys() & ids:
            raise _Skip("forgotten", "its memory was forgotten")
        holder = self._holder(note, digest, ids)
        if holder and before and before[4:] == (holder, digest, False):
            self._report.unchanged += 1
            return
        draft = self._draft(note, text, digest)
        replaces, draft = draft.supersedes, replace(draft, supersedes=())
        if holder:
            memory_id = self._already_held(note, holder, draft)
        elif target := self._target(ids, before):
            memory_id = self._update(note, self._change.memory(target), draft)
        else:
            memory_id = self._add(note, draft)
        if not holder and replaces:
            self._supersessions[memory_id] = replaces
        if not holder and text != note.text:
            self._report.redacted.append({"path": note.key, "id": memory_id})
        found = self._found
        sighting = ImportedSource(
            note.key, found.importer, str(found.root), str(note.folder), memory_id, digest
        )
        self.sightings[note.key] = sighting, render(draft)
        self._users.update({memory_id: 1})
        if before and not before.gone:
            self._users.subtract({before.id: 1})

    def _holder(self, note: Note, digest: str, ids: list[str]) -> str | None:
        """The memory that has had this version of the source already, under any scope."""
        memories, before = self._contents.memories, self._before.get(note.key)
        if before and before.digest == digest and before.id in memories:
            return before.id
        holders = [i for i in self._by_source[note.source] if digest in memories[i].source_digests]
        own = self._target(ids, None)
        if own and own in memories and own not in holders and self._contents.is_live(own):
            # Another project's note of the same name says nothing about this project's memory.
            holders = [i for i in holders if i in ids]
        return min(
            holders, key=lambda i: (not self._contents.is_live(i), i not in ids), default=None
        )

    def _target(self, ids: list[str], before: ImportedSource | None) -> str | None:
        """The memory to update. One under another scope counts if no other note here shares it."""
        if before and self._users[before.id] <= 1:
            ids = [*ids, before.id]
        known = [i for i in ids if i in self._contents.memories or i in self._added]
        return min(known, key=lambda i: not self._contents.is_live(i), default=None)

    def _draft(self, note: Note, text: str, digest: str) -> Memory:
        draft = replace(
            made_safe(note.read(text), self._policy.allowed_secrets),
            scope=note.scope,
            origin="import",
            source=note.source,
            source_digests=(digest,),
        )
        return self._checked(with_derived_id(draft))

    def _checked(self, memory: Memory) -> Memory:
        """One note that breaks a rule must not stop the rest."""
        if fault := self._change.fault_in(memory):
            raise _Skip("invalid", fault.message)
        return memory

    def _already_held(self, note: Note, holder: str, draft: Memory) -> str:
        before, memory = self._before.get(note.key), self._change.memory(holder)
        if before and before.gone and memory.reason == SOURCE_DELETED:
            self._change.put(replace(memory, valid_until=None, reason=None))
            self._report.updated += 1
            return holder
        self._report.unchanged += 1
        if not before and not memory.live and (renamed := self._renamed_from(note, draft)):
            self._forget_source(renamed)  # back to an earlier name: the later memory stays live
            return renamed.id
        return holder

    def _update(self, note: Note, current: Memory, draft: Memory) -> str:
        before = self._before.get(note.key)
        if before and before.gone and current.reason == SOURCE_DELETED:
            current = replace(current, valid_until=None, reason=None, live=True)
        base = self._seen.base(note.key) if before and current.live else None
        merged, clean = self._merged(base, current, draft)
        self._change.put(self._checked(merged))
        if not clean:
            self._keep_both(note, merged, draft)
        self._report.updated += 1
        return current.id

    def _merged(self, base: bytes | None, current: Memory, draft: Memory) -> tuple[Memory, bool]:
        digests = tuple(sorted({*current.source_digests, *draft.source_digests}))
        if not base:
            return replace(current, source_digests=digests), same_text(current, draft)
        old = replace(parse(base), valid_from=current.valid_from)
        return merge_memories(old, current, replace(draft, valid_from=current.valid_from))

    def _keep_both(self, note: Note, kept: Memory, draft: Memory) -> None:
        other = replace(draft, id=kept.id, scope=kept.scope, source=kept.source)
        self._change.changes |= keep_beside(kept, other)
        self._report.conflicts.append({"path": note.key, "id": kept.id})

    def _add(self, note: Note, draft: Memory) -> str:
        renamed = self._renamed_from(note, draft)
        if renamed and renamed.id in self._contents.tombstones:
            raise _Skip("forgotten", "it is a renamed note whose memory was forgotten")
        if renamed:
            self._rename(note, renamed, draft)
        else:
            self._change.put(draft)
        self._added.add(draft.id)
        self._report.added += 1
        return draft.id

    def _rename(self, note: Note, renamed: ImportedSource, draft: Memory) -> None:
        """The new memory keeps what was edited in the vault, and is retired if the old one was."""
        old = self._change.memory(renamed.id)
        merged, clean = self._merged(self._seen.base(renamed.key), old, draft)
        start = max(system_clock(), old.valid_from)
        new = replace(
            merged,
            scope=draft.scope,
            source=draft.source,
            aliases=tuple(dict.fromkeys([*draft.aliases, *old.aliases])),
            valid_from=start,
            valid_until=None if old.live else start,
            reason=None if old.live else old.reason or "It was superseded under its old name.",
        )
        new = self._change.add(new, [old.id])
        if not clean:
            self._keep_both(note, new, draft)
        self._forget_source(renamed)
        self._report.retired += old.live

    def _renamed_from(self, note: Note, draft: Memory) -> ImportedSource | None:
        for sighting in self._vanished.values():
            if sighting.folder == str(note.folder) and sighting.id in self._contents:
                old = parse(self._seen.base(sighting.key) or b"")
                same_body = bool(old.body) and old.body == draft.body
                if sighting.digest in draft.source_digests or same_body or old.title == draft.title:
                    return sighting
        return None

    def _forget_source(self, sighting: ImportedSource) -> None:
        del self._vanished[sighting.key]
        self.dropped.append(sighting.key)
        self._users.subtract({sighting.id: 1})

    def _retire(self, sighting: ImportedSource) -> None:
        if sighting.id in self._contents.tombstones:
            return  # remembered, so that a renamed copy of it stays out
        self._users.subtract({sighting.id: 1})
        if self._users[sighting.id] > 0 or not self._contents.is_live(sighting.id):
            self.dropped.append(sighting.key)
        elif not self._change.fault_in(self._change.memory(sighting.id)):
            self._change.retire(sighting.id, SOURCE_DELETED)
            self.sightings[sighting.key] = (
                sighting._replace(gone=True),
                self._seen.base(sighting.key),
            )
            self._report.retired += 1
