"""Cues on their way into a vault and out of it. The hook never loads this; it reads the index."""

from collections.abc import Sequence

from vault_tool.machine.keys import load_keys
from vault_tool.memory.cues import Cues, Stated
from vault_tool.memory.record import Memory
from vault_tool.recall.cues.authority import in_force
from vault_tool.recall.cues.validation import Dropped, validated
from vault_tool.store import cue_records
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction


def cues_in_force(snapshot: Snapshot, memory_id: str) -> Cues:
    records = cue_records.cues_of(snapshot.ledger, memory_id, load_keys())
    return in_force(snapshot.memory(memory_id), records)


def give_cues(
    change: Transaction, memory: Memory, by: str, cues: Stated, languages: Sequence[str] = ()
) -> list[Dropped]:
    """Store what is fit to keep, and return what is not.

    ``languages`` are those that the summariser was asked to write prompts in.
    """
    kept, dropped = validated(cues)
    if not kept:
        return dropped
    if languages:
        kept["languages"] = list(languages)
    is_new = memory.id not in change.ledger  # its predecessors are only in the planned changes
    ledger = change.view.with_changes(change.changes).ledger if is_new else change.ledger
    changes = cue_records.with_cues(ledger, memory, by, kept)
    for path, data in changes.items():
        if data and (faults := change.view.verdict_on_new(path, data).faults):
            return [*dropped, Dropped("all of them", faults[0].message)]
    change.changes |= changes
    return dropped
