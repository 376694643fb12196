"""Merging two states of a vault. The result does not depend on which side is ours."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from vault_tool.memory.audience import strictest
from vault_tool.memory.contents import Contents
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
from vault_tool.memory.vault_rules import all_faults
from vault_tool.store import cue_records
from vault_tool.store.autofix import DELETED_BY_HAND, is_mass_deletion
from vault_tool.store.snapshot import Snapshot


def converge(base: Snapshot, ours: Snapshot, theirs: Snapshot, when: datetime) -> Snapshot:
    """``when`` is the time of the later side's commit; it dates a deletion."""
    merge = _Merge(base, (ours, theirs), when)
    merged = merge.files()
    for step in (
        merge.forgotten,
        merge.retitled_after_the_end,
        merge.deleted,
        merge.inherited_privacy,
        merge.open_predecessors,
        merge.edits_of_retired,
        merge.forks,
    ):
        merged = merged.with_changes(step(merged))
    # Also for a memory that was forgotten by a release that does not know of cues.
    return merged.with_changes(cue_records.orphans(merged.contents))


def settle_forks(base: Snapshot, ours: Snapshot, theirs: Snapshot, merged: Snapshot) -> Snapshot:
    """For two sides that a plain `git pull` has merged already: git cannot see a fork."""
    return merged.with_changes(_Merge(base, (ours, theirs), datetime.min).forks(merged))  # noqa: DTZ901


