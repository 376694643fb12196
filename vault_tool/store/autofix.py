"""Repairs the hand edits that have only one right repair, for `check --fix` and for sync."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from vault_tool.machine.files import write_file
from vault_tool.memory.file_rules import check_file
from vault_tool.memory.layout import Changes, id_in_path, kind_of
from vault_tool.memory.merge import merge_file
from vault_tool.memory.vault_rules import unclosed_predecessors
from vault_tool.store.as_meant import in_standard_form
from vault_tool.store.deletions import end_deleted, is_mass_deletion
from vault_tool.store.file_rewriter import FileRewriter, Repair
from vault_tool.store.preconditions import require_known_format
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import exclusive
from vault_tool.store.worktree import WorkTree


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


class Autofixer:
    """Plans the repairs, and writes nothing."""

    def __init__(self, tree: WorkTree, committed: Snapshot, working: Snapshot) -> None:
        self._tree = tree
        self._committed = committed
        self._working = working
        self._rewriter = FileRewriter(tree, committed, working)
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
                    yield self._rewriter.as_memory(path)
                except (ValueError, OSError) as error:
                    self.obstacles[path] = str(error)

    @cached_property
    def _in_standard_form(self) -> Changes:
        return in_standard_form(self._working)

    def _repair_unclosed_predecessors(self) -> Iterator[Repair]:
        successors = {fault.cause for fault in unclosed_predecessors(self._working.contents)}
        for path in sorted(successors):
            with suppress(ValueError):
                changes = self._rewriter.close_predecessors(self._working.memory(id_in_path(path)))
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
                action = (
                    f"was put back as it was committed, since {moved_out[memory.id]} is outside "
                    "memories/. Any edit in that file stays there"
                )
                yield Repair(memory.path, action, as_it_was)
            elif is_accident or committed.is_retired(memory.id):
                yield Repair(memory.path, "was put back", as_it_was)
            else:
                files = end_deleted(memory, self._committed, self._working, self._tree.clock())
                action = "was retired, not deleted"
                if len(files) > 1:
                    action += ", and the text that it replaced is live again"
                yield Repair(memory.path, action, dict(files))
