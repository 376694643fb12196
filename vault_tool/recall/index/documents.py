"""Says which documents the index should hold, and what each of them depends on."""

from collections.abc import Iterable, Mapping
from functools import cache, partial

from vault_tool.machine.keys import load_keys
from vault_tool.memory.cues import StatedCues
from vault_tool.memory.record import Memory
from vault_tool.recall.index.analysis import hash_key
from vault_tool.recall.index.preparing import MemoryFile, Surroundings, indexed_memory
from vault_tool.recall.index.writing import Documents
from vault_tool.recall.retirement import became_false
from vault_tool.store import cue_records
from vault_tool.store.grades import nudges
from vault_tool.store.retired_copies import last_kept
from vault_tool.store.snapshot import Snapshot


def documents_of(snapshot: Snapshot, ids: Iterable[str] | None = None) -> Documents:
    """Return the documents that the index should hold for these memories, or else for all."""
    contents = snapshot.contents
    names_of = cache(snapshot.policy.names_of)
    approvals = snapshot.approvals
    grade_factors = nudges(contents)
    keys = load_keys()
    documents = {}
    chosen = contents.paths if ids is None else contents.memories_among(ids)
    for memory_id in sorted(chosen, key=contents.paths.__getitem__):
        path = contents.paths[memory_id]
        is_retired = contents.is_retired(memory_id)
        is_approved = approvals.is_approved(memory_id)
        scopes = names_of(contents.memories[memory_id].scope)
        if is_approved and snapshot.is_team:  # a teammate's alias must not widen an approval
            scopes = [contents.memories[memory_id].scope]
        records, muted_in = [], []
        if contents.inherited and not is_retired:
            records = cue_records.cues_of(contents, memory_id, keys)
            for scope in cue_records.muted_in(contents, memory_id, keys, signed_only=is_approved):
                muted_in += names_of(scope)
        surroundings = Surroundings(
            blob_id=snapshot.oid(path),
            is_retired=is_retired,
            scopes=scopes,
            is_approved=is_approved,
            grade_factor=grade_factors.get(memory_id, 1),
            muted_in=muted_in,
            cue_records=records,
            privacy=contents.memories[memory_id].privacy,
            is_team=snapshot.is_team,
            author=snapshot.authors.get(path),
        )
        version = hash_key(repr((tuple(surroundings), _successor_blob_ids(snapshot, memory_id))))
        documents[version] = partial(_read_file, snapshot, memory_id, surroundings)
    return documents


def documents_of_memories(
    memories: Iterable[Memory], cue_records: Mapping[str, list[StatedCues]] | None = None
) -> Documents:
    """Return the documents for an index with no vault behind it.

    ``cue_records`` is keyed by memory id.
    """
    cue_records = cue_records or {}
    documents = {}
    for memory in memories:
        surroundings = Surroundings(
            blob_id=None,
            is_retired=False,
            scopes=[memory.scope],
            is_approved=memory.approved,
            grade_factor=1,
            muted_in=[],
            cue_records=cue_records.get(memory.id, []),
            privacy=memory.privacy,
        )
        documents[hash_key(memory.id)] = partial(
            indexed_memory, memory, surroundings, has_become_false=False
        )
    return documents


def _successor_blob_ids(snapshot: Snapshot, memory_id: str) -> list[str | None]:
    """Return the blob ids of a memory's latest successors, which are part of its version.

    Whether a superseded memory became false depends on what those successors say. For a retired
    copy, it depends on the memory that was kept.
    """
    contents = snapshot.contents
    if not contents.is_retired(memory_id):
        return []
    if contents.memories[memory_id].source:
        memory_id = last_kept(snapshot, memory_id)
    return [
        snapshot.oid(contents.paths.get(latest_id, ""))
        for latest_id in contents.latest_versions(memory_id)
    ]


def _read_file(snapshot: Snapshot, memory_id: str, surroundings: Surroundings) -> MemoryFile:
    has_become_false = False
    if surroundings.is_retired and snapshot.contents.memories[memory_id].source is not None:
        has_become_false = became_false(snapshot, snapshot.memory(memory_id))
    data = snapshot.read(snapshot.contents.paths[memory_id])
    return MemoryFile(data, surroundings, has_become_false)
