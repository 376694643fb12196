"""Supersessions that a source states, made valid: sources often leave the old note open."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from vault_tool.memory.layout import id_in_path
from vault_tool.memory.record import as_successor, closed
from vault_tool.store.transaction import Transaction


def link_supersessions(change: Transaction, stated: Mapping[str, tuple[str, ...]]) -> None:
    """``stated`` has, for each imported memory, the ids that it replaces."""
    if not stated:
        return
    known = {
        *change.contents.memories,
        *(id_in_path(p) for p in change.changes if p.startswith("memories/")),
    }
    graph = {
        new: {*olds} & known - {*change.contents.with_successors(new)}
        for new, olds in stated.items()
    }
    for new_id in _oldest_first(graph):
        olds = [change.memory(old) for old in sorted(graph.get(new_id, ()))]
        new = as_successor(change.memory(new_id), olds)
        # A memory that is superseded already cannot start later, which is what a link may ask.
        if olds and (
            new_id not in change.contents.successors
            or new.valid_from == change.memory(new_id).valid_from
        ):
            change.put(closed(new, new.valid_until) if new.valid_until else new)
            for old in olds:
                change.put(closed(old, new.valid_from))


def _oldest_first(graph: dict[str, set[str]]) -> list[str]:
    """Notes that claim to supersede one another in a ring lose one link of it."""
    while True:
        try:
            return [*TopologicalSorter(graph).static_order()]
        except CycleError as error:
            older, newer = error.args[1][:2]
            graph[newer].discard(older)
