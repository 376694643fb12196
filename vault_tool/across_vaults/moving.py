"""Moves memories from one of the owner's vaults to another, with all that belongs to them.

The new vault is written first. So a move that is cut short leaves both with a copy, and running it
again finishes it.
"""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from typing import Any

from vault_tool.across_vaults.forgetting import forget, remove
from vault_tool.approval import trust
from vault_tool.errors import VaultError
from vault_tool.machine.files import read_json
from vault_tool.machine.keys import load_keys
from vault_tool.machine.state import LocalState
from vault_tool.machine.vaults import VaultEntry
from vault_tool.memory.audience import is_stricter
from vault_tool.memory.contents import Contents
from vault_tool.memory.layout import (
    READERS_KINDS,
    Changes,
    conflict_copy,
    id_in_path,
    kind_of,
    record_file,
)
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.merge import keep_beside, merge_memories
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.memory.signatures import approval_hash, is_signed, signed
from vault_tool.memory.tidy import sorted_union, without_repeats
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction
from vault_tool.sync.merge import merge_vaults
from vault_tool.sync.moved_edits import MOVED_OUT, waiting_edits
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces


@dataclass(frozen=True)
class Moved:
    to: str
    ids: dict[str, str]
    """Each memory's id in the new vault, by its old one. They differ if it was there before."""
    notices: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"moved": sorted(self.ids)} | vars(self)


def move(source: Workspace, target: Workspace, ids: Collection[str]) -> dict[str, str]:
    """Move these memories with all their versions, and return the new id of each by its old one."""
    before = source.snapshot()
    family = _with_all_versions(before.contents, ids)
    memories = before.memories(before.contents.memories_among(sorted(family)))
    for scope in {memory.scope for memory in memories}:
        target.router.require_open(target.entry, target.router.project_named(scope))

    with target.writing() as transaction:
        transaction.message = "Move memories here from another vault"
        copies = _copies_for(transaction.contents, memories)
        _take_in(transaction, before, family, copies)
    approved = [copy for copy in copies.values() if copy.approved]
    if approved:
        with target.writing() as transaction:
            trust.trust(transaction, {copy.id: approval_hash(copy) for copy in approved})

    with source.writing() as transaction:
        _require_unchanged(transaction, before, family)
        for memory in memories:
            if memory.id in transaction.view.approvals.standing:  # or it would be told as a lapse
                trust.untrust(transaction, memory.id)
        remove(source, transaction, list(copies))
        transaction.message = MOVED_OUT
    return {old_id: copy.id for old_id, copy in copies.items()}


def carry_edits_over(vaults: Workspaces) -> list[VaultEntry]:
    """Apply the changes that crossed with a move, and return the vaults that they went to."""
    changed = []
    for source in vaults.router.own:
        for file in waiting_edits(LocalState.of_vault(source.root)):
            others = [entry for entry in vaults.router.own if entry != source]
            for snapshot in vaults.snapshots_that_work(others):
                if file.stem in snapshot.contents.memories and file.exists():
                    changed.append(vaults.router.named(snapshot.vault))
                    _apply(vaults.open(changed[-1]), file.stem, read_json(file))
                    file.unlink(missing_ok=True)
    return without_repeats(changed)


def _apply(target: Workspace, memory_id: str, change: dict[str, str]) -> None:
    with target.writing() as transaction:
        if "before" not in change:
            return
        if "after" not in change:
            transaction.message = f"Forget {memory_id}"
            forget(target, transaction, [memory_id])
            return
        transaction.message = f"Take over a change to {memory_id}"
        before, after = parse(change["before"].encode()), parse(change["after"].encode())
        merged, is_clean = merge_memories(before, transaction.memory(memory_id), after)
        transaction.put(merged)
        if is_stricter(after.privacy, before.privacy):
            transaction.tighten(transaction.contents.chain_of(memory_id), after.privacy)
        if not is_clean:
            transaction.changes |= keep_beside(merged, after)


