"""What the index holds for each memory."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache, partial

from vault_tool.memory.kinds import LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.recall import index
from vault_tool.recall.index import Document
from vault_tool.recall.weights import head_of, weights_of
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
        documents[_key(repr(context))] = partial(_read, snapshot, memory_id, context)
    return documents


def documents_of_memories(memories: Iterable[Memory]) -> dict[bytes, Callable[[], Document]]:
    """For an index with no vault behind it."""
    context = {"digest": "", "retired": False, "scopes": []}
    return {_key(m.id): partial(_document, m, context) for m in memories}


def _read(snapshot: Snapshot, memory_id: str, context: index.Stored) -> Document:
    return _document(snapshot.memory(memory_id), context)


def _document(memory: Memory, context: index.Stored) -> Document:
    stored = memory.to_json() | context
    field = LANE_OF[stored["type"]] + (index.RETIRED if stored["retired"] else "")
    return Document(field, weights_of(stored), stored, _key(f"{head_of(stored)}\0{stored['body']}"))


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=index.KEY_BYTES).digest()
