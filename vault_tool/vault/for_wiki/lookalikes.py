"""The pairs of look-alikes in the inbox."""

import threading
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.memory.display import no_progress
from vault_tool.memory.ids import short_hash
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import approval_hash
from vault_tool.store.dismissals import Dismissals
from vault_tool.upkeep.certain_copies import CertainCopies
from vault_tool.upkeep.dedupe import Group, find_groups
from vault_tool.vault import for_cli
from vault_tool.vault.for_wiki.notes import Notes


class Pair(NamedTuple):
    kind: str
    left: Memory
    right: Memory

    @property
    def digest(self) -> str:
        """Names the two notes as they were shown."""
        texts = [self.left.vault, approval_hash(self.left), approval_hash(self.right)]
        return short_hash(" ".join(texts).encode())


class _Search(NamedTuple):
    compared: set[str]
    """The approval hashes of the notes that were live."""
    groups: list[Group]


class Lookalikes:
    """Keeps the last search, which is slow, for as long as notes have only been taken away."""

    def __init__(self) -> None:
        self._searches: dict[str, _Search] = {}
        self._lock = threading.Lock()

    def pairs(self, notes: Notes) -> list[Pair]:
        pairs = []
        with self._lock:
            for name in notes.vault_names(teams=False):
                pairs += self._pairs_in(notes, name)
        return pairs

    def settle(self, notes: Notes, digest: str, retire: str) -> Pair:
        """Retire the "left" or the "right" note of a pair. Anything else keeps both for good."""
        pair = next((pair for pair in self.pairs(notes) if pair.digest == digest), None)
        if pair is None:
            message = "one of the two has changed since they were shown, so both stay"
            raise VaultError("conflict", message, "load the page again")
        vault = notes.vault.within(pair.left.vault)
        if retire == "left":
            for_cli.retire_as_chosen(vault, pair.left, pair.right, pair.kind)
        elif retire == "right":
            for_cli.retire_as_chosen(vault, pair.right, pair.left, pair.kind)
        else:
            vault.dismiss([pair.left.id, pair.right.id])
        return pair

    def _pairs_in(self, notes: Notes, name: str) -> list[Pair]:
        snapshot = notes.snapshots[name]
        live = {outline.approval_hash for outline in snapshot.contents.live()}
        last = self._searches.get(name)
        if last and live <= last.compared:
            pairs = _still_open(notes, name, last.groups)
            if pairs or live == last.compared:  # a group that is gone may have hidden another
                return pairs
        workspace = notes.vault.within(name)._workspace()
        groups = find_groups(workspace, notes.vault._audience, no_progress, quick=True)
        self._searches[name] = _Search(live, groups)
        return _still_open(notes, name, groups)


def losses_by_retiring(notes: Notes, memory: Memory, kept: Memory) -> list[str]:
    return list(CertainCopies(notes.snapshots[memory.vault]).losses(memory, kept))


def _still_open(notes: Notes, name: str, groups: list[Group]) -> list[Pair]:
    snapshot = notes.snapshots[name]
    dismissals = Dismissals(snapshot.contents)
    pairs = []
    for group in groups:
        for earlier in group.earlier:
            ids = [earlier.id, group.final.id]
            are_live = snapshot.contents.live_among(ids) == ids
            are_shown = all(notes.is_shown(name, memory_id) for memory_id in ids)
            if are_live and are_shown and not dismissals.has(*ids):
                pairs.append(Pair(group.kind, *snapshot.memories(ids)))
    return pairs
