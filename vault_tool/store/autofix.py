"""Repairs the hand edits that have only one right repair, for `check --fix` and for sync."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from vault_tool.machine.files import write_file
from vault_tool.memory.file_rules import check_file
from vault_tool.memory.handwritten import complete, read_handwritten
from vault_tool.memory.ids import project_folder, title_key
from vault_tool.memory.layout import Changes, id_in_path, kind_of
from vault_tool.memory.markdown import render
from vault_tool.memory.merge import merge_file
from vault_tool.memory.record import Memory, as_successor, closed, with_derived_id, without_source
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.times import format_time, from_timestamp
from vault_tool.memory.vault_rules import unclosed_predecessors
from vault_tool.store.as_meant import in_standard_form
from vault_tool.store.deletions import end_deleted, is_mass_deletion
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import exclusive, require_known_format
from vault_tool.store.worktree import WorkTree

IN_STANDARD_FORM = "was put in standard form"


class Repair(NamedTuple):
    path: str
    action: str
    """What happened to the file, in words that follow its path."""
    changes: Changes


def changes_of(repairs: Iterable[Repair]) -> Changes:
    changes: Changes = {}
    for repair in repairs:
        changes |= repair.changes
    return changes


def repair_in_place(tree: WorkTree) -> list[Repair]:
    """Repair the files and leave the commit to the user, who may be in the middle of one."""
    with exclusive(tree):
        committed, working = tree.committed_snapshot(), tree.working_snapshot()
        require_known_format(committed, working)
        repairs = Autofixer(tree, committed, working).plan()
        changes = changes_of(repairs)
        for path, data in changes.items():
            if data is not None and data != working.get(path):
                write_file(tree.root / path, data)
        for path, data in changes.items():
            # Where file names ignore case, the old name may now be the new file.
            if data is None and tree.oid(path) == working.oid(path):
                tree.remove(path)
        tree.drop_unmerged_edits(changes)
        is_committing = bool(changes) and tree.staged_snapshot().files != committed.files
        if is_committing:
            paths = b"".join(os.fsencode(path) + b"\0" for path in changes)
            tree.git.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=paths)
    return repairs


def _what_became_of(path: str, memory: Memory, earlier: Memory | None) -> str:
    if earlier and earlier.scope != memory.scope:
        return f"is superseded by {memory.id}, in the project {memory.scope}"
    if earlier and earlier.id != memory.id:
        return f"is superseded by {memory.id}"
    if memory.path == path:
        return IN_STANDARD_FORM
    if not earlier:
        return f"is now {memory.path}"
    action = f"was put back as {memory.path}, since a file is named after its id"
    if PurePosixPath(path).stem in memory.aliases:
        return f"{action}. The name is kept as an alias"
    return f"{action} and its project. To change those: vault-tool edit {memory.id}"


class Autofixer:
    """Plans the repairs, and writes nothing."""

    def __init__(self, tree: WorkTree, committed: Snapshot, working: Snapshot) -> None:
        self._tree = tree
        self._committed = committed
        self._working = working
        self._claimed_paths: set[str] = set()
        self.obstacles: dict[str, str] = {}
        """Why a file could not be repaired, once ``plan`` has run."""

    def plan(self) -> list[Repair]:
        """Return the repairs. No two touch the same file, so any of them can be left out."""
        repairs = []
        for find_repairs in (
            self._merge_unmerged_edits,
            self._rewrite_invalid_files,
            self._repair_unclosed_predecessors,
            self._undo_deletions,
        ):
            for repair in find_repairs():
                if self._claimed_paths.isdisjoint(repair.changes):
                    self._claimed_paths.update(repair.changes)
                    repairs.append(repair)
        return repairs

    def _merge_unmerged_edits(self) -> Iterator[Repair]:
        """Yield a merge for each file that a sync changed while it was being edited by hand."""
        for path, base_oid in self._tree.unmerged_edits().items():
            edit = self._in_standard_form.get(path) or self._working.get(path)
            synced = self._committed.get(path)
            if edit is None or synced is None or edit == synced:
                continue
            if not check_file(path, edit).is_well_formed:
                continue
            base = None
            if base_oid:
                with suppress(ValueError):  # git lacks the base if it was never committed
                    base = self._tree.git.blob(base_oid)
            changes = merge_file(path, base, edit, synced)
            yield Repair(path, "merged your edit with what a sync brought", changes)

    def _rewrite_invalid_files(self) -> Iterator[Repair]:
        faults = self._working.contents.file_faults
        for path in sorted({fault.path for fault in faults if fault.rule != "secret"}):
            if kind_of(path) == "memory" and not self._working.is_link(path):
                try:
                    yield self._rewrite_as_memory(path)
                except (ValueError, OSError) as error:
                    self.obstacles[path] = str(error)

    def _rewrite_as_memory(self, path: str) -> Repair:
        """Return the repair that makes a valid memory of a file.

        Raises ValueError, with the reason, if the file cannot be repaired.
        """
        fields, body = read_handwritten(self._working.read(path))
        if self._working.contents.tombstone_of(str(fields.get("id", id_in_path(path)))):
            raise ValueError("it was forgotten")
        earlier = self._earlier_version(path, fields)
        if earlier and "title" not in fields:
            raise ValueError("the memory lost its frontmatter; git has the last good version")
        defaults = self._default_fields(path, earlier)
        memory = with_derived_id(complete(fields, body, PurePosixPath(path).stem, defaults))
        if earlier and earlier.id == memory.id and earlier.path != path:
            memory = self._following_its_file(memory, PurePosixPath(path))
        changes: Changes = {path: None}
        if earlier and earlier.id != memory.id:
            memory = self._as_successor_of(memory, earlier)
            changes[earlier.path] = render(closed(earlier, memory.valid_from))
        elif not earlier and memory.id in self._working.contents:
            memory = self._as_successor_of_namesake(memory)
        if memory.path != path and memory.path in self._working.files:
            raise ValueError(f"{memory.path} is the same memory; merge the two, or change a title")
        changes |= self._close_predecessors(memory)
        changes[memory.path] = render(memory)
        for target, data in changes.items():
            if data and check_file(target, data).outline is None:
                raise ValueError("it would still be invalid")
        if self._working.contents.tombstone_of(memory.id):
            raise ValueError("it was forgotten")
        return Repair(path, _what_became_of(path, memory, earlier), changes)

    def _earlier_version(self, path: str, fields: dict[str, Any]) -> Memory | None:
        """Return the committed memory that this file is an edit of, if any.

        A copy whose original is still in place counts as a new note.
        """
        for memory_id in (id_in_path(path), str(fields.get("id", ""))):
            old_path = self._committed.contents.paths.get(memory_id)
            if old_path and (old_path == path or old_path not in self._working.files):
                return self._committed.memory(memory_id)
        return None

    def _following_its_file(self, memory: Memory, path: PurePosixPath) -> Memory:
        """Take a new file name for an alias, and a move to a project's folder for a new scope."""
        folder = path.parent.name
        if folder == project_folder(memory.scope):
            names = map(title_key, (memory.id, memory.title, *memory.aliases))
            if title_key(path.stem) not in names:
                return replace(memory, aliases=(*memory.aliases, path.stem))
        elif folder in self._scopes_by_folder and self._committed.contents.is_live(memory.id):
            return with_derived_id(replace(memory, scope=self._scopes_by_folder[folder]))
        return memory

    def _as_successor_of(self, memory: Memory, earlier: Memory) -> Memory:
        """Make an edit that changed the memory's id into a successor of the earlier version.

        The successor does not take over what the earlier version superseded, since that list is
        part of the earlier version's id.
        """
        added = tuple(old_id for old_id in memory.supersedes if old_id not in earlier.supersedes)
        memory = replace(memory, supersedes=added)
        if memory.scope != earlier.scope:  # in the other project, the same source is another note
            memory = without_source(memory)
        if memory.valid_from <= earlier.valid_from:
            memory = replace(memory, valid_from=self._tree.clock())
        return as_successor(memory, [earlier])

    def _as_successor_of_namesake(self, memory: Memory) -> Memory:
        """Make a new note supersede the retired memory that had its title, and so its id.

        Raises ValueError if the note is an import, or if that memory or a successor is still live.
        """
        contents = self._working.contents
        heads = contents.latest_versions(memory.id)
        if memory.source or contents.live_among(heads):
            raise ValueError("a live memory has this title; merge the two, or change a title")
        olds = self._working.memories(contents.memories_among(heads))
        return as_successor(replace(memory, supersedes=tuple(heads)), olds)

    def _default_fields(self, path: str, earlier: Memory | None) -> dict[str, Any]:
        """Return values for the fields that a hand-written file may leave out."""
        if earlier:
            return {
                "type": earlier.type,
                "scope": earlier.scope,
                "valid_from": format_time(earlier.valid_from),
            }
        saved = from_timestamp((self._tree.root / path).stat().st_mtime)
        folder = PurePosixPath(path).parts[1]
        return {
            "type": "project",
            "scope": self._scopes_by_folder.get(folder, GLOBAL),
            "valid_from": format_time(min(saved, self._tree.clock())),
            "origin": "owner",
        }

    @cached_property
    def _scopes_by_folder(self) -> dict[str, str]:
        scopes = {memory.scope for memory in self._committed.contents.memories.values()}
        return {project_folder(scope): scope for scope in (*sorted(scopes), GLOBAL)}

    @cached_property
    def _in_standard_form(self) -> Changes:
        return in_standard_form(self._working)

    def _close_predecessors(self, successor: Memory) -> Changes:
        changes: Changes = {}
        old_ids = self._working.contents.memories_among(successor.supersedes)
        for old in self._working.memories(old_ids):
            if old.valid_from > successor.valid_from:
                raise ValueError("it starts before the memory that it supersedes")
            ended = closed(old, successor.valid_from)
            if ended != old:
                changes[old.path] = render(ended)
        return changes

    def _repair_unclosed_predecessors(self) -> Iterator[Repair]:
        successors = {fault.cause for fault in unclosed_predecessors(self._working.contents)}
        for path in sorted(successors):
            with suppress(ValueError):
                changes = self._close_predecessors(self._working.memory(id_in_path(path)))
                changes[path] = self._working.read(path)  # so that both are committed together
                yield Repair(path, "closed what it supersedes", changes)

    def _undo_deletions(self) -> Iterator[Repair]:
        """Yield a repair that brings back each deleted memory, in most cases as retired."""
        committed, working = self._committed.contents, self._working.contents
        deleted = []
        for memory_id, path in committed.paths.items():
            is_gone = path not in self._working.files and memory_id not in working
            if is_gone and path not in self._claimed_paths:
                deleted.append(memory_id)
        if not deleted:
            return
        is_accident = is_mass_deletion(len(deleted), len(committed.memories))
        invalid_paths = {fault.path for fault in working.file_faults}
        invalid_text = b"".join(map(self._working.read, invalid_paths))
        moved_out = {id_in_path(path): path for path in self._tree.unknown_files()}
        for memory in self._committed.memories(deleted):
            if memory.id.encode() in invalid_text:  # it was moved, and is still being edited
                continue
            as_it_was: Changes = {memory.path: self._committed.read(memory.path)}
            if memory.id in moved_out:
                action = f"was put back, since {moved_out[memory.id]} is outside memories/"
                yield Repair(memory.path, action, as_it_was)
            elif is_accident or committed.is_retired(memory.id):
                yield Repair(memory.path, "was put back", as_it_was)
            else:
                files = end_deleted(memory, self._committed, self._working, self._tree.clock())
                action = "was retired, not deleted"
                if len(files) > 1:
                    action += ", and the text that it replaced is live again"
                yield Repair(memory.path, action, dict(files))
