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
    """Return the ids of the memories that the two sides do not have alike."""
    one, two = sides
    return sorted(
        {id_in_path(path) for path in one.paths_differing_from(two) if kind_of(path) == "memory"}
    )


def settle_forks(merged: Snapshot, sides: Sides) -> Changes:
    """Of each two rivals, keep the later. The other is retired, and its text becomes a conflict."""
    rivals_of = defaultdict(set)
    for one, two in _rival_pairs(merged.contents, sides):
        rivals_of[one].add(two)
        rivals_of[two].add(one)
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
    """Two memories are rivals if they have one title in one scope, or an ancestor in common."""
    ids_by_title = defaultdict(list)
    for outline in contents.memories.values():
        if not outline.source:
            ids_by_title[outline.scope, outline.title_key].append(outline.id)
    for one in changed_ids(sides):
        if not _competes(contents, one):
            continue
        outline = contents.memories[one]
        if not outline.source:
            for two in ids_by_title[outline.scope, outline.title_key]:
                if two != one and _competes(contents, two):
                    yield one, two
        for two in contents.family_heads(one) - {one}:
            if _competes(contents, two) and not _was_split_on_purpose(contents, sides, one, two):
                yield one, two


def _competes(contents: Contents, memory_id: str) -> bool:
    """Rival reflections both stay, until the next dream joins them."""
    return not contents.is_retired(memory_id) and contents.memories[memory_id].type != "reflection"


def _was_split_on_purpose(contents: Contents, sides: Sides, one: str, two: str) -> bool:
    """Whether one machine already had both branches of the chain live."""
    for side in sides:
        first_branch = _current_on(side, contents.with_predecessors(one))
        second_branch = _current_on(side, contents.with_predecessors(two))
        if first_branch & second_branch:  # there, the two are still one memory
            continue
        if any(side.contents.family_heads(version) & second_branch for version in first_branch):
            return True
    return False


def _current_on(side: Snapshot, versions: Iterable[str]) -> set[str]:
    return {version for version in versions if not side.contents.is_retired(version)}
