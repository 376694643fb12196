"""Cues on their way into a vault and out of it. The hook never loads this; it reads the index."""

from collections.abc import Sequence

from vault_tool.machine.keys import load_keys
from vault_tool.memory.cues import AGENT, NOTE, OWNER, Cues, StatedCues
from vault_tool.memory.record import Memory
from vault_tool.recall.cues.authority import in_force
from vault_tool.recall.cues.validation import Dropped, validated
from vault_tool.store import cue_records
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction


def cues_in_force(snapshot: Snapshot, memory_id: str) -> Cues:
    records = cue_records.cues_of(snapshot.contents, memory_id, load_keys())
    return in_force(snapshot.memory(memory_id), records)


def give_cues(
    change: Transaction, memory: Memory, by: str, cues: StatedCues, languages: Sequence[str] = ()
) -> list[Dropped]:
    """Store what is fit to keep, and return what is not.

    ``languages`` are those that the summariser was asked to write prompts in.
    """
    kept, dropped = validated(cues)
    if not kept:
        return dropped
    if languages:
        kept["languages"] = list(languages)
    is_new = memory.id not in change.contents  # its predecessors are only in the planned changes
    contents = change.view.with_changes(change.changes).contents if is_new else change.contents
    changes = cue_records.with_cues(contents, memory, by, kept, change.now)
    for path, data in changes.items():
        if data and (faults := change.view.check_new(path, data).faults):
            return [*dropped, Dropped("all of them", faults[0].message)]
    change.changes |= changes
    return dropped


def overruled(snapshot: Snapshot, memory_id: str, cues: StatedCues) -> list[Dropped]:
    """Those of an agent's cues that do not count, because the owner has set that key."""
    now = cues_in_force(snapshot, memory_id)
    why = "the owner has set this key for the memory, and only `cues set` changes it"
    keys = [key for key in cues if now.authors[key] == OWNER and getattr(now, key) != cues[key]]
    return [Dropped(key, why) for key in keys]


def hand_on_cues(change: Transaction, retired: Sequence[Memory], kept: Memory) -> None:
    """Whatever the copies of a fact were said to govern, the one that stays governs too."""
    own = cues_in_force(change.view, kept.id)
    theirs = [cues_in_force(change.view, memory.id) for memory in retired]
    cues = {}
    for key in ("commands", "paths"):
        given = [cue for one in theirs if one.authors[key] != NOTE for cue in getattr(one, key)]
        if set(given) - set(getattr(own, key)):
            cues[key] = [*getattr(own, key), *given]
    give_cues(change, kept, AGENT, cues)
