"""Decides what it means when a memory's file has been deleted, by hand or by a `git revert`.

A memory is never deleted, so the file comes back. Autofix and the merge both use this.
"""

from dataclasses import replace
from datetime import datetime

from vault_tool.memory.markdown import render
from vault_tool.memory.mistakes import are_unrelated, set_apart
from vault_tool.memory.record import Memory, as_successor, closed, without_source
from vault_tool.store.snapshot import Snapshot

DELETED_BY_HAND = "Its file was deleted by hand."
_FEW_DELETIONS = 10
"""Up to this many deletions are always taken as deliberate, however small the vault is."""


def is_mass_deletion(deleted: int, total: int) -> bool:
    """Whether so much of a vault was deleted at once that it looks like an accident.

    The memories are then put back as they were, and not retired.
    """
    return deleted > _FEW_DELETIONS and deleted > total / 2


def end_deleted(
    memory: Memory, before: Snapshot, after: Snapshot, when: datetime
) -> dict[str, bytes]:
    """Return the files that retire a live memory which ``before`` has, and ``after`` lacks.

    If what it superseded is open again, as after a revert, that text returns in a successor.
    """
    when = max(when, memory.valid_from)
    written = [closed(memory, when, DELETED_BY_HAND)]
    reverted = _reopened_predecessors(memory, before, after)
    for number, old in enumerate(reverted):
        as_closed = before.memory(old.id)
        ended = replace(old, valid_until=as_closed.valid_until, reason=as_closed.reason)
        again = replace(without_source(old), supersedes=(), valid_from=when)
        beside = as_successor(again, [old])
        is_another_fact = are_unrelated(old, memory) or number > 0
        if again.valid_until and again.valid_until < when:  # it has expired meanwhile
            written.append(ended)
        elif is_another_fact and beside.id not in before.contents:
            written += [set_apart(ended, before.contents.successors[old.id]), beside]
        else:
            written[0] = closed(memory, when)
            written += [ended, as_successor(again, [memory])]
    return {each.path: render(each) for each in written}


def _reopened_predecessors(memory: Memory, before: Snapshot, after: Snapshot) -> list[Memory]:
    found = []
    for old_id in after.contents.memories_among(before.contents.with_predecessors(memory.id)):
        if old_id not in before.contents.memories or after.contents.is_retired(old_id):
            continue
        old = after.memory(old_id)
        if old.valid_until != before.memory(old_id).valid_until:
            found.append(old)
    return found
