"""Gives and withdraws approval. Both add a record, and no record is ever removed."""

from collections.abc import Mapping

from vault_tool.machine.keys import signing_key
from vault_tool.memory.blobs import blob_id
from vault_tool.memory.layout import record_file
from vault_tool.memory.markdown import render
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import approval_hash, signed
from vault_tool.memory.times import format_time
from vault_tool.store.transaction import Transaction


def trust(transaction: Transaction, shown: Mapping[str, str]) -> list[str]:
    """Approve each memory that is still as the owner saw it, and return their ids.

    ``shown`` maps each id to the `approval_hash` of the text that the owner was shown.
    """
    contents = transaction.contents
    signing_key()  # on a new machine, make the key before the approvals are read with it
    approved = []
    for memory_id in contents.live_among(shown):
        if contents.memories[memory_id].approval_hash != shown[memory_id]:
            continue
        approved.append(memory_id)
        if not transaction.view.approvals.is_approved(memory_id):
            path = contents.paths[memory_id]
            # Commit the file too, because the approved text may be an uncommitted edit.
            transaction.changes[path] = transaction.view.read(path)
            blob = transaction.view.oid(path) or ""
            _add_record(transaction, "trust", memory_id, shown[memory_id], blob)
    transaction.message = f"Approve {approved[0]}" if len(approved) == 1 else "Approve memories"
    return approved


def trust_new(transaction: Transaction, memory: Memory) -> None:
    """Approve a memory that this transaction adds, with a text that the owner has approved."""
    _add_record(transaction, "trust", memory.id, approval_hash(memory), blob_id(render(memory)))


def untrust(transaction: Transaction, memory_id: str) -> None:
    _add_record(transaction, "untrust", memory_id)
    transaction.message = f"Withdraw the approval of {memory_id}"


def _add_record(
    transaction: Transaction, action: str, memory_id: str, digest: str = "", blob: str = ""
) -> None:
    fields = {
        "action": action,
        "id": memory_id,
        "digest": digest,
        "blob": blob,
        "sequence": transaction.view.approvals.next_sequence(memory_id),
        "time": format_time(transaction.now),
    }
    transaction.changes |= record_file("approvals", signed(signing_key(), fields))
