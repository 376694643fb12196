"""Reads the indexes of several vaults as if they were one.

A word's rarity is counted over all of them, and a term's weight in a note depends on no other note.
So a note scores the same whichever vault holds it, however small or large that vault is.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import TypeVar

from vault_tool.machine.state import LocalState
from vault_tool.machine.vaults import VaultEntry
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import (
    READ_ATTEMPTS,
    IndexDamagedError,
    Reader,
    TermTotals,
    reading,
)

T = TypeVar("T")
Opener = Callable[[LocalState, str, int], AbstractContextManager[Reader]]
"""`reading` or `reading_listings`."""


class JoinedReader(Reader):
    """Passes each question on to its parts, whose documents are numbered one after the other."""

    def __init__(self, parts: list[Reader]) -> None:
        self.parts = parts

    def totals(self, field: str, term: str) -> TermTotals:
        documents, weight = 0, 0.0
        for part in self.parts:
            in_part = part.totals(field, term)
            documents += in_part.documents
            weight += in_part.weight
        return TermTotals(documents, weight)

    def postings(self, field: str, term: str) -> dict[int, float]:
        weights: dict[int, float] = {}
        for part in self.parts:
            weights |= part.postings(field, term)
        return weights

    def memory(self, number: int) -> IndexedMemory:
        return self._part_with(number).memory(number)

    def weights(self, number: int) -> dict[str, float]:
        return self._part_with(number).weights(number)

    def _part_with(self, number: int) -> Reader:
        return next(part for part in self.parts if number in part.numbers)


def read_indexes(
    vaults: Sequence[VaultEntry],
    read: Callable[[Reader], T],
    repair: Callable[[VaultEntry], bool],
    opener: Opener = reading,
) -> T:
    """Call ``read`` with one reader for all these vaults, and return its result.

    A vault whose index stays damaged is given to ``repair``, once, and is left out unless that
    returns True. Raises IndexDamagedError if no vault is left.
    """
    by_folder = {LocalState.of_vault(vault.root).folder: vault for vault in vaults}
    failures: Counter[VaultEntry] = Counter()
    while True:
        try:
            return _read_once(list(by_folder.values()), read, opener)
        except IndexDamagedError as error:
            if error.state is None:
                raise
            vault = by_folder[error.state.folder]
            failures[vault] += 1
            if failures[vault] < READ_ATTEMPTS:  # a writer may just have removed a segment
                continue
            if failures[vault] > READ_ATTEMPTS or not repair(vault):
                del by_folder[error.state.folder]
            if not by_folder:
                raise


def _read_once(vaults: list[VaultEntry], read: Callable[[Reader], T], opener: Opener) -> T:
    with ExitStack() as stack:
        parts: list[Reader] = []
        start = 0
        for vault in vaults:
            part = stack.enter_context(opener(LocalState.of_vault(vault.root), vault.name, start))
            parts.append(part)
            start = part.numbers.stop
        if len(parts) == 1:
            return read(parts[0])
        return read(JoinedReader(parts))