class _Merge:
    def __init__(self, base: Snapshot, sides: tuple[Snapshot, Snapshot], when: datetime) -> None:
        self.base, self.sides, self.when = base, sides, when
        self.changed = sides[0].differing(sides[1])
        self.changed_ids = sorted({id_in_path(p) for p in self.changed if kind_of(p) == "memory"})

    def files(self) -> Snapshot:
        ours, theirs = self.sides
        take: list[str] = []
        changes: Changes = {}
        for path in self.changed:
            old, mine, other = (side.files.get(path) for side in (self.base, ours, theirs))
            if mine is None or other is None:
                # An edit beats a deletion, and some files are never deleted.
                stays = (mine or other) != old or kind_of(path) in PERMANENT_KINDS
                if stays == (mine is None):
                    take.append(path)
            elif mine == old:
                take.append(path)
            elif other != old:
                changes |= merge_file(path, self.base.get(path), ours.read(path), theirs.read(path))
        return ours.taking(theirs, take).with_changes(changes)

    def forgotten(self, merged: Snapshot) -> Changes:
        """A tombstone beats whatever a side that had not seen it did to that memory."""
        changes: Changes = {}
        for unaware, aware in (self.sides, self.sides[::-1]):
            ids = aware.contents.tombstones.keys() - unaware.contents.tombstones.keys()
            for path in merged.files if ids else ():
                is_about = id_in_path(path) in ids and kind_of(path) not in (None, *PERMANENT_KINDS)
                if is_about and path not in aware.files:
                    changes[path] = None
            for memory in map(unaware.memory, ids & unaware.contents.memories.keys()):
                # Written here under the same title, so it is not the text that was forgotten.
                if not memory.source and memory.path not in self.base.files:
                    changes |= conflict_copy(memory)
        return changes

    def retitled_after_the_end(self, merged: Snapshot) -> Changes:
        """A retitle is an edit: it does not bring back what the other side ended."""
        changes: Changes = {}
        for side, other in (self.sides, self.sides[::-1]):
            for old_id in self.changed_ids:
                is_known = old_id in side.contents.memories and not self.base.contents.is_retired(
                    old_id
                )
                is_forgotten = old_id in other.contents.tombstones
                ended = other.contents.memories.get(old_id)
                if not is_known or not (is_forgotten or (ended and ended.has_reason)):
                    continue
                body = side.memory(old_id).body
                for new_id in side.contents.later_versions(old_id):
                    if new_id in other.contents or new_id not in merged.contents.memories:
                        continue
                    new = merged.memory(new_id)
                    if body and new.body == body and is_forgotten:
                        changes |= {new.path: None, **tombstone(new, self.when)}
                    elif body and new.body == body and not merged.contents.is_retired(new_id):
                        reason = other.memory(old_id).reason
                        changes[new.path] = render(closed(new, new.valid_from, reason))
        return changes

    def deleted(self, merged: Snapshot) -> Changes:
        """A memory that was deleted past the hooks comes back, retired."""
        changes: Changes = {}
        for side in self.sides:
            paths = side.contents.paths
            gone = [i for i in self.changed_ids if i in paths and paths[i] not in merged.files]
            gone = [i for i in gone if i not in merged.contents]
            accident = is_mass_deletion(len(gone), len(paths))
            for memory in map(side.memory, gone):
                if not accident and not side.contents.is_retired(memory.id):
                    memory = closed(memory, self.when, DELETED_BY_HAND)
                changes[memory.path] = render(memory)
        return changes

    def inherited_privacy(self, merged: Snapshot) -> Changes:
        """One side made a memory stricter while the other gave it a successor or a copy."""
        changes: Changes = {}
        contents = merged.contents
        for old_id in self.changed_ids:
            sides = [side for side in self.sides if old_id in side.contents.memories]
            if old_id not in contents.successors or old_id not in contents.memories:
                continue
            level = merged.memory(old_id).privacy
            for side in (side for side in sides if side.memory(old_id).privacy != level):
                for new_id in side.contents.later_versions(old_id):
                    if new_id in contents.memories and new_id not in self.base.contents:
                        new = merged.memory(new_id)
                        if strictest(level, new.privacy) != new.privacy:
                            changes[new.path] = render(replace(new, privacy=level))
        return changes

    def open_predecessors(self, merged: Snapshot) -> Changes:
        changes: Changes = {}
        contents = merged.contents
        for path in {f.path for f in all_faults(contents) if f.rule == "superseded" and f.cause}:
            old = merged.memory(id_in_path(path))
            successors = (i for i in contents.successors[old.id] if i in contents.memories)
            start = min(merged.memory(i).valid_from for i in successors)
            changes[path] = render(
                closed(replace(old, valid_from=min(old.valid_from, start)), start)
            )
        return changes

    def edits_of_retired(self, merged: Snapshot) -> Changes:
        """A correction that would land, unseen, in a memory that the other side retired."""
        changes: Changes = {}
        for memory_id in self.changed_ids:
            if memory_id not in merged.contents.memories or not merged.contents.is_retired(
                memory_id
            ):
                continue
            for side, other in (self.sides, self.sides[::-1]):
                if not side.contents.is_retired(memory_id):
                    edit = side.memory(memory_id)
                    if not any(_holds_text(known, edit) for known in (self.base, other)):
                        kept = merged.memory(memory_id)
                        ended = (
                            other.memory(memory_id)
                            if memory_id in other.contents.memories
                            else kept
                        )
                        kept = replace(kept, description=ended.description, body=ended.body)
                        changes |= {kept.path: render(kept), **keep_beside(kept, edit)}
        return changes

    def forks(self, merged: Snapshot) -> Changes:
        """Of two live versions of one fact, the later stays; then the id that sorts last."""
        contents = merged.contents
        rivals = defaultdict(set)
        for one, two in self._rival_pairs(contents):
            rivals[one].add(two)
            rivals[two].add(one)
        kept: dict[str, Memory] = {}
        losers = []
        for memory in sorted(map(merged.memory, rivals), key=lambda m: (m.valid_from, m.id))[::-1]:
            if winner := next((i for i in kept if i in rivals[memory.id]), None):
                losers.append((memory, winner))
                privacy = strictest(kept[winner].privacy, memory.privacy)
                kept[winner] = replace(kept[winner], privacy=privacy)
            else:
                kept[memory.id] = memory
        changes: Changes = {m.path: render(m) for m in kept.values() if m != merged.memory(m.id)}
        for loser, winner in losers:
            reason = f"Another machine wrote {winner} for the same fact."
            changes[loser.path] = render(closed(loser, kept[winner].valid_from, reason))
            if not same_text(loser, kept[winner]):
                changes |= keep_beside(kept[winner], loser)
        return changes

    def _rival_pairs(self, contents: Contents) -> Iterator[tuple[str, str]]:
        def competes(memory_id: str) -> bool:
            return (
                not contents.is_retired(memory_id)
                and contents.memories[memory_id].type != "reflection"
            )

        namesakes = defaultdict(list)
        for memory in contents.memories.values():
            if not memory.source:
                namesakes[memory.scope, memory.title_key].append(memory.id)
        for one in filter(competes, self.changed_ids):
            memory = contents.memories[one]
            if not memory.source:
                same = namesakes[memory.scope, memory.title_key]
                yield from ((one, two) for two in same if two != one and competes(two))
            for two in contents.family_heads(one) - {one}:
                if competes(two) and not self._written_apart(contents, one, two):
                    yield one, two

    def _written_apart(self, contents: Contents, one: str, two: str) -> bool:
        """Whether one machine already had both branches of the chain live, on purpose."""
        for side in self.sides:
            first, second = (
                {i for i in contents.with_predecessors(head) if not side.contents.is_retired(i)}
                for head in (one, two)
            )
            kin = {head for i in first for head in side.contents.family_heads(i)}
            if first.isdisjoint(second) and not kin.isdisjoint(second):
                return True
        return False


def _holds_text(snapshot: Snapshot, memory: Memory) -> bool:
    return memory.id in snapshot.contents.memories and same_text(snapshot.memory(memory.id), memory)
