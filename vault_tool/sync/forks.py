"""Settles a fork: two machines have each written a live version of one fact."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from vault_tool.memory.audience import strictest
from vault_tool.memory.contents import Contents
from vault_tool.memory.layout import Changes, id_in_path, kind_of
from vault_tool.memory.markdown import render
from vault_tool.memory.merge import keep_beside, same_text
from vault_tool.memory.record import Memory, by_age, closed
from vault_tool.store.snapshot import Snapshot

Sides = tuple[Snapshot, Snapshot]
"""The two states of a vault that are being merged, in no particular order."""


def changed_ids(sides: Sides) -> list[str]:
    """Return the ids of the memories whose files differ between the two sides."""
    first_side, second_side = sides
    paths = first_side.paths_differing_from(second_side)
    return sorted({id_in_path(path) for path in paths if kind_of(path) == "memory"})


def settle_forks(merged: Snapshot, sides: Sides) -> Changes:
    """Return the changes that leave one live memory of each pair of rivals.

    The later memory wins, and takes the stricter privacy. The earlier one is retired and, if its
    text differs, kept aside as a conflict.
    """
    rivals_of = defaultdict(set)
    for first_id, second_id in _rival_pairs(merged.contents, sides):
        rivals_of[first_id].add(second_id)
        rivals_of[second_id].add(first_id)
    kept: dict[str, Memory] = {}
    losers = []
    for memory in sorted(merged.memories(rivals_of), key=by_age, reverse=True):
        winners = [other for other in kept.values() if other.id in rivals_of[memory.id]]
        if winners:
            winner = winners[0]
            kept[winner.id] = replace(winner, privacy=strictest(winner.privacy, memory.privacy))
            losers.append((memory, winner.id))
        else:
            kept[memory.id] = memory
    changes: Changes = {}
    for winner in kept.values():
        if winner != merged.memory(winner.id):
            changes[winner.path] = render(winner)
    for loser, winner_id in losers:
        winner = kept[winner_id]
        reason = f"Another machine wrote {winner_id} for the same fact."
        changes[loser.path] = render(closed(loser, winner.valid_from, reason))
        if not same_text(loser, winner):
            changes |= keep_beside(winner, loser)
    return changes


def _rival_pairs(contents: Contents, sides: Sides) -> Iterator[tuple[str, str]]:
    """Yield the ids of each pair of rivals: memories that seem to state the same fact.

    Rivals have an ancestor in common, or the same title in the same scope. Imported memories may
    share a title without being rivals.
    """
    for first_id in changed_ids(sides):
        if not _competes(contents, first_id):
            continue
        for second in contents.rivals_for_the_title(contents.memories[first_id]):
            if _competes(contents, second.id):
                yield first_id, second.id
        for second_id in contents.family_heads(first_id) - {first_id}:
            if not _competes(contents, second_id):
                continue
            if not _was_split_on_purpose(contents, sides, first_id, second_id):
                yield first_id, second_id


def _competes(contents: Contents, memory_id: str) -> bool:
    """Whether a memory can be a rival: it is not retired, and is not a reflection.

    Reflections that would be rivals both stay, until the next dream joins them.
    """
    return not contents.is_retired(memory_id) and contents.memories[memory_id].type != "reflection"


def _was_split_on_purpose(contents: Contents, sides: Sides, first_id: str, second_id: str) -> bool:
    """Whether one machine already had both branches live, so the merge did not cause the fork."""
    for side in sides:
        first_branch = _not_retired_on(side, contents.with_predecessors(first_id))
        second_branch = _not_retired_on(side, contents.with_predecessors(second_id))
        if first_branch & second_branch:  # there, the two are still one memory
            continue
        if any(side.contents.family_heads(version) & second_branch for version in first_branch):
            return True
    return False


def _not_retired_on(side: Snapshot, versions: Iterable[str]) -> set[str]:
    return {version for version in versions if not side.contents.is_retired(version)}
