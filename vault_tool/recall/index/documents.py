"""What the index holds for each memory."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial

from vault_tool.machine.keys import load_keys
from vault_tool.memory.cues import EVERYWHERE, OWNER, Cues, StatedCues
from vault_tool.memory.lanes import LANE_OF, RULE_TYPES
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.cues import guess
from vault_tool.recall.cues.authority import in_force
from vault_tool.recall.index import storage
from vault_tool.recall.index.listings import listing_terms
from vault_tool.recall.index.storage import Document
from vault_tool.recall.index.weights import head_of, languages_of, weights_of
from vault_tool.recall.retirement import became_false
from vault_tool.store import cue_records
from vault_tool.store.grades import nudges
from vault_tool.store.snapshot import Snapshot

Documents = dict[bytes, Callable[[], Document]]
"""By a version that changes whenever the document would. A document is made only on demand."""


def documents_of(snapshot: Snapshot) -> Documents:
    contents = snapshot.contents
    names_of = cache(snapshot.policy.names_of)
    approvals, graded, keys = snapshot.approvals, nudges(contents), load_keys()
    documents: Documents = {}
    for memory_id, path in contents.paths.items():
        # What the hook needs to know and cannot read from the memory's own file.
        context = {
            "digest": snapshot.oid(path),
            "retired": contents.is_retired(memory_id),
            "scopes": names_of(contents.memories[memory_id].scope),
            "approved": approvals.is_approved(memory_id),
            "nudge": graded.get(memory_id, 1),
            "muted": [],
        }
        records = []
        if contents.inherited and not context["retired"]:
            records = cue_records.cues_of(contents, memory_id, keys)
            is_approved = approvals.is_approved(memory_id)
            muted = cue_records.muted_in(contents, memory_id, keys, signed_only=is_approved)
            context["muted"] = [name for scope in muted for name in names_of(scope)]
        heads = contents.heads(memory_id) if memory_id in contents.successors else []
        successors = [snapshot.oid(contents.paths.get(head, "")) for head in heads]
        version = _key(repr((context, records, successors)))
        documents[version] = partial(_read, snapshot, memory_id, context, records)
    return documents


def documents_of_memories(
    memories: Iterable[Memory], cues: Mapping[str, list[StatedCues]] | None = None
) -> Documents:
    """For an index with no vault behind it. ``cues`` has records by id."""
    documents: Documents = {}
    for memory in memories:
        context = {
            "digest": "",
            "retired": False,
            "scopes": [memory.scope],
            "nudge": 1,
            "muted": [],
        }
        records = (cues or {}).get(memory.id, [])
        documents[_key(memory.id)] = partial(_document, memory, context, records)
    return documents


def binds_everywhere(memory: Memory, records: list[StatedCues]) -> bool:
    """Whether the owner's approval, if it has one, counts in every project."""
    said = [one["applies"] for one in records if one.get("is_signed") and "applies" in one]
    return memory.scope == GLOBAL or said[:1] == [EVERYWHERE]


def _read(
    snapshot: Snapshot, memory_id: str, context: storage.Stored, records: list[StatedCues]
) -> Document:
    memory = snapshot.memory(memory_id)
    is_false = bool(context["retired"] and memory.source) and became_false(snapshot, memory)
    return _document(memory, context | {"became_false": is_false}, records)


def _document(memory: Memory, context: storage.Stored, records: list[StatedCues]) -> Document:
    cues = in_force(memory, records)
    stored = memory.to_json() | context
    stored |= {
        "cues": cues.to_json(),
        "is_rule": guess.is_rule(memory),
        "insists": guess.insists(memory) or memory.type == "user",
        "standing": _is_standing(memory, cues),
        "binds_everywhere": binds_everywhere(memory, records),
    }
    field = LANE_OF[stored["type"]] + (storage.RETIRED if stored["retired"] else "")
    weights = weights_of(stored)
    usual = {storage.EVERY: sum(weights.values()) / len(weights) if weights else 1.0}
    terms = weights | usual | languages_of(weights) | listing_terms(stored)
    text_key = _key("\0".join([head_of(stored), stored["body"], *cues.prompts]))
    return Document(field, terms, stored, text_key)


def _is_standing(memory: Memory, cues: Cues) -> bool:
    """A rule for the whole conversation, as opposed to one that waits for a command or a file."""
    if guess.always_applies(memory):
        return True
    if guess.declared_paths(memory):
        return False
    timing = [cues.authors[key] for key in ("commands", "paths") if getattr(cues, key)]
    if memory.approved and memory.type in RULE_TYPES:
        return OWNER not in timing
    if guess.insists(memory) and not cues.paths:
        return OWNER not in timing
    return memory.type in RULE_TYPES and not timing


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=storage.KEY_BYTES).digest()
