"""Finds the memory that a note belongs to. Nothing here changes the vault."""

import re
from collections import defaultdict

from vault_tool.importers.drafts import earlier_source_hash
from vault_tool.importers.notes import Note
from vault_tool.importers.sources import Sources
from vault_tool.importers.twins import Twins
from vault_tool.machine.last_imported import ImportedSource
from vault_tool.memory.ids import derive_id, slug_of_id
from vault_tool.memory.link_text import as_read
from vault_tool.memory.record import UNDONE, Memory
from vault_tool.memory.scope import have_one_name, is_local
from vault_tool.store.snapshot import Snapshot


class Matcher:
    def __init__(self, snapshot: Snapshot, sources: Sources, twins: Twins) -> None:
        self.added_ids: set[str] = set()
        """The memories that this import has added so far."""
        self._contents = snapshot.contents
        self._policy = snapshot.policy
        self._snapshot = snapshot
        self._sources = sources
        self._twins = twins
        self._ids_by_source: dict[str | None, list[str]] = defaultdict(list)
        for outline in self._contents.memories.values():
            self._ids_by_source[outline.source].append(outline.id)
        self._forgotten_versions: set[tuple[str, str]] = set()
        """The slug and the hash of each forgotten version. Unlike ids, they match in any scope."""
        for tombstone in self._contents.tombstones.values():
            for version in tombstone.source_digests:
                self._forgotten_versions.add((slug_of_id(tombstone.id), version))

    def own_ids(self, note: Note) -> list[str]:
        """Return the ids derived from a note's source, one for each name of its project."""
        scopes = self._policy.names_of(note.scope)
        return [derive_id(scope, "", source=note.source) for scope in scopes]

    def version_of(self, note: Note, version: str) -> str:
        """Return ``version``, or the hash that an earlier release gave it, if a memory has that.

        That release redacted other things, and the note has not changed because of an upgrade.
        """
        if note.source not in self._ids_by_source:
            return version
        earlier = earlier_source_hash(note, self._policy.allowed_secrets)
        if earlier != version:
            known: set[str] = set()
            for memory_id in self._ids_by_source[note.source]:
                known.update(self._contents.memories[memory_id].source_digests)
            if earlier in known and version not in known:
                return earlier
        return version

    def was_forgotten(self, note: Note, version: str) -> bool:
        if not self._contents.tombstones:
            return False
        ids = self.own_ids(note)
        if note.key in self._sources.previous:
            ids.append(self._sources.previous[note.key].id)
        for project in note.projects[:1]:
            ids += [derive_id(scope, "", source=note.source) for scope in project.former_scopes]
        if any(map(self._contents.tombstone_of, ids)):
            return True
        return (slug_of_id(ids[0]), version) in self._forgotten_versions

    def memory_with_version(self, note: Note, version: str) -> str | None:
        """Return the id of a memory that has already had this version, under any scope."""
        memories = self._contents.memories
        previous = self._sources.previous.get(note.key)
        is_known = previous and previous.hash == version and previous.id in memories
        if previous and is_known and not self._was_a_false_start(note, previous.id):
            return previous.id
        holders = [
            memory_id
            for memory_id in self._ids_by_source.get(note.source, [])
            if version in memories[memory_id].source_digests
            and not self._was_a_false_start(note, memory_id)
        ]
        if not holders:
            return None
        own_ids = self.own_ids(note)
        own_id = self._best_existing_id(own_ids)
        if own_id and own_id not in holders and self._contents.is_live(own_id):
            # Another project's note of the same name says nothing about this project's memory.
            holders = [memory_id for memory_id in holders if memory_id in own_ids]

        def preference(memory_id: str) -> tuple[bool, bool]:
            return self._contents.is_live(memory_id), memory_id in own_ids

        return max(holders, key=preference, default=None)

    def memory_to_update(self, note: Note) -> str | None:
        """Return the id of the memory that a change of this note goes into, if there is one."""
        previous = self._sources.previous.get(note.key)
        ids = self.own_ids(note)
        if previous and self._was_a_false_start(note, previous.id):
            previous = None
        if previous and self._sources.using[previous.id] <= 1 and self.may_change(previous):
            ids.append(previous.id)  # it may be under another scope, and no other note shares it
        return self._best_existing_id(ids)

    def may_change(self, source: ImportedSource, *, to_retire: bool = False) -> bool:
        """Whether a source's memory is its own project's, and not an equal note's of another.

        To retire it, a like name is not enough if both projects have a remote.
        """
        base, outline = self._sources.base(source.key), self._contents.memories.get(source.id)
        if not base or not outline:
            return True
        if base.scope in self._policy.names_of(outline.scope):
            return True
        if to_retire and not is_local(base.scope) and not is_local(outline.scope):
            return False
        return have_one_name(base.scope, outline.scope)

    def renamed_from(self, note: Note, draft: Memory) -> ImportedSource | None:
        """Find a source that has left the same folder, and had the same text, body or title."""
        if not self._sources.vanished:
            return None
        body = _below_its_heading(draft.body)
        for source in self._sources.vanished.values():
            if source.folder != str(note.folder) or source.id not in self._contents:
                continue
            if source.hash in draft.source_digests:
                return source
            old = self._sources.base(source.key) or self._twins.forgotten_text(source.id)
            if old and (
                old.title == draft.title or (body and _below_its_heading(old.body) == body)
            ):
                return source
        return None

    def was_undone(self, memory_id: str) -> bool:
        outline = self._contents.memories.get(memory_id)
        if not outline or not outline.has_reason or memory_id in self._contents.successors:
            return False
        return self._snapshot.memory(memory_id).reason == UNDONE

    def _was_a_false_start(self, note: Note, memory_id: str) -> bool:
        """Whether the note was imported under another scope or name, and that was undone."""
        return self.was_undone(memory_id) and memory_id not in self.own_ids(note)

    def _best_existing_id(self, ids: list[str]) -> str | None:
        """Return the first of these that is live, else the first that exists."""
        known = [
            memory_id
            for memory_id in ids
            if memory_id in self._contents.memories or memory_id in self.added_ids
        ]
        return max(known, key=self._contents.is_live, default=None)


def _below_its_heading(body: str) -> str:
    """Return what stays the same when a section is renamed. A body of one heading is kept whole."""
    return as_read(re.sub(r"\A(?:#{1,6} .*\n+)+", "", body))
