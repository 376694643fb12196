"""Reads a memory's cues from a vault, and stores new ones. The hook reads the index instead."""

from collections.abc import Sequence

from vault_tool.machine.keys import load_keys
from vault_tool.memory.cues import AGENT, GUESSED, OWNER, Cues, StatedCues
from vault_tool.memory.record import Memory
from vault_tool.recall.cues.authority import binds_everywhere, cues_in_force
from vault_tool.recall.cues.validation import Dropped, validated
from vault_tool.recall.reach import Place
from vault_tool.store import cue_records
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction


def cues_of(snapshot: Snapshot, memory_id: str) -> Cues:
    records = cue_records.cues_of(snapshot.contents, memory_id, load_keys())
    return cues_in_force(snapshot.memory(memory_id), records)


def is_owners_word_in(snapshot: Snapshot, memory: Memory, place: Place) -> bool:
    """Whether the memory is approved, and that approval counts in this place."""
    if not memory.approved:
        return False
    records = cue_records.cues_of(snapshot.contents, memory.id, load_keys())
    scopes = [memory.scope] if snapshot.is_team else snapshot.policy.names_of(memory.scope)
    return place.takes_approval_from(scopes, binds_everywhere(memory, records))


def give_cues(
    transaction: Transaction,
    memory: Memory,
    author: str,
    cues: StatedCues,
    languages: Sequence[str] = (),
) -> list[Dropped]:
    """Store the cues that are fit to keep, and return the cues that were dropped.

    ``languages`` are the languages that the summariser was asked to write prompts in.
    """
    kept, dropped = validated(cues)
    if not kept:
        return dropped
    if languages:
        kept["languages"] = list(languages)
    contents = transaction.contents
    if memory.id not in contents:  # a new memory's predecessors are only in the planned contents
        contents = transaction.planned_contents()
    changes = cue_records.with_cues(contents, memory, author, kept, transaction.now)
    for path, data in changes.items():
        if data is None:
            continue
        # One fault is enough to store nothing, so only the first is reported.
        for fault in transaction.view.check_new(path, data).faults:
            return [*dropped, Dropped("all of them", fault.message)]
    transaction.changes |= changes
    return dropped


def pin_cues(transaction: Transaction, ids: Sequence[str]) -> None:
    """Sign the commands and files that these memories govern now, as the owner's own cues.

    A teammate who adds a cue later can then hold no further command.
    """
    for memory_id in ids:
        cues = cues_of(transaction.view, memory_id)
        pinned = {"commands": cues.commands, "paths": cues.paths}
        give_cues(transaction, transaction.view.memory(memory_id), OWNER, pinned)


def overruled(snapshot: Snapshot, memory_id: str, given: StatedCues) -> list[Dropped]:
    """Return the keys of an agent's cues that do not count, because the owner has set them."""
    cues = cues_of(snapshot, memory_id)
    why = "the owner has set this key for the memory, and only `cues set` changes it"
    dropped = []
    for key, value in given.items():
        if cues.authors[key] == OWNER and getattr(cues, key) != value:
            dropped.append(Dropped(key, why))
    return dropped


def hand_on_cues(transaction: Transaction, retired: Sequence[Memory], kept: Memory) -> None:
    """Give the memory that is kept the command and path cues of its retired copies.

    Cues that were only guessed from a copy's text are not handed on.
    """
    own_cues = cues_of(transaction.view, kept.id)
    retired_cues = [cues_of(transaction.view, memory.id) for memory in retired]
    widened = {}
    for key in ("commands", "paths"):
        own = getattr(own_cues, key)
        inherited = []
        for cues in retired_cues:
            if cues.authors[key] != GUESSED:
                inherited += getattr(cues, key)
        if set(inherited) - set(own):
            widened[key] = own + inherited
    give_cues(transaction, kept, AGENT, widened)
