"""Makes a retired memory live again: in place if it can be, and otherwise in a successor."""

from collections.abc import Iterable
from dataclasses import replace

from vault_tool.errors import VaultError
from vault_tool.memory.mistakes import are_unrelated, mistaken_successors, set_apart
from vault_tool.memory.record import Memory, reopened, without_source
from vault_tool.store.lifecycle import live_namesakes
from vault_tool.store.transaction import Transaction


def restore(transaction: Transaction, memory_id: str, *, beside: bool = False) -> Memory:
    """Reopen a memory. If others have taken its place, its text supersedes them instead.

    With ``beside`` they stay live too. They also do when two unrelated memories are restored in
    turn, since the owner then clearly wants both.
    """
    contents, memory = transaction.contents, transaction.memory(memory_id)
    transaction.message = f"Restore {memory_id}"
    if memory.live:
        return memory
    rivals = contents.to_supersede(memory_id)
    if not memory.source:  # imported notes may share a title
        rivals.update(live_namesakes(transaction, memory))
    rivals.discard(memory_id)
    if not rivals and not mistaken_successors(memory):
        return transaction.put(reopened(memory))
    live_rivals = transaction.view.memories(contents.live_among(rivals))
    if len(rivals) == 1 and live_rivals and _is_copy(live_rivals[0], memory):
        return live_rivals[0]  # it was restored before

    displaced = _displaced_and_restored(transaction, memory, live_rivals)
    if displaced:
        transaction.put(set_apart(displaced, [memory_id]))
    if memory_id in contents.successors and (beside or displaced):
        return _restore_beside(transaction, memory)
    rivals.update(contents.latest_versions(memory_id))
    return _say_again(transaction, memory, rivals)


def _say_again(transaction: Transaction, memory: Memory, superseded_ids: Iterable[str]) -> Memory:
    """Write a memory's text as the successor of these, and of any live memory with its title."""
    again = replace(reopened(without_source(memory)), valid_from=transaction.now)
    return transaction.add(again, {*superseded_ids, *live_namesakes(transaction, again)})


def _restore_beside(transaction: Transaction, memory: Memory) -> Memory:
    namesakes = live_namesakes(transaction, memory)
    if namesakes:
        message = f"{namesakes[0]} is live and has the same title, so both cannot be"
        raise VaultError("duplicate", message, "give it another title, or restore without --beside")
    transaction.put(set_apart(memory, transaction.contents.successors[memory.id]))
    return _say_again(transaction, memory, [memory.id])


def _displaced_and_restored(
    transaction: Transaction, memory: Memory, live_rivals: list[Memory]
) -> Memory | None:
    """Return the unrelated memory that this one superseded, if its return is what retired this."""
    contents = transaction.contents
    for old in transaction.view.memories(contents.memories_among(contents.predecessors(memory.id))):
        if are_unrelated(old, memory) and any(_is_copy(rival, old) for rival in live_rivals):
            return old
    return None


def _is_copy(one: Memory, two: Memory) -> bool:
    return (one.title, one.body, one.scope) == (two.title, two.body, two.scope)
