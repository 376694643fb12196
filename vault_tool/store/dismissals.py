"""Records that some memories look alike and are all to stay."""

from collections.abc import Collection
from itertools import product

from vault_tool.memory.contents import Contents
from vault_tool.memory.ids import HASH_LENGTH
from vault_tool.memory.layout import record_file
from vault_tool.memory.times import format_time
from vault_tool.store.transaction import Transaction


class Dismissals:
    """The pairs that the owner has dismissed. A dismissal holds for later versions too."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._pairs: set[frozenset[str]] = set()
        for record in contents.records["dismissal"]:
            for other in record["others"]:
                self._pairs.add(frozenset([_hash_of(record["id"]), other]))

    def has(self, one_id: str, two_id: str) -> bool:
        if not self._pairs:
            return False
        versions_of = self._contents.with_predecessors
        for one, two in product(versions_of(one_id), versions_of(two_id)):
            if frozenset([_hash_of(one), _hash_of(two)]) in self._pairs:
                return True
        return False


def dismiss(transaction: Transaction, ids: Collection[str]) -> None:
    """Dismiss every pair of these memories.

    Each memory gets a record, so that a pair stays dismissed if an old version of one is forgotten.
    """
    transaction.message = "Dismiss look-alikes"
    known = Dismissals(transaction.contents)
    for memory_id in ids:
        others = []
        for other_id in ids:
            if other_id != memory_id and not known.has(memory_id, other_id):
                others.append(_hash_of(other_id))
        if others:
            time = format_time(transaction.now)
            record = {"id": memory_id, "others": sorted(others), "time": time}
            transaction.changes |= record_file("dismissals", record)


def _hash_of(memory_id: str) -> str:
    """Return the end of an id. The rest spells a title, which may later be hidden or purged."""
    return memory_id[-HASH_LENGTH:]
