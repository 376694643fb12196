"""Merges two states of a vault. The result does not depend on which side is ours.

First each file is merged by itself. Then a few passes put right what only shows across files.
`docs/sync.md` lists the outcomes.
"""

from dataclasses import replace
from datetime import datetime

from vault_tool.memory.audience import is_stricter
from vault_tool.memory.layout import (
    PERMANENT_KINDS,
    Changes,
    conflict_copy,
    id_in_path,
    kind_of,
    tombstone,
)
from vault_tool.memory.markdown import render
from vault_tool.memory.merge import keep_beside, merge_file, same_text
from vault_tool.memory.record import Memory, closed
from vault_tool.memory.vault_rules import unclosed_predecessors
from vault_tool.store import cue_records
from vault_tool.store.deletions import end_deleted, is_mass_deletion
from vault_tool.store.retired_copies import reopen_last_copies
from vault_tool.store.snapshot import Snapshot
from vault_tool.sync.forks import Sides, changed_ids, settle_forks


def merge_vaults(
    base: Snapshot, ours: Snapshot, theirs: Snapshot, when: datetime, *, has_revert: bool = False
) -> Snapshot:
    """Return the three-way merge of two snapshots.

    ``when`` is the time of the later side's commit, and is used as the date of a deletion.
    ``has_revert`` says that deletions are deliberate, however many there are.
    """
    merged = _merge_files(base, ours, theirs)
    passes = _Passes(base, (ours, theirs), when, has_revert)
    for run_pass in (
        passes.apply_tombstones,
        passes.end_retitled_copies,
        passes.bring_back_deleted,
        passes.pass_on_privacy,
        passes.close_predecessors,
        passes.set_aside_edits_of_retired,
    ):
        merged = merged.with_changes(run_pass(merged))
    merged = merged.with_changes(reopen_last_copies(merged, set(changed_ids((ours, theirs)))))
    merged = merged.with_changes(settle_forks(merged, (ours, theirs)))
    # Drop the cues and mutes of forgotten memories. A release that does not know of cues leaves
    # them behind when it forgets a memory.
    return merged.with_changes(cue_records.without_orphans(merged.contents))


def _merge_files(base: Snapshot, ours: Snapshot, theirs: Snapshot) -> Snapshot:
    """Merge each file by itself. Where only one side changed a file, take that side's version."""
    take_theirs = []
    changes: Changes = {}
    for path in ours.paths_differing_from(theirs):
        old = base.files.get(path)
        mine, other = ours.files.get(path), theirs.files.get(path)
        # An edit beats a deletion, and some kinds of file are never deleted.
        is_permanent = kind_of(path) in PERMANENT_KINDS
        if mine is None:
            if other != old or is_permanent:
                take_theirs.append(path)
        elif other is None:
            if mine == old and not is_permanent:
                take_theirs.append(path)
        elif mine == old:
            take_theirs.append(path)
        elif other != old:
            changes |= merge_file(path, base.get(path), ours.read(path), theirs.read(path))
    return ours.with_paths_from(theirs, take_theirs).with_changes(changes)


