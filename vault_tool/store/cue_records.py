"""The records in `cues/` and `mutes/`: which count for a memory, and the changes that write them.

A successor inherits by looking back along its chain, not by a copy. That way cues also pass on when
the successor was written by hand, or by a release that does not know of them.
"""

from collections.abc import Collection, Sequence
from typing import Any

from vault_tool.machine.keys import load_keys, signing_key
from vault_tool.memory.cues import AUTHORS, KEYS, OWNER, Stated
from vault_tool.memory.layout import Changes, kind_of, record_file
from vault_tool.memory.ledger import Ledger
from vault_tool.memory.receipts import is_signed, key_id, signed
from vault_tool.memory.record import Memory, text_digest
from vault_tool.memory.times import format_time, now

Record = dict[str, Any]


def cues_of(ledger: Ledger, memory_id: str, keys: Sequence[bytes]) -> list[Record]:
    """The latest record of each author, most authority first, with `is_signed` worked out."""
    records = _latest_cues(ledger, memory_id, keys).values()
    return [record | {"is_signed": _is_owners(record, keys)} for record in records]


def mutes_of(ledger: Ledger, memory_id: str, keys: Sequence[bytes]) -> list[Record]:
    records = _inherited(ledger, memory_id, "mute").values()
    return [record | {"is_signed": _is_owners(record, keys)} for record in records]


def with_cues(ledger: Ledger, memory: Memory, by: str, cues: Stated) -> Changes:
    """Replace an author's record. Keys that ``cues`` leaves out stay as that author had them."""
    keys = [signing_key(), *load_keys()] if by == OWNER else []
    known = [record for record in cues_of(ledger, memory.id, keys) if record["by"] == by]
    # The owner must not sign, unseen, what someone else has pushed in their name.
    before = known[0] if known and (by != OWNER or known[0]["is_signed"]) else {}
    record = {key: before[key] for key in KEYS if key in before} | cues
    record |= {"id": memory.id, "by": by, "text": text_digest(memory)}
    if record.items() <= before.items():
        return {}
    record |= {"sequence": before.get("sequence", 0) + 1, "time": format_time(now())}
    if by == OWNER:
        record = signed(keys[0], record)
    own = ledger.inherited.get(memory.id, {})
    replaced = [path for path in own if kind_of(path) == "cues" and own[path]["by"] == by]
    return {**dict.fromkeys(replaced), **record_file("cues", record)}


def without_cues(ledger: Ledger, memory_id: str, by: str) -> Changes:
    records = _inherited(ledger, memory_id, "cues")
    return {path: None for path, record in records.items() if record["by"] == by}


def with_mute(memory_id: str, scope: str) -> Changes:
    record = {"id": memory_id, "scope": scope, "time": format_time(now())}
    return {**record_file("mutes", signed(signing_key(), record))}


def without_mutes(ledger: Ledger, memory_id: str, scopes: Collection[str]) -> Changes:
    records = _inherited(ledger, memory_id, "mute")
    return {path: None for path, record in records.items() if record["scope"] in scopes}


def orphans(ledger: Ledger) -> Changes:
    """Remove the records of forgotten memories, except those that a successor still uses."""
    changes: Changes = {}
    if not ledger.tombstones:
        return changes
    for memory_id, records in ledger.inherited.items():
        heirs = [head for head in ledger.heads(memory_id) if head not in ledger.tombstones]
        if heirs and memory_id not in ledger.tombstones:
            continue
        in_use: set[str] = set()
        for heir in heirs:  # with no keys, so that every machine decides alike
            in_use.update(_latest_cues(ledger, heir, []), _inherited(ledger, heir, "mute"))
        changes |= dict.fromkeys(records.keys() - in_use)
    return changes


def signed_again(ledger: Ledger, theirs: list[bytes]) -> Changes:
    """On pairing: what only this machine could verify is signed with the other machine's key."""
    changes: Changes = {}
    own = [key for key in load_keys() if key not in theirs]
    for records in ledger.inherited.values():
        for path, record in records.items():
            if _is_owners(record, own):
                changes[path] = None
                changes |= record_file(path.partition("/")[0], signed(theirs[0], record))
    return changes


def _latest_cues(ledger: Ledger, memory_id: str, keys: Sequence[bytes]) -> dict[str, Record]:
    """By path. A signed record is never hidden by one that only claims to be the owner's."""
    records = _inherited(ledger, memory_id, "cues")
    latest = {}
    for author in AUTHORS:
        paths = [path for path in records if records[path]["by"] == author]
        paths = [path for path in paths if _is_owners(records[path], keys)] or paths
        if paths:
            latest[paths[0]] = records[paths[0]]
    return latest


def _inherited(ledger: Ledger, memory_id: str, kind: str) -> dict[str, Record]:
    """By path: those of the nearest version first, and of one version the latest first."""
    found: dict[str, Record] = {}
    for version in ledger.walk(memory_id, forward=False):
        own = ledger.inherited.get(version, {})
        paths = [path for path in own if kind_of(path) == kind]
        order = sorted((_sequence(own[path], kind), own[path]["time"], path) for path in paths)
        found |= {path: own[path] for *_, path in reversed(order)}
    return found


def _sequence(record: Record, kind: str) -> int:
    return int(record["sequence"]) if kind == "cues" else 0


def _is_owners(record: Record, keys: Sequence[bytes]) -> bool:
    return any(record.get("key") == key_id(key) and is_signed(key, record) for key in keys)
