"""Changes a memory's cues and mutes, as `cues set`, `cues load` and `mute` do."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.keys import load_keys
from vault_tool.memory.audience import Audience
from vault_tool.memory.cues import CUE_KEYS, OWNER, PROJECT, SUMMARISER, StatedCues
from vault_tool.memory.find import find_id
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL, veiled
from vault_tool.recall.cues.records import give_cues
from vault_tool.recall.cues.validation import validated
from vault_tool.store import cue_records
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction

_ONLY_SHOWN = ("id", "authors", "muted")
"""The keys of `cues show` that are not cues."""


class LoadedCues(NamedTuple):
    ids: list[str]
    dropped: list[dict[str, str]]
    """Each with the `id` of its memory, the `cue`, and `why`."""

    def to_json(self) -> dict[str, Any]:
        return {"loaded": len(self.ids), "dropped": self.dropped}


def set_cues(transaction: Transaction, memory_id: str, cues: StatedCues) -> None:
    """Set a memory's cues as the owner.

    An unfit cue raises VaultError instead of being dropped, since the owner is there to correct it.
    """
    memory = _require_live(transaction, memory_id)
    _, dropped = validated(cues)
    if dropped:
        fix = 'correct it; cues are like --command "git push" and --path "db/**"'
        raise VaultError("usage", f"no cue was set, because of {dropped[0]}", fix)
    if memory.scope == GLOBAL and cues.get("applies") == PROJECT:
        fix = f"to keep it out of one project, run there: vault-tool mute {memory.id}"
        raise VaultError("usage", "a global memory applies everywhere", fix)
    transaction.message = f"Set the cues of {memory.id}"
    give_cues(transaction, memory, OWNER, cues)


def reset_cues(transaction: Transaction, memory_id: str) -> None:
    """Remove all the cues that the owner has set for a memory."""
    _require_live(transaction, memory_id)
    transaction.message = f"Set the cues of {memory_id}"
    transaction.changes |= cue_records.without_cues(transaction.contents, memory_id, OWNER)


def load_cues(transaction: Transaction, text: str) -> LoadedCues:
    """Store cues from text with one JSON object on each line, with the summariser's authority.

    If any line is bad, this raises VaultError and stores nothing.
    """
    by_id: dict[str, StatedCues] = {}
    for number, row in _parse_rows(text):
        try:
            memory_id = find_id(transaction.contents, row["id"], Audience.OWNER)
        except VaultError as error:
            raise VaultError(error.code, f"line {number}: {error.message}", error.fix) from None
        given = {key: value for key, value in row.items() if key not in _ONLY_SHOWN}
        by_id.setdefault(memory_id, {}).update(given)
    dropped = []
    for memory_id, cues in by_id.items():
        for unfit in give_cues(transaction, transaction.memory(memory_id), SUMMARISER, cues):
            dropped.append({"id": memory_id, **unfit._asdict()})
    transaction.message = "Load cues"
    return LoadedCues(list(by_id), dropped)


def mute(transaction: Transaction, memory_id: str, scope: str) -> None:
    """Keep a memory from arriving unasked in one project."""
    _require_live(transaction, memory_id)
    transaction.message = f"Mute {memory_id}"
    muted = cue_records.muted_in(transaction.contents, memory_id, load_keys(), signed_only=True)
    if set(muted).isdisjoint(transaction.view.policy.names_of(scope)):
        transaction.changes |= cue_records.with_mute(memory_id, scope, transaction.now)


def unmute(transaction: Transaction, memory_id: str, scope: str) -> None:
    transaction.message = f"Unmute {memory_id}"
    names = [*transaction.view.policy.names_of(scope), veiled(scope)]
    transaction.changes |= cue_records.without_mutes(transaction.contents, memory_id, names)


def muted_in(snapshot: Snapshot, memory_id: str) -> list[str]:
    """Return the scopes in which a memory is muted.

    For an approved memory, only the mutes that the owner signed count.
    """
    is_approved = snapshot.approvals.is_approved(memory_id)
    return cue_records.muted_in(snapshot.contents, memory_id, load_keys(), signed_only=is_approved)


def _require_live(transaction: Transaction, memory_id: str) -> Memory:
    """Return the memory. Raises VaultError if it is retired."""
    memory = transaction.memory(memory_id)
    if memory.live:
        return memory
    successors = transaction.contents.live_among(transaction.contents.latest_versions(memory_id))
    if successors:
        fix = f"use what replaced it: {successors[0]}"
    else:
        fix = f"vault-tool restore {memory_id}"
    raise VaultError("retired", f"{memory_id} is retired, so it never arrives", fix)


def _parse_rows(text: str) -> Iterator[tuple[int, StatedCues]]:
    """Yield the number and the JSON object of each line that is not blank."""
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
        if row.keys().isdisjoint(CUE_KEYS):
            raise VaultError("invalid", f"line {number} has none of {', '.join(CUE_KEYS)}", fix)
        yield number, row