class _Passes:
    """Each public method takes the merge so far, and returns the changes that it still needs."""

    def __init__(self, base: Snapshot, sides: Sides, when: datetime, has_revert: bool) -> None:
        self._has_revert = has_revert
        self._base = base
        self._sides = sides
        self._both_ways = (sides, (sides[1], sides[0]))
        self._when = when
        self._changed_ids = changed_ids(sides)

    def apply_tombstones(self, merged: Snapshot) -> Changes:
        """Remove the files of a memory that one side forgot, whatever the other side did to it."""
        changes: Changes = {}
        for unaware, aware in self._both_ways:
            forgotten = aware.contents.tombstones.keys() - unaware.contents.tombstones.keys()
            if not forgotten:
                continue
            for path in merged.files.keys() - aware.files.keys():
                kind = kind_of(path)
                if kind and kind not in PERMANENT_KINDS and id_in_path(path) in forgotten:
                    changes[path] = None
            for memory in unaware.memories(unaware.contents.memories_among(forgotten)):
                # The unaware side wrote this memory afresh, and the same title gave it the same id.
                # It is not the text that was forgotten, so it is kept as a conflict.
                if not memory.source and memory.path not in self._base.files:
                    changes |= conflict_copy(memory)
        return changes

    def end_retitled_copies(self, merged: Snapshot) -> Changes:
        """Forget or retire a retitled copy of a memory that the other side forgot or invalidated.

        A new title for the same body must not bring the fact back.
        """
        changes: Changes = {}
        for side, other in self._both_ways:
            for old_id in side.contents.memories_among(self._changed_ids):
                if self._base.contents.is_retired(old_id) or not _was_ended(other, old_id):
                    continue
                for copy in _retitled_copies(old_id, side, other, merged):
                    if old_id in other.contents.tombstones:
                        changes[copy.path] = None
                        changes |= tombstone(copy, self._when)
                    elif not merged.contents.is_retired(copy.id):
                        reason = other.memory(old_id).reason
                        changes[copy.path] = render(closed(copy, copy.valid_from, reason))
        return changes

    def bring_back_deleted(self, merged: Snapshot) -> Changes:
        """Restore each memory whose file was deleted in a commit that bypassed the git hooks.

        It comes back retired, unless so many were deleted that it looks like an accident.
        """
        changes: Changes = {}
        for side in self._sides:
            deleted = []
            for memory_id in side.contents.memories_among(self._changed_ids):
                path = side.contents.paths[memory_id]
                if path not in merged.files and memory_id not in merged.contents:
                    deleted.append(memory_id)
            is_accident = is_mass_deletion(len(deleted), len(side.contents.memories))
            for memory in side.memories(deleted):
                if (is_accident and not self._has_revert) or side.contents.is_retired(memory.id):
                    changes[memory.path] = render(memory)
                else:
                    changes |= end_deleted(memory, side, merged, self._when)
        return changes

    def pass_on_privacy(self, merged: Snapshot) -> Changes:
        """Give a new successor the stricter privacy that the other side gave to its predecessor."""
        changes: Changes = {}
        contents = merged.contents
        for old_id in contents.memories_among(self._changed_ids):
            level = contents.memories[old_id].privacy
            for side in self._sides:
                as_it_was_there = side.contents.memories.get(old_id)
                if as_it_was_there is None or as_it_was_there.privacy == level:
                    continue
                for new_id in contents.memories_among(side.contents.later_versions(old_id)):
                    new = merged.memory(new_id)
                    if new_id not in self._base.contents and is_stricter(level, new.privacy):
                        changes[new.path] = render(replace(new, privacy=level))
        return changes

    def close_predecessors(self, merged: Snapshot) -> Changes:
        """End each superseded memory at the time when its earliest successor starts."""
        changes: Changes = {}
        contents = merged.contents
        for path in {fault.path for fault in unclosed_predecessors(contents)}:
            old = merged.memory(id_in_path(path))
            successors = merged.memories(contents.memories_among(contents.successors[old.id]))
            end = min(successor.valid_from for successor in successors)
            old = replace(old, valid_from=min(old.valid_from, end))
            changes[path] = render(closed(old, end))
        return changes

    def set_aside_edits_of_retired(self, merged: Snapshot) -> Changes:
        """Turn an edit of a memory that the other side retired into a conflict.

        Otherwise the correction would land in a retired memory, where nobody would see it.
        """
        changes: Changes = {}
        for memory_id in merged.contents.memories_among(self._changed_ids):
            if not merged.contents.is_retired(memory_id):
                continue
            for editing, retiring in self._both_ways:
                if editing.contents.is_retired(memory_id):
                    continue
                edit = editing.memory(memory_id)
                if _has_this_text(self._base, edit) or _has_this_text(retiring, edit):
                    continue
                kept = merged.memory(memory_id)
                if memory_id in retiring.contents.memories:
                    as_retired = retiring.memory(memory_id)
                    kept = replace(kept, description=as_retired.description, body=as_retired.body)
                changes[kept.path] = render(kept)
                changes |= keep_beside(kept, edit)
        return changes


def _was_ended(side: Snapshot, memory_id: str) -> bool:
    """Whether the memory was forgotten or invalidated on this side, as opposed to superseded."""
    outline = side.contents.memories.get(memory_id)
    return memory_id in side.contents.tombstones or bool(outline and outline.has_reason)


def _retitled_copies(
    old_id: str, side: Snapshot, other: Snapshot, merged: Snapshot
) -> list[Memory]:
    """Return the successors that only ``side`` has, and that kept the old body."""
    body = side.memory(old_id).body
    if not body:
        return []
    successors = merged.contents.memories_among(side.contents.later_versions(old_id))
    return [
        new
        for new in merged.memories(successors)
        if new.id not in other.contents and new.body == body
    ]


def _has_this_text(snapshot: Snapshot, memory: Memory) -> bool:
    if memory.id not in snapshot.contents.memories:
        return False
    return same_text(snapshot.memory(memory.id), memory)