def _with_all_versions(contents: Contents, ids: Collection[str]) -> set[str]:
    """Add every memory and tombstone that is joined to these by any path of supersessions.

    A mistaken supersession counts too, because a memory is not valid without what it names.
    """
    neighbours = defaultdict(set)
    for outline in (*contents.memories.values(), *contents.tombstones.values()):
        for old_id in outline.supersedes:
            neighbours[old_id].add(outline.id)
            neighbours[outline.id].add(old_id)
    family, todo = set(ids), list(ids)
    while todo:
        new = neighbours[todo.pop()] - family
        family |= new
        todo += new
    return family


def _copies_for(target: Contents, memories: list[Memory]) -> dict[str, Memory]:
    """Return each memory as the new vault can take it, by its old id.

    A memory that once left that vault has a tombstone there. It comes back as that one's successor.
    """
    by_id = {memory.id: memory for memory in memories}
    graph = {memory.id: memory.supersedes for memory in memories}
    copies: dict[str, Memory] = {}
    for memory_id in TopologicalSorter(graph).static_order():
        if memory_id not in by_id:
            continue
        memory = by_id[memory_id]
        earlier = []
        for old_id in memory.supersedes:
            if old_id in copies:
                earlier.append(copies[old_id].id)
            else:  # it was forgotten, and the new vault may have purged it
                earlier.append(target.tombstone_of(old_id) or old_id)
        copy = with_derived_id(replace(memory, supersedes=sorted_union(earlier)))
        tombstone_id = target.tombstone_of(copy.id)
        while tombstone_id:
            supersedes = sorted_union(copy.supersedes, [tombstone_id])
            copy = replace(copy, supersedes=supersedes, source=None, source_digests=())
            copy = with_derived_id(copy)
            tombstone_id = target.tombstone_of(copy.id)
        copies[memory_id] = copy
    return copies


def _take_in(
    transaction: Transaction, source: Snapshot, family: set[str], copies: dict[str, Memory]
) -> None:
    """Merge the copies in as a second machine's would be, so that a differing text is kept."""
    files: Changes = {copy.path: render(copy) for copy in copies.values()}
    for path in source.files:
        memory_id = id_in_path(path)
        if memory_id in copies:
            files |= _record_for(copies[memory_id], path, source.read(path))
        elif memory_id in family and kind_of(path) == "tombstone":
            is_known_there = memory_id in transaction.contents
            if not is_known_there and not transaction.contents.tombstone_of(memory_id):
                files[path] = source.read(path)

    ours = transaction.view
    _allow_the_same_secrets(transaction, source, files)
    policy = {POLICY_FILE: transaction.changes.get(POLICY_FILE) or ours.get(POLICY_FILE)}
    empty = transaction.tree.empty_snapshot
    theirs = empty.with_changes(files | policy)
    merged = merge_vaults(empty, ours.with_changes(policy), theirs, transaction.now)
    transaction.changes |= {path: merged.get(path) for path in merged.paths_differing_from(ours)}


def _record_for(copy: Memory, path: str, data: bytes) -> dict[str, bytes]:
    """Return a memory's conflict copy, or any record but an approval, for its new id."""
    kind = kind_of(path)
    if kind == "conflict":
        other = replace(parse(data), id=copy.id, source=copy.source, supersedes=copy.supersedes)
        return conflict_copy(other)
    if kind not in READERS_KINDS or kind == "approval":
        return {}
    record = json.loads(data)
    own_keys = [key for key in load_keys() if is_signed(key, record)]
    record["id"] = copy.id
    if own_keys:
        record = signed(own_keys[0], record)
    return record_file(path.partition("/")[0], record)


def _allow_the_same_secrets(transaction: Transaction, source: Snapshot, files: Changes) -> None:
    """Take along the owner's word that something in these files only looks like a secret."""
    needed = set()
    for path, data in files.items():
        for fault in transaction.view.check_new(path, data or b"").faults:
            if fault.fingerprint in source.policy.allowed_secrets:
                needed.add(fault.fingerprint)
    transaction.allow_secrets(needed)


def _require_unchanged(transaction: Transaction, before: Snapshot, family: set[str]) -> None:
    changed = map(id_in_path, transaction.view.paths_differing_from(before))
    if not family.isdisjoint(changed):
        message = "a memory changed while it was being moved, so both vaults have it now"
        raise VaultError("conflict", message, "run it again")
