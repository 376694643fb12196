"""Reads the records in `cues/` and `mutes/`, and plans the changes that write them.

A successor inherits records by looking back along its chain, and nothing is copied. That way cues
also pass on when the successor was written by hand, or by a release that does not know of cues.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from vault_tool.machine.keys import load_keys, signing_key
from vault_tool.memory.contents import Contents
from vault_tool.memory.cues import AUTHORS, CUE_KEYS, OWNER, StatedCues
from vault_tool.memory.layout import Changes, kind_of, record_file, removal_of
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import is_signed, key_id, signed
from vault_tool.memory.text_hash import text_hash
from vault_tool.memory.times import format_time

Record = dict[str, Any]


def cues_of(contents: Contents, memory_id: str, keys: Sequence[bytes]) -> list[Record]:
    """Return a memory's cue records, by their author's authority and then latest first.

    Each record gains the field `is_signed`, which says whether one of ``keys`` signed it.
    """
    records = list(_records_along_chain(contents, memory_id, "cues").values())
    records.sort(key=lambda record: AUTHORS.index(record["by"]))
    return [record | {"is_signed": _is_signed_by(record, keys)} for record in records]


def muted_in(
    contents: Contents, memory_id: str, keys: Sequence[bytes], *, signed_only: bool
) -> list[str]:
    """Return the scopes in which a memory is muted."""
    scopes = set()
    for record in _records_along_chain(contents, memory_id, "mute").values():
        if not signed_only or _is_signed_by(record, keys):
            scopes.add(record["scope"])
    return sorted(scopes)


def with_cues(
    contents: Contents, memory: Memory, author: str, cues: StatedCues, now: datetime
) -> Changes:
    """Return the changes that record these cues for a memory.

    The new record has only the cue keys that are given, so that two machines can set different keys
    at once. The author's earlier records that it overrides in full are removed, unless the memory
    is approved and the author is not the owner.
    """
    is_owner = author == OWNER
    signing_keys = [signing_key(), *load_keys()] if is_owner else []
    record = cues | {"id": memory.id, "by": author, "text": text_hash(memory)}
    earlier = [old for old in cues_of(contents, memory.id, signing_keys) if old["by"] == author]
    if earlier and record.items() <= earlier[0].items() and earlier[0]["is_signed"] == is_owner:
        return {}  # the author's latest record says the same
    record["sequence"] = max((old["sequence"] for old in earlier), default=0) + 1
    record["time"] = format_time(now)
    if is_owner:
        record = signed(signing_keys[0], record)
    changes: Changes = dict(record_file("cues", record))
    if is_owner or not memory.approved:
        for path, old in _own_records(contents, memory.id, "cues").items():
            if old["by"] == author and _cue_keys_of(old) <= cues.keys():
                changes[path] = None
    return changes


def without_cues(contents: Contents, memory_id: str, author: str) -> Changes:
    """Return the changes that remove one author's cues from a memory, inherited ones included."""
    records = _records_along_chain(contents, memory_id, "cues")
    return removal_of(path for path in records if records[path]["by"] == author)


def with_mute(memory_id: str, scope: str, now: datetime) -> Changes:
    """Return the change that mutes a memory in a scope, as a signed record."""
    record = {"id": memory_id, "scope": scope, "time": format_time(now)}
    return dict(record_file("mutes", signed(signing_key(), record)))


def without_mutes(contents: Contents, memory_id: str, scopes: Collection[str]) -> Changes:
    """Return the changes that unmute a memory in these scopes."""
    records = _records_along_chain(contents, memory_id, "mute")
    return removal_of(path for path in records if records[path]["scope"] in scopes)


def without_orphans(contents: Contents) -> Changes:
    """Return the changes that remove forgotten memories' records, unless a successor uses them.

    An earlier version's records go too, once all of its latest versions are forgotten.
    """
    changes: Changes = {}
    if not contents.tombstones:
        return changes
    for memory_id in contents.inherited.keys() & {*contents.tombstones, *contents.successors}:
        records = contents.inherited[memory_id]
        heirs = [
            head for head in contents.latest_versions(memory_id) if head not in contents.tombstones
        ]
        if heirs and memory_id not in contents.tombstones:
            continue
        in_use: set[str] = set()
        for heir in heirs:
            in_use.update(_cues_in_use(contents, heir))
            in_use.update(_records_along_chain(contents, heir, "mute"))
        changes |= removal_of(records.keys() - in_use)
    return changes


def signed_again(contents: Contents, their_keys: list[bytes]) -> Changes:
    """Return the changes that sign this machine's records again, with another machine's key.

    This is done on pairing, for the records that only this machine could verify.
    """
    changes: Changes = {}
    own_keys = [key for key in load_keys() if key not in their_keys]
    for records in contents.inherited.values():
        for path, record in records.items():
            if _is_signed_by(record, own_keys):
                folder = path.partition("/")[0]
                changes[path] = None
                changes |= record_file(folder, signed(their_keys[0], record))
    return changes


def _cues_in_use(contents: Contents, memory_id: str) -> Iterator[str]:
    """Yield the paths of the cue records that their author's later ones do not fully override."""
    keys_by_author: dict[str, set[str]] = defaultdict(set)
    for path, record in _records_along_chain(contents, memory_id, "cues").items():
        if not _cue_keys_of(record) <= keys_by_author[record["by"]]:
            keys_by_author[record["by"]] |= _cue_keys_of(record)
            yield path


def _cue_keys_of(record: Record) -> set[str]:
    return record.keys() & CUE_KEYS


def _records_along_chain(contents: Contents, memory_id: str, kind: str) -> dict[str, Record]:
    """Return the records of a memory and then of its predecessors, by their paths."""
    found: dict[str, Record] = {}
    for version in contents.with_predecessors(memory_id):
        found |= _own_records(contents, version, kind)
    return found


def _own_records(contents: Contents, memory_id: str, kind: str) -> dict[str, Record]:
    """Return the records of this version alone, by their paths, the latest first."""
    records = contents.inherited.get(memory_id, {})

    def recency(path: str) -> tuple[int, str, str]:
        sequence = int(records[path]["sequence"]) if kind == "cues" else 0
        return sequence, records[path]["time"], path

    paths = [path for path in records if kind_of(path) == kind]
    return {path: records[path] for path in sorted(paths, key=recency, reverse=True)}


def _is_signed_by(record: Record, keys: Sequence[bytes]) -> bool:
    return any(record.get("key") == key_id(key) and is_signed(key, record) for key in keys)
