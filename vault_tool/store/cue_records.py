"""The records in `cues/` and `mutes/`: which count for a memory, and the changes that write them.

A successor inherits by looking back along its chain, not by a copy. That way cues also pass on when
the successor was written by hand, or by a release that does not know of them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from vault_tool.machine.keys import load_keys, signing_key
from vault_tool.memory.contents import Contents
from vault_tool.memory.cues import AUTHORS, CUE_KEYS, OWNER, StatedCues
from vault_tool.memory.layout import Changes, kind_of, record_file, removal_of
from vault_tool.memory.record import Memory, text_hash
from vault_tool.memory.signatures import is_signed, key_id, signed
from vault_tool.memory.times import format_time

Record = dict[str, Any]


def cues_of(contents: Contents, memory_id: str, keys: Sequence[bytes]) -> list[Record]:
    """Return a memory's records of cues: most authority first, and of one author the latest first.

    Each gains the key `is_signed`, which says whether one of ``keys`` signed it.
    """
    records = list(_inherited(contents, memory_id, "cues").values())
    records.sort(key=lambda record: AUTHORS.index(record["by"]))
    return [record | {"is_signed": _is_signed_by(record, keys)} for record in records]


def muted_in(
    contents: Contents, memory_id: str, keys: Sequence[bytes], *, signed_only: bool
) -> list[str]:
    """Return the scopes in which a memory is muted."""
    scopes = set()
    for record in _inherited(contents, memory_id, "mute").values():
        if not signed_only or _is_signed_by(record, keys):
            scopes.add(record["scope"])
    return sorted(scopes)


def with_cues(
    contents: Contents, memory: Memory, author: str, cues: StatedCues, now: datetime
) -> Changes:
    """Add a record with just these keys, so that two machines can set different keys at once.

    The author's records that it overrides in full are removed. But from an approved memory, only
    the owner may take anything away.
    """
    is_owner = author == OWNER
    keys = [signing_key(), *load_keys()] if is_owner else []
    record = cues | {"id": memory.id, "by": author, "text": text_hash(memory)}
    earlier = [known for known in cues_of(contents, memory.id, keys) if known["by"] == author]
    if earlier and record.items() <= earlier[0].items() and earlier[0]["is_signed"] == is_owner:
        return {}  # the author's latest record says the same
    record["sequence"] = max((known["sequence"] for known in earlier), default=0) + 1
    record["time"] = format_time(now)
    if is_owner:
        record = signed(keys[0], record)
    changes: Changes = dict(record_file("cues", record))
    if is_owner or not memory.approved:
        for path, known in _own_records(contents, memory.id, "cues").items():
            if known["by"] == author and _keys_of(known) <= cues.keys():
                changes[path] = None
    return changes


def without_cues(contents: Contents, memory_id: str, author: str) -> Changes:
    records = _inherited(contents, memory_id, "cues")
    return removal_of(path for path in records if records[path]["by"] == author)


def with_mute(memory_id: str, scope: str, now: datetime) -> Changes:
    record = {"id": memory_id, "scope": scope, "time": format_time(now)}
    return dict(record_file("mutes", signed(signing_key(), record)))


def without_mutes(contents: Contents, memory_id: str, scopes: Collection[str]) -> Changes:
    records = _inherited(contents, memory_id, "mute")
    return removal_of(path for path in records if records[path]["scope"] in scopes)


def without_orphans(contents: Contents) -> Changes:
    """Remove the records of forgotten memories, except those that a successor still uses."""
    changes: Changes = {}
    if not contents.tombstones:
        return changes
    for memory_id, records in contents.inherited.items():
        heirs = [
            head for head in contents.latest_versions(memory_id) if head not in contents.tombstones
        ]
        if heirs and memory_id not in contents.tombstones:
            continue
        in_use: set[str] = set()
        for heir in heirs:
            in_use.update(_cues_in_use(contents, heir))
            in_use.update(_inherited(contents, heir, "mute"))
        changes |= removal_of(records.keys() - in_use)
    return changes


def signed_again(contents: Contents, their_keys: list[bytes]) -> Changes:
    """On pairing, sign with the other machine's key what only this machine could verify."""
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
    """Yield the paths of the records that have a key which no later one of their author has."""
    said: dict[str, set[str]] = defaultdict(set)
    for path, record in _inherited(contents, memory_id, "cues").items():
        if not _keys_of(record) <= said[record["by"]]:
            said[record["by"]] |= _keys_of(record)
            yield path


def _keys_of(record: Record) -> set[str]:
    return record.keys() & CUE_KEYS


def _inherited(contents: Contents, memory_id: str, kind: str) -> dict[str, Record]:
    """Return the records of a memory and then of its predecessors, by their paths."""
    found: dict[str, Record] = {}
    for version in contents.with_predecessors(memory_id):
        found |= _own_records(contents, version, kind)
    return found


def _own_records(contents: Contents, memory_id: str, kind: str) -> dict[str, Record]:
    """Return the records that name this very version, the latest first."""
    records = contents.inherited.get(memory_id, {})

    def recency(path: str) -> tuple[int, str, str]:
        sequence = int(records[path]["sequence"]) if kind == "cues" else 0
        return sequence, records[path]["time"], path

    paths = [path for path in records if kind_of(path) == kind]
    return {path: records[path] for path in sorted(paths, key=recency, reverse=True)}


def _is_signed_by(record: Record, keys: Sequence[bytes]) -> bool:
    return any(record.get("key") == key_id(key) and is_signed(key, record) for key in keys)
