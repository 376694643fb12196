"""Giving and withdrawing approval. Receipts are only ever added."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import unified_diff

from vault_tool.machine.clock import system_clock
from vault_tool.machine.keys import add_keys, signing_key
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.layout import record_file
from vault_tool.memory.markdown import parse
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import key_id, signed, text_to_approve
from vault_tool.memory.times import format_time
from vault_tool.store import cue_records
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction


def trust(change: Transaction, shown: Mapping[str, str]) -> list[str]:
    """Approve each memory that still has the digest that was ``shown``. Returns their ids."""
    contents, approved = change.contents, []
    signing_key()
    for memory_id, digest in shown.items():
        if contents.is_live(memory_id) and contents.memories[memory_id].approval_hash == digest:
            approved.append(memory_id)
            if not change.view.approvals.is_approved(memory_id):
                path = contents.paths[memory_id]
                change.changes[path] = change.view.read(path)  # it may be an uncommitted edit
                _receipt(change, "trust", memory_id, digest, change.view.oid(path) or "")
    change.message = f"Approve {approved[0] if len(approved) == 1 else 'memories'}"
    return approved


def untrust(change: Transaction, ids: Iterable[str]) -> None:
    for memory_id in ids:
        _receipt(change, "untrust", memory_id, "", "")
        change.message = f"Withdraw the approval of {memory_id}"


def join(change: Transaction, keys: list[bytes]) -> None:
    """Take on another machine's keys, and sign with them what only this machine can verify."""
    theirs = {key_id(key) for key in keys}
    for receipt in change.view.approvals.valid:
        if receipt["key"] not in theirs:
            change.changes |= record_file("approvals", signed(keys[0], receipt))
    change.changes |= cue_records.signed_again(change.contents, keys)
    change.message = "Pair with another machine"
    add_keys(keys)


def backlog(snapshot: Snapshot, scope: str | None = None) -> list[Memory]:
    """Live curated memories without approval: those that had it first, then by project."""
    contents, approvals = snapshot.contents, snapshot.approvals
    scopes = snapshot.policy.names_of(scope) if scope else None
    waiting = [
        outline
        for outline in contents.memories.values()
        if LANE_OF[outline.type] == CURATED and (not scopes or outline.scope in scopes)
        if contents.is_live(outline.id) and not approvals.is_approved(outline.id)
    ]
    waiting.sort(
        key=lambda m: (approvals.standing.keys().isdisjoint([m.id, *m.supersedes]), m.scope, m.id)
    )
    return [snapshot.memory(outline.id) for outline in waiting]


def since_approval(snapshot: Snapshot, memory: Memory) -> str:
    """A diff from the text that was last approved, under this id or one that it supersedes."""
    for memory_id in snapshot.contents.with_predecessors(memory.id):
        if receipts := snapshot.approvals.standing.get(memory_id):
            with suppress(ValueError):  # a shallow clone may not have it
                versions = parse(snapshot.git.blob(receipts[-1]["blob"])), memory
                old, new = (text_to_approve(version).split("\n") for version in versions)
                return "\n".join(unified_diff(old, new, "approved", "now", lineterm=""))
    return ""


def _receipt(change: Transaction, action: str, memory_id: str, digest: str, blob: str) -> None:
    fields = {
        "action": action,
        "id": memory_id,
        "digest": digest,
        "blob": blob,
        "sequence": change.view.approvals.next_sequence(memory_id),
        "time": format_time(system_clock()),
    }
    change.changes |= record_file("approvals", signed(signing_key(), fields))
