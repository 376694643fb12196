"""Plans the commit that takes a write back: its memories, its approvals and its other files."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from vault_tool.approval import trust
from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.memory.cues import OWNER
from vault_tool.memory.layout import INHERITED_KINDS, id_in_path, kind_of
from vault_tool.memory.merge import merge_file, same_text
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.memory.signatures import approval_hash
from vault_tool.memory.times import format_time
from vault_tool.store import cue_records
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction
from vault_tool.undo.memories import MemoryReversal, changed_since
from vault_tool.undo.writes import UNDOES, Write


@dataclass(frozen=True)
class Undone:
    """The write that was taken back, and what that did."""

    commit: str
    subject: str
    time: datetime
    vault: str
    retired: list[str]
    restored: list[str]
    """The ids that have become live. A text that was superseded or forgotten has a new one."""
    changed: list[str]
    files: list[str]
    """The paths of the other files that changed, such as cues and approvals."""
    dry_run: bool = False
    less_private: list[str] = field(default_factory=list)
    """The ids among the changed ones whose privacy is lowered."""
    uncommitted: list[str] = field(default_factory=list)
    """The paths of the hand edits that are not committed yet, and so were passed over."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"time": format_time(self.time)}


def take_back(transaction: Transaction, write: Write) -> Undone:
    """Put the reverse of a write into a transaction. Later work in the way raises VaultError."""
    before, after = map(transaction.tree.snapshot_at, (write.parents[0], write.commit))
    memories = MemoryReversal(transaction, before, after)
    memories.plan()
    paths = after.paths_differing_from(before)
    if len(paths) > 1 and _has_only_allowed_secrets(before, after):  # a retired file needs them too
        paths = [path for path in paths if path != POLICY_FILE]
    for path in paths:
        if kind_of(path) == "approval":
            _reverse_approval(transaction, id_in_path(path), before, after)
        elif kind_of(path) not in ("memory", "tombstone"):
            _reverse_file(transaction, path, before, after)
    transaction.changes |= cue_records.without_orphans(transaction.planned_contents())
    _keep_approvals(transaction, memories, before)

    lines = [f"Undo: {write.subject}", "", f"{UNDOES}{write.commit}"]
    lines += [f"Opens: {memory_id}" for memory_id in memories.opened]
    transaction.message = "\n".join(lines)
    tree = transaction.tree
    edited = tree.working_snapshot().paths_differing_from(tree.committed_snapshot())
    passed_over = [path for path in edited if path not in transaction.changes]
    undone = _outcome(transaction, write)
    return replace(undone, less_private=memories.opened, uncommitted=passed_over)


def is_for_the_owner_alone(transaction: Transaction, write: Write) -> bool:
    """Whether an agent must not undo a write: one that hid, approved, muted or forgot anything."""
    before, after = map(transaction.tree.snapshot_at, (write.parents[0], write.commit))
    if write.is_by_hand or transaction.view.is_team or approves_or_reveals(transaction, write):
        return True
    for path in after.paths_differing_from(before):
        memory_id = id_in_path(path)
        if kind_of(path) not in ("memory", "conflict", "cues", "grade"):
            return True
        if transaction.contents.tombstone_of(memory_id):
            return True
        states = [snapshot.contents for snapshot in (before, after, transaction.view)]
        outlines = [state.memories[memory_id] for state in states if memory_id in state.memories]
        if len({each.privacy for each in outlines}) > 1:
            return True
        records = [state.files[path].record for state in states if path in state.files]
        if any(record and record.get("by") == OWNER for record in records):
            return True
    return False


def approves_or_reveals(transaction: Transaction, write: Write) -> bool:
    """Whether undoing a write could give an approval back, or show a sensitive memory."""
    before, after = map(transaction.tree.snapshot_at, (write.parents[0], write.commit))
    for path in after.paths_differing_from(before):
        memory_id = id_in_path(path)
        if kind_of(path) == "approval" or memory_id in transaction.view.approvals.standing:
            return True
        for snapshot in (before, after, transaction.view):
            outline = snapshot.contents.memories.get(memory_id)
            if outline and not Audience.AGENT.may_see(outline):
                return True
    return False


def _has_only_allowed_secrets(before: Snapshot, after: Snapshot) -> bool:
    return before.policy._replace(allowed_secrets=after.policy.allowed_secrets) == after.policy


def _reverse_file(transaction: Transaction, path: str, before: Snapshot, after: Snapshot) -> None:
    old, new, current = before.get(path), after.get(path), transaction.view.get(path)
    is_of_a_forgotten = kind_of(path) and transaction.contents.tombstone_of(id_in_path(path))
    if current == old or (is_of_a_forgotten and kind_of(path) not in INHERITED_KINDS):
        return
    if current == new:
        transaction.changes[path] = old
        return
    if old is None or new is None or current is None:
        raise changed_since(path)
    merged = merge_file(path, new, current, old)
    if merged.keys() != {path}:  # it comes with a conflict copy
        raise changed_since(path)
    transaction.changes |= merged


def _reverse_approval(
    transaction: Transaction, memory_id: str, before: Snapshot, after: Snapshot
) -> None:
    """Approvals are never removed, so this adds the opposite record."""
    was, became = _approved_text(before, memory_id), _approved_text(after, memory_id)
    if was == became:
        return
    contents = transaction.contents
    texts = dict.fromkeys(contents.memories_among([memory_id]), was)
    # An earlier undo may have brought the text back in a successor, with its approval.
    for memory in after.memories(after.contents.memories_among([memory_id])):
        for later in transaction.view.memories(
            contents.live_among(contents.later_versions(memory_id))
        ):
            is_the_same = same_text(later, memory) and later.scope == memory.scope
            if is_the_same and approval_hash(memory) in (was, became):
                texts[later.id] = approval_hash(later)
    if became:
        for each_id in texts:
            trust.untrust(transaction, each_id)
    else:
        trust.trust(transaction, texts)


def _keep_approvals(transaction: Transaction, memories: MemoryReversal, before: Snapshot) -> None:
    """Approve the successors in which approved texts return."""
    for old_id, successor in memories.successors.items():
        records = transaction.view.approvals.standing.get(old_id, [])
        text = before.contents.memories[old_id].approval_hash
        if any(record["digest"] == text for record in records):
            trust.trust_new(transaction, successor)


def _approved_text(snapshot: Snapshot, memory_id: str) -> str:
    """Return the hash that the memory's last record approved, or nothing after a withdrawal.

    The snapshot's own verdict will not do, since it counts the withdrawals that came later.
    """
    records = [record for record in snapshot.approvals.valid if record["id"] == memory_id]
    if not records:
        return ""
    return str(max(records, key=lambda record: record["sequence"])["digest"])


def _outcome(transaction: Transaction, write: Write) -> Undone:
    now, planned = transaction.view, transaction.view.with_changes(transaction.changes)
    paths = planned.paths_differing_from(now)
    if not paths:
        message = f'there is nothing left to undo of "{write.subject}": later work has replaced it'
        raise VaultError("cannot_undo", message, "see what has happened: vault-tool history ID")
    undone = Undone(write.commit, write.subject, write.time, now.vault, [], [], [], [])
    for path in paths:
        memory_id = id_in_path(path)
        was_live, is_live = now.contents.is_live(memory_id), planned.contents.is_live(memory_id)
        if kind_of(path) != "memory":
            undone.files.append(path)
        elif is_live and not was_live:
            undone.restored.append(memory_id)
        elif was_live and not is_live:
            undone.retired.append(memory_id)
        else:
            undone.changed.append(memory_id)
    return undone
