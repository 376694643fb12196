"""Reading and changing a memory's cues and mutes."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.keys import load_keys
from vault_tool.memory.audience import Audience
from vault_tool.memory.cues import KEYS, OWNER, PROJECT, SUMMARISER, StatedCues
from vault_tool.memory.find import find_id
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.cues.records import give_cues
from vault_tool.recall.cues.validation import Dropped, validated
from vault_tool.store import cue_records
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction

_ONLY_SHOWN = ("id", "authors", "muted")
"""The keys of `cues show` that are no cues."""


class Loaded(NamedTuple):
    ids: list[str]
    dropped: list[tuple[str, Dropped]]
    """Each with the id of its memory."""


def set_cues(change: Transaction, memory_id: str, cues: StatedCues, *, reset: bool = False) -> None:
    """With the owner's authority. The owner is there to be told, so an unfit cue is refused."""
    memory = _live(change, memory_id)
    if dropped := validated(cues)[1]:
        fix = 'correct it; cues are like --command "git push" and --path "db/**"'
        raise VaultError("usage", f"no cue was set, because of {dropped[0]}", fix)
    if memory.scope == GLOBAL and cues.get("applies") == PROJECT:
        fix = f"to keep it out of one project, run there: vault-tool mute {memory.id}"
        raise VaultError("usage", "a global memory applies everywhere", fix)
    change.message = f"Set the cues of {memory.id}"
    if reset:
        change.changes |= cue_records.without_cues(change.contents, memory.id, OWNER)
    else:
        give_cues(change, memory, OWNER, cues)


def load_cues(change: Transaction, text: str) -> Loaded:
    """One JSON object on each line, with the summariser's authority. A bad line stops all."""
    by_id: dict[str, StatedCues] = {}
    for number, row in _rows(text):
        try:
            memory_id = find_id(change.contents, row["id"], Audience.OWNER)
        except VaultError as error:
            raise VaultError(error.code, f"line {number}: {error.message}", error.fix) from None
        given = {key: value for key, value in row.items() if key not in _ONLY_SHOWN}
        by_id[memory_id] = by_id.get(memory_id, {}) | given
    dropped = []
    for memory_id, cues in by_id.items():
        unfit = give_cues(change, change.memory(memory_id), SUMMARISER, cues)
        dropped += [(memory_id, one) for one in unfit]
    change.message = "Load cues"
    return Loaded(list(by_id), dropped)


def mute(change: Transaction, memory_id: str, scope: str, *, undo: bool = False) -> bool:
    """Keep a memory from arriving unasked in one project, or let it again. True if that is news."""
    if not undo:
        _live(change, memory_id)
    names = change.view.policy.names_of(scope)
    signed = cue_records.muted_in(change.contents, memory_id, load_keys(), signed_only=True)
    change.message = f"{'Unmute' if undo else 'Mute'} {memory_id}"
    if undo:
        change.changes |= cue_records.without_mutes(change.contents, memory_id, names)
    elif set(signed).isdisjoint(names):
        change.changes |= cue_records.with_mute(memory_id, scope, change.now)
    return bool(change.changes)


def muted_in(snapshot: Snapshot, memory_id: str) -> list[str]:
    is_approved = snapshot.approvals.is_approved(memory_id)
    return cue_records.muted_in(snapshot.contents, memory_id, load_keys(), signed_only=is_approved)


def _live(change: Transaction, memory_id: str) -> Memory:
    memory = change.memory(memory_id)
    if memory.live:
        return memory
    heads = [head for head in change.contents.heads(memory_id) if change.contents.is_live(head)]
    fix = f"use what replaced it: {heads[0]}" if heads else f"vault-tool restore {memory_id}"
    raise VaultError("retired", f"{memory_id} is retired, so it never arrives", fix)


def _rows(text: str) -> Iterator[tuple[int, StatedCues]]:
    fix = 'each line is like {"id": "…", "applies": "project", "commands": ["git push"]}'
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            raise VaultError("invalid", f"line {number} is not JSON", fix) from None
        if not isinstance(row, dict) or not isinstance(row.get("id"), str):
            raise VaultError("invalid", f"line {number} is not an object with an `id`", fix)
        if row.keys().isdisjoint(KEYS):
            raise VaultError("invalid", f"line {number} has none of {', '.join(KEYS)}", fix)
        yield number, row
