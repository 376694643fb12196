"""Applies the supersessions that imported notes state. Sources often leave the old note live."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from vault_tool.memory.layout import id_in_path, kind_of
from vault_tool.memory.record import Memory, as_successor, closed
from vault_tool.store.transaction import Transaction


def link_supersessions(transaction: Transaction, stated: Mapping[str, tuple[str, ...]]) -> None:
    """Link each imported memory to the memories that it replaces, and retire those.

    ``stated`` maps the id of each imported memory to the ids that it replaces.
    """
    if not stated:
        return
    known = set(transaction.contents.memories)
    known.update(id_in_path(path) for path in transaction.changes if kind_of(path) == "memory")
    graph = {}
    for new_id, old_ids in stated.items():
        would_make_a_cycle = set(transaction.contents.with_successors(new_id))
        graph[new_id] = known.intersection(old_ids) - would_make_a_cycle
    for new_id in _oldest_first(graph):
        predecessors = [transaction.memory(old_id) for old_id in sorted(graph.get(new_id, ()))]
        if predecessors:
            _link(transaction, transaction.memory(new_id), predecessors)


def _link(transaction: Transaction, memory: Memory, predecessors: list[Memory]) -> None:
    linked = as_successor(memory, predecessors)
    # Linking may move the memory's start later, which is not allowed once it has a successor.
    if linked.valid_from != memory.valid_from and memory.id in transaction.contents.successors:
        return
    if linked.valid_until:
        linked = closed(linked, linked.valid_until)  # so that it does not end before it starts
    transaction.put(linked)
    for old in predecessors:
        transaction.put(closed(old, linked.valid_from))


def _oldest_first(graph: dict[str, set[str]]) -> list[str]:
    """Order the ids so that each comes after the ids that it replaces.

    Where notes claim to supersede one another in a cycle, one link is removed from ``graph``.
    """
    while True:
        try:
            return [*TopologicalSorter(graph).static_order()]
        except CycleError as error:
            older, newer = error.args[1][:2]
            graph[newer].discard(older)
