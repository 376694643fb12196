"""Plans how the memories return to what they said before a write. Nothing is deleted."""

from dataclasses import replace

from vault_tool.errors import VaultError
from vault_tool.memory.audience import is_stricter
from vault_tool.memory.contents import Contents
from vault_tool.memory.layout import id_in_path, kind_of
from vault_tool.memory.merge import merge_memories, same_text
from vault_tool.memory.mistakes import are_unrelated, mistaken_successors, set_apart
from vault_tool.memory.record import UNDONE, Memory, closed, without_source
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction


class MemoryReversal:
    """Reverses, in a transaction, what happened to memories between ``before`` and ``after``."""

    def __init__(self, transaction: Transaction, before: Snapshot, after: Snapshot) -> None:
        self._transaction = transaction
        self._before = before
        self._after = after
        paths = after.paths_differing_from(before)
        self.ids = sorted({id_in_path(path) for path in paths if kind_of(path) == "memory"})
        self._added = set(after.contents.memories_among(self.ids)) - before.contents.memories.keys()
        self._continued: set[str] = set()
        """The latest versions that a returning text has superseded. Each can have only one."""
        self.successors: dict[str, Memory] = {}
        """The new memories in which texts return, by the id that each text had."""
        self.opened: list[str] = []
        """The memories that become less private."""

    def plan(self) -> None:
        before, after = self._before.contents, self._after.contents
        for memory in self._after.memories(after.live_among(sorted(self._added))):
            self._retire(memory)

        ended = []
        for old in self._before.memories(before.memories_among(self.ids)):
            was_forgotten = old.id not in after.memories and old.id not in before.successors
            if was_forgotten or (old.live and not after.is_live(old.id)):
                ended.append(old)
            elif old.id in after.memories and self._added.isdisjoint(after.later_versions(old.id)):
                self._change_back(old, self._standing_for(self._after.memory(old.id)))

        so_far = self._transaction.planned_contents()
        for old in ended:
            self._bring_back(old, so_far)

    def _retire(self, added: Memory) -> None:
        contents = self._transaction.contents
        if not contents.live_among(contents.latest_versions(added.id)):
            return
        current = self._standing_for(added)
        if not same_text(current, added):
            raise changed_since(current.id)
        if current.source:  # its id does not depend on what it supersedes, which can so be freed
            current = replace(current, supersedes=())
        self._transaction.put(closed(current, self._transaction.now, UNDONE))

    def _change_back(self, old: Memory, current: Memory) -> None:
        """Take the write's own changes out of a memory, and keep any later ones."""
        merged, is_clean = merge_memories(self._after.memory(old.id), current, old)
        if not is_clean:
            raise changed_since(current.id)
        if current.id != old.id and merged.valid_until:  # a successor cannot end before it starts
            until = max(merged.valid_until, current.valid_from)
            merged = replace(merged, valid_from=current.valid_from, valid_until=until)
        self._put(merged, current)

    def _bring_back(self, old: Memory, so_far: Contents) -> None:
        """Bring back a memory that the write retired, superseded or forgot."""
        transaction = self._transaction
        heads = so_far.latest_versions(old.id)
        if heads == [old.id] and old.id in so_far.memories:
            current = transaction.memory(old.id)
            if not mistaken_successors(current):
                self._require_no_later_fork(old, heads, so_far)
                self._change_back(old, current)
                return
        for head in heads:
            if head in so_far.tombstones and head not in self._after.contents.tombstones:
                raise changed_since(head)
            if so_far.is_live(head):
                if same_text(transaction.memory(head), old):
                    return
                raise changed_since(head)

        replacements = self._added.intersection(so_far.successors.get(old.id, []))
        is_another_fact = any(are_unrelated(old, new) for new in self._after.memories(replacements))
        if old.id in so_far.memories and (is_another_fact or self._continued.intersection(heads)):
            current = transaction.memory(old.id)
            apart = set_apart(current, so_far.successors[old.id])
            if current.privacy == self._after.memory(old.id).privacy:
                apart = replace(apart, privacy=old.privacy)
            self._put(apart, current)
            heads = [old.id]
        self._require_no_later_fork(old, heads, so_far)
        self._continued.update(heads)
        again = without_source(old)
        if old.id in so_far.memories:  # a forgotten one's successor can keep the date that it had
            again = replace(again, valid_from=transaction.now)
        self.successors[old.id] = transaction.add(again, heads)

    def _require_no_later_fork(self, old: Memory, heads: list[str], so_far: Contents) -> None:
        """Raise VaultError if another machine's version of the fact has since become the live one.

        A branch that was already live beside ``old`` is another fact, and stands in nobody's way.
        """
        before = self._before.contents
        beside_it = set(before.live_among(before.family_heads(old.id) - {old.id}))
        for head in heads:
            for fork in so_far.live_among(sorted(so_far.family_heads(head))):
                if beside_it.isdisjoint(so_far.with_predecessors(fork)):
                    raise changed_since(fork)

    def _standing_for(self, memory: Memory) -> Memory:
        """Return a memory as it is now, or the successor in which its text has since returned."""
        transaction, contents = self._transaction, self._transaction.contents
        heads = contents.latest_versions(memory.id)
        if memory.id in contents.memories and (heads == [memory.id] or not memory.live):
            return transaction.memory(memory.id)
        for head in map(transaction.memory, contents.live_among(heads)):
            if same_text(head, memory) and head.scope == memory.scope:
                return head
        raise changed_since(memory.id)

    def _put(self, memory: Memory, current: Memory) -> None:
        if is_stricter(current.privacy, memory.privacy):
            self.opened.append(memory.id)
        if memory != current:
            self._transaction.put(memory)


def changed_since(name: str) -> VaultError:
    message = f"{name} has been changed since, so nothing was undone"
    return VaultError("cannot_undo", message, "use edit, invalidate or restore")
