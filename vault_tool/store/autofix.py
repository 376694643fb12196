"""Plans for the hand edits that have one right mending."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from vault_tool.machine.clock import system_clock
from vault_tool.machine.files import write_file
from vault_tool.memory.file_rules import check_file
from vault_tool.memory.handwritten import complete, read_handwritten
from vault_tool.memory.ids import project_folder
from vault_tool.memory.layout import Changes, id_in_path, kind_of
from vault_tool.memory.markdown import render
from vault_tool.memory.merge import merge_file
from vault_tool.memory.record import Memory, as_successor, closed, with_derived_id
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.times import format_time, in_utc
from vault_tool.memory.vault_rules import all_faults
from vault_tool.store.snapshot import LINK, Snapshot
from vault_tool.store.transaction import exclusive, require_known_format
from vault_tool.store.worktree import WorkTree

DELETED_BY_HAND = "Its file was deleted by hand."
_FEW_DELETIONS = 10


class Repair(NamedTuple):
    path: str
    action: str
    changes: Changes


def is_mass_deletion(deleted: int, total: int) -> bool:
    """Losing most of a vault at once is taken for an accident, and retires nothing."""
    return deleted > _FEW_DELETIONS and deleted > total / 2


def repair_in_place(tree: WorkTree) -> list[Repair]:
    """Mend the files and leave the commit to the user, who may be in the middle of one."""
    with exclusive(tree):
        head, working = tree.at(tree.head()), tree.working()
        require_known_format(head, working)
        repairs = Autofixer(tree, head, working).plan()
        changes = {path: data for m in repairs for path, data in m.changes.items()}
        for path, data in changes.items():
            if data is not None and data != working.get(path):
                write_file(tree.root / path, data)
        for path in (path for path, data in changes.items() if data is None):
            # Where case is folded, the old name may be the new file.
            if tree.oid(path) == working.oid(path):
                tree.remove(path)
        tree.save_unmerged_edits(
            {path: base for path, base in tree.unmerged_edits().items() if path not in changes}
        )
        if changes and tree.staged().files != head.files:
            paths = b"".join(os.fsencode(path) + b"\0" for path in changes)
            tree.git.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=paths)
    return repairs


class Autofixer:
    def __init__(self, tree: WorkTree, head: Snapshot, working: Snapshot) -> None:
        self._tree, self._head, self._working = tree, head, working
        self._claimed: set[str] = set()
        self.obstacles: dict[str, str] = {}
        """Why a file could not be mended, once ``plan`` has run."""

    def plan(self) -> list[Repair]:
        """No two repairs touch one file, so any of them can be left out."""
        repairs = []
        for step in (self._held_edits, self._unfit_files, self._open_predecessors, self._deletions):
            for mending in step():
                if self._claimed.isdisjoint(mending.changes):
                    self._claimed.update(mending.changes)
                    repairs.append(mending)
        return repairs

    def _held_edits(self) -> Iterator[Repair]:
        for path, base_id in self._tree.unmerged_edits().items():
            edit, synced = self._working.get(path), self._head.get(path)
            if edit is None or synced is None or edit == synced:
                continue
            if all(fault.rule == "secret" for fault in check_file(path, edit).faults):
                base = None
                with suppress(ValueError):  # never committed, so git does not have it
                    base = self._tree.git.blob(base_id) if base_id else None
                changes = merge_file(path, base, edit, synced)
                yield Repair(path, "merged your edit with what a sync brought", changes)

    def _unfit_files(self) -> Iterator[Repair]:
        unfit = {
            fault.path for fault in self._working.contents.file_faults if fault.rule != "secret"
        }
        for path in sorted(unfit):
            if kind_of(path) == "memory" and self._working.files[path][0] != LINK:
                try:
                    yield self._rewritten(path)
                except (ValueError, OSError) as error:
                    self.obstacles[path] = str(error)

    def _rewritten(self, path: str) -> Repair:
        fields, body = read_handwritten(self._working.read(path))
        was = self._earlier_version(path, fields)
        if was and "title" not in fields:
            raise ValueError("the memory lost its frontmatter; git has the last good version")
        memory = with_derived_id(
            complete(fields, body, PurePosixPath(path).stem, self._defaults(path, was))
        )
        changes: Changes = {path: None}
        action = f"is now {memory.path}" if memory.path != path else "was put in standard form"
        if was and was.id != memory.id:
            # `supersedes` is part of the id, and the history stays with the old memory.
            added = tuple(i for i in memory.supersedes if i not in was.supersedes)
            start = memory.valid_from if memory.valid_from > was.valid_from else system_clock()
            fresh = replace(memory, supersedes=added, valid_from=start)
            memory = as_successor(fresh, [was])
            changes[was.path] = render(closed(was, memory.valid_from))
            action = f"is superseded by {memory.id}"
        elif not was and memory.id in self._working.contents:
            memory = self._after_its_chain(memory)
            action = f"is now {memory.path}"
        if memory.path != path and memory.path in self._working.files:
            raise ValueError(f"{memory.path} is the same memory; merge the two, or change a title")
        changes |= self._closings(memory) | {memory.path: render(memory)}
        for target, data in changes.items():
            if data and check_file(target, data).outline is None:
                raise ValueError("it would still be invalid")
        if memory.id in self._working.contents.tombstones:
            raise ValueError("it was forgotten")
        return Repair(path, action, changes)

    def _earlier_version(self, path: str, fields: dict[str, Any]) -> Memory | None:
        """The committed memory that this file is an edit of. A copy of one is a new note."""
        for candidate in (id_in_path(path), fields.get("id")):
            home = self._head.contents.paths.get(candidate) if isinstance(candidate, str) else None
            if home and (home == path or home not in self._working.files):
                return self._head.memory(id_in_path(home))
        return None

    def _after_its_chain(self, memory: Memory) -> Memory:
        contents = self._working.contents
        heads = contents.heads(memory.id)
        if memory.source or any(map(contents.is_live, heads)):
            raise ValueError("a live memory has this title; merge the two, or change a title")
        olds = [self._working.memory(i) for i in heads if i in contents.memories]
        return as_successor(replace(memory, supersedes=tuple(heads)), olds)

    def _defaults(self, path: str, was: Memory | None) -> dict[str, Any]:
        if was:
            return {"type": was.type, "scope": was.scope, "valid_from": format_time(was.valid_from)}
        saved = in_utc(datetime.fromtimestamp((self._tree.root / path).stat().st_mtime, UTC))
        return {
            "type": "project",
            "scope": self._scopes_by_folder.get(PurePosixPath(path).parts[1], GLOBAL),
            "valid_from": format_time(min(saved, system_clock())),
            "origin": "owner",
        }

    @cached_property
    def _scopes_by_folder(self) -> dict[str, str]:
        scopes = {memory.scope for memory in self._head.contents.memories.values()}
        return {project_folder(scope): scope for scope in sorted(scopes)}

    def _closings(self, successor: Memory) -> Changes:
        valid = self._working.contents.memories
        olds = [self._working.memory(i) for i in successor.supersedes if i in valid]
        if any(old.valid_from > successor.valid_from for old in olds):
            raise ValueError("it starts before the memory that it supersedes")
        ends = [(old, closed(old, successor.valid_from)) for old in olds]
        return {old.path: render(end) for old, end in ends if end != old}

    def _open_predecessors(self) -> Iterator[Repair]:
        faults = all_faults(self._working.contents)
        for path in sorted({f.cause for f in faults if f.rule == "superseded" and f.cause}):
            with suppress(ValueError):
                changes = self._closings(self._working.memory(id_in_path(path)))
                changes[path] = self._working.read(path)
                yield Repair(path, "closed what it supersedes", changes)

    def _deletions(self) -> Iterator[Repair]:
        head, working = self._head.contents, self._working.contents
        gone = [i for i, path in head.paths.items() if path not in self._working.files]
        gone = [i for i in gone if i not in working and head.paths[i] not in self._claimed]
        strays = {fault.path for fault in working.file_faults} if gone else set()
        stray_text = b"".join(map(self._working.read, strays))
        accident = is_mass_deletion(len(gone), len(head.memories))
        for memory in (self._head.memory(i) for i in gone if i.encode() not in stray_text):
            if accident or head.is_retired(memory.id):
                yield Repair(
                    memory.path, "was put back", {memory.path: self._head.read(memory.path)}
                )
            else:
                retired = render(closed(memory, system_clock(), DELETED_BY_HAND))
                yield Repair(memory.path, "was retired, not deleted", {memory.path: retired})
