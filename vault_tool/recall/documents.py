"""What the index holds for each memory."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache, partial

from vault_tool.memory.kinds import LANE_OF
from vault_tool.memory.ledger import Ledger
from vault_tool.memory.record import Memory
from vault_tool.recall import index
from vault_tool.recall.index import Document
from vault_tool.recall.shelves import shelves_of
from vault_tool.recall.weights import head_of, weights_of
from vault_tool.store.grades import nudges
from vault_tool.store.snapshot import Snapshot


def documents_of(snapshot: Snapshot) -> dict[bytes, Callable[[], Document]]:
    """By a version that changes whenever the document would. A document is made only on demand."""
    ledger = snapshot.ledger
    names_of = cache(snapshot.policy.names_of)
    approvals, graded = snapshot.approvals, nudges(ledger)
    documents: dict[bytes, Callable[[], Document]] = {}
    for memory_id, path in ledger.paths.items():
        # What the hook needs to know and cannot read from the memory's own file.
        context = {
            "digest": snapshot.oid(path),
            "retired": ledger.is_retired(memory_id),
            "scopes": names_of(ledger.memories[memory_id].scope),
            "approved": approvals.is_approved(memory_id),
            "nudge": graded.get(memory_id, 1),
            "twin": memory_id in ledger.successors and _has_live_twin(ledger, memory_id),
        }
        documents[_key(repr(context))] = partial(_read, snapshot, memory_id, context)
    return documents


def documents_of_memories(memories: Iterable[Memory]) -> dict[bytes, Callable[[], Document]]:
    """For an index with no vault behind it."""
    context = {"digest": "", "retired": False, "scopes": [], "nudge": 1}
    return {_key(m.id): partial(_document, m, context) for m in memories}


def _has_live_twin(ledger: Ledger, memory_id: str) -> bool:
    """Whether its source lives on in a successor, as it does after `project merge`."""
    source = ledger.memories[memory_id].source
    heads = filter(ledger.is_live, ledger.heads(memory_id)) if source else ()
    return any(ledger.memories[head].source == source for head in heads)


def _read(snapshot: Snapshot, memory_id: str, context: index.Stored) -> Document:
    return _document(snapshot.memory(memory_id), context)


def _document(memory: Memory, context: index.Stored) -> Document:
    stored = memory.to_json() | context
    field = LANE_OF[stored["type"]] + (index.RETIRED if stored["retired"] else "")
    weights = weights_of(stored)
    usual = {index.EVERY: sum(weights.values()) / len(weights) if weights else 1.0}
    text_key = _key(f"{head_of(stored)}\0{stored['body']}")
    return Document(field, weights | usual | shelves_of(stored), stored, text_key)


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=index.KEY_BYTES).digest()
