"""The records in `cues/` and `mutes/`: which count for a memory, and the changes that write them.

A successor inherits by looking back along its chain, not by a copy. That way cues also pass on when
the successor was written by hand, or by a release that does not know of them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from vault_tool.machine.clock import system_clock
from vault_tool.machine.keys import load_keys, signing_key
from vault_tool.memory.contents import Contents
from vault_tool.memory.cues import AUTHORS, KEYS, OWNER, StatedCues
from vault_tool.memory.layout import Changes, kind_of, record_file
from vault_tool.memory.record import Memory, text_hash
from vault_tool.memory.signatures import is_signed, key_id, signed
from vault_tool.memory.times import format_time

Record = dict[str, Any]


def cues_of(contents: Contents, memory_id: str, keys: Sequence[bytes]) -> list[Record]:
    """Most authority first, and of one author the latest first. Each gains `is_signed`."""
    records = sorted(
        _inherited(contents, memory_id, "cues").values(),
        key=lambda record: AUTHORS.index(record["by"]),
    )
    return [record | {"is_signed": _is_owners(record, keys)} for record in records]


def muted_in(
    contents: Contents, memory_id: str, keys: Sequence[bytes], *, signed_only: bool
) -> list[str]:
    """The scopes. For an approved memory, only the mutes that the owner signed count."""
    records = _inherited(contents, memory_id, "mute").values()
    return sorted({one["scope"] for one in records if not signed_only or _is_owners(one, keys)})


def with_cues(contents: Contents, memory: Memory, by: str, cues: StatedCues) -> Changes:
    """Add a record with just these keys, so that two machines can set different keys at once.

    The author's records that it overrides in full are removed; but from an approved memory only the
    owner may take anything away.
    """
    keys = [signing_key(), *load_keys()] if by == OWNER else []
    record = cues | {"id": memory.id, "by": by, "text": text_hash(memory)}
    earlier = [known for known in cues_of(contents, memory.id, keys) if known["by"] == by]
    if earlier and record.items() <= earlier[0].items() and earlier[0]["is_signed"] == bool(keys):
        return {}
    record["sequence"] = max((known["sequence"] for known in earlier), default=0) + 1
    record["time"] = format_time(system_clock())
    changes: Changes = {**record_file("cues", signed(keys[0], record) if keys else record)}
    if by == OWNER or not memory.approved:
        for path, known in contents.inherited.get(memory.id, {}).items():
            if kind_of(path) == "cues" and known["by"] == by and _keys_of(known) <= cues.keys():
                changes[path] = None
    return changes


def without_cues(contents: Contents, memory_id: str, by: str) -> Changes:
    records = _inherited(contents, memory_id, "cues")
    return {path: None for path, record in records.items() if record["by"] == by}


def with_mute(memory_id: str, scope: str) -> Changes:
    record = {"id": memory_id, "scope": scope, "time": format_time(system_clock())}
    return {**record_file("mutes", signed(signing_key(), record))}


def without_mutes(contents: Contents, memory_id: str, scopes: Collection[str]) -> Changes:
    records = _inherited(contents, memory_id, "mute")
    return {path: None for path, record in records.items() if record["scope"] in scopes}


def orphans(contents: Contents) -> Changes:
    """Remove the records of forgotten memories, except those that a successor still uses."""
    changes: Changes = {}
    if not contents.tombstones:
        return changes
    for memory_id, records in contents.inherited.items():
        heirs = [head for head in contents.heads(memory_id) if head not in contents.tombstones]
        if heirs and memory_id not in contents.tombstones:
            continue
        in_use: set[str] = set()
        for heir in heirs:
            in_use.update(_cues_in_use(contents, heir), _inherited(contents, heir, "mute"))
        changes |= dict.fromkeys(records.keys() - in_use)
    return changes


def signed_again(contents: Contents, theirs: list[bytes]) -> Changes:
    """On pairing: what only this machine could verify is signed with the other machine's key."""
    changes: Changes = {}
    own = [key for key in load_keys() if key not in theirs]
    for records in contents.inherited.values():
        for path, record in records.items():
            if _is_owners(record, own):
                changes[path] = None
                changes |= record_file(path.partition("/")[0], signed(theirs[0], record))
    return changes


def _cues_in_use(contents: Contents, memory_id: str) -> Iterator[str]:
    """The paths of the records that have a key which no later one of their author has."""
    said: dict[str, set[str]] = defaultdict(set)
    for path, record in _inherited(contents, memory_id, "cues").items():
        if not _keys_of(record) <= said[record["by"]]:
            said[record["by"]] |= _keys_of(record)
            yield path


def _keys_of(record: Record) -> set[str]:
    return record.keys() & KEYS


def _inherited(contents: Contents, memory_id: str, kind: str) -> dict[str, Record]:
    """By path: those of the nearest version first, and of one version the latest first."""
    found: dict[str, Record] = {}
    for version in contents.with_predecessors(memory_id):
        own = contents.inherited.get(version, {})
        paths = [path for path in own if kind_of(path) == kind]
        order = sorted((_sequence(own[path], kind), own[path]["time"], path) for path in paths)
        found |= {path: own[path] for *_, path in reversed(order)}
    return found


def _sequence(record: Record, kind: str) -> int:
    return int(record["sequence"]) if kind == "cues" else 0


def _is_owners(record: Record, keys: Sequence[bytes]) -> bool:
    return any(record.get("key") == key_id(key) and is_signed(key, record) for key in keys)
