"""Makes the index's document for each memory."""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

from vault_tool.machine.keys import load_keys
from vault_tool.memory.cues import OWNER, Cues, StatedCues
from vault_tool.memory.lanes import RULE_TYPES
from vault_tool.memory.record import Memory, filled_fields
from vault_tool.recall.cues import guess
from vault_tool.recall.cues.authority import binds_everywhere, cues_in_force
from vault_tool.recall.index.analysis import hash_key
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.writing import Documents
from vault_tool.recall.retirement import became_false
from vault_tool.store import cue_records
from vault_tool.store.grades import nudges
from vault_tool.store.retired_copies import last_kept
from vault_tool.store.snapshot import Snapshot


class _Surroundings(NamedTuple):
    """What recall needs to know of a memory, and cannot read in the memory's own file."""

    blob_id: str | None
    is_retired: bool
    scopes: list[str]
    is_approved: bool
    grade_factor: float
    muted_in: list[str]
    cue_records: list[StatedCues]
    privacy: str
    """A later version can make it stricter than its file says."""
    is_team: bool = False
    author: str | None = None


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
        surroundings = _Surroundings(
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
        documents[version] = partial(_read_document, snapshot, memory_id, surroundings)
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
        surroundings = _Surroundings(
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
            _document, memory, surroundings, has_become_false=False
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


def _read_document(
    snapshot: Snapshot, memory_id: str, surroundings: _Surroundings
) -> IndexedMemory:
    memory = snapshot.memory(memory_id)
    is_retired_import = surroundings.is_retired and memory.source is not None
    has_become_false = is_retired_import and became_false(snapshot, memory)
    return _document(memory, surroundings, has_become_false=has_become_false)


def _document(
    memory: Memory, surroundings: _Surroundings, *, has_become_false: bool
) -> IndexedMemory:
    cues = cues_in_force(memory, surroundings.cue_records)
    indexed = IndexedMemory(
        id=memory.id,
        title=memory.title,
        description=memory.description,
        body=memory.body,
        type=memory.type,
        scope=memory.scope,
        tags=memory.tags,
        aliases=memory.aliases,
        valid_from=memory.valid_from,
        valid_until=memory.valid_until,
        reason=memory.reason,
        privacy=surroundings.privacy,
        source=memory.source,
        path=memory.path,
        approved=surroundings.is_approved,
        frontmatter=filled_fields(memory),
        blob_id=surroundings.blob_id,
        is_retired=surroundings.is_retired,
        became_false=has_become_false,
        scopes=surroundings.scopes,
        muted_in=surroundings.muted_in,
        grade_factor=surroundings.grade_factor,
        cues=cues,
        binds_everywhere=binds_everywhere(memory, surroundings.cue_records),
        is_rule=guess.is_rule(memory),
        insists=guess.insists(memory) or memory.type == "user",
        is_standing_rule=_is_standing_rule(memory, cues),
        is_team=surroundings.is_team,
        author=surroundings.author,
    )
    if indexed.is_only_a_teammates_word:
        indexed = indexed._replace(is_standing_rule=False)
    return indexed


def _is_standing_rule(memory: Memory, cues: Cues) -> bool:
    """Whether a memory is a rule for the whole conversation, and not for a command or a file."""
    if guess.always_applies(memory):
        return True
    if guess.declared_paths(memory):
        return False
    tied_by = set()  # the authors who have tied it to a command or a file
    if cues.commands:
        tied_by.add(cues.authors["commands"])
    if cues.paths:
        tied_by.add(cues.authors["paths"])
    is_of_a_rule_type = memory.type in RULE_TYPES
    if (memory.approved and is_of_a_rule_type) or (guess.insists(memory) and not cues.paths):
        return OWNER not in tied_by
    return is_of_a_rule_type and not tied_by
