"""What the index holds for each memory."""

import hashlib
from collections.abc import Callable
from functools import cache, partial

from vault_tool.memory.kinds import LANE_OF
from vault_tool.recall import index
from vault_tool.recall.index import Document
from vault_tool.recall.weights import weights_of
from vault_tool.store.snapshot import Snapshot


def documents_of(snapshot: Snapshot) -> dict[bytes, Callable[[], Document]]:
    """By a version that changes whenever the document would. A document is made only on demand."""
    ledger = snapshot.ledger
    names_of = cache(snapshot.policy.names_of)
    documents: dict[bytes, Callable[[], Document]] = {}
    for memory_id, path in ledger.paths.items():
        # What the hook needs to know and cannot read from the memory's own file.
        context = {
            "digest": snapshot.oid(path),
            "retired": ledger.is_retired(memory_id),
            "scopes": names_of(ledger.memories[memory_id].scope),
        }
        version = hashlib.blake2b(repr(context).encode(), digest_size=index.VERSION_BYTES).digest()
        documents[version] = partial(_document, snapshot, memory_id, context)
    return documents


def _document(snapshot: Snapshot, memory_id: str, context: index.Stored) -> Document:
    stored = snapshot.memory(memory_id).to_json() | context
    field = LANE_OF[stored["type"]] + (index.RETIRED if stored["retired"] else "")
    return Document(field, weights_of(stored), stored)
