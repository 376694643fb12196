"""Reads the file of listings, which `listing_file` describes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from vault_tool.machine.state import LocalState
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.recall.index import listing_file
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import (
    Reader,
    TermTotals,
    damage_errors,
    listing_path,
)


class ListingReader(Reader):
    """Reads like an index that has only the terms of the listings."""

    def __init__(
        self, state: LocalState, database: sqlite3.Connection, vault: str, start: int
    ) -> None:
        self.state = state
        self.parts = [self]
        self._database = database
        self._vault = vault
        [(last,)] = self._rows("SELECT max(number) FROM stored")
        self.numbers = range(start, start + (last or 0) + 1)

    def totals(self, field: str, term: str) -> TermTotals:
        query = "SELECT count(*), total(weight) FROM listings WHERE term = ? AND field = ?"
        return TermTotals(*self._rows(query, term, field)[0])

    def postings(self, field: str, term: str) -> dict[int, float]:
        query = "SELECT number + ?, weight FROM listings WHERE term = ? AND field = ?"
        return dict(self._rows(query, self.numbers.start, term, field))

    def memory(self, number: int) -> IndexedMemory:
        rows = self._rows("SELECT memory FROM stored WHERE number = ?", number - self.numbers.start)
        with damage_errors(self.state):
            return IndexedMemory.from_packed(rows[0][0], self._vault)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with damage_errors(self.state):
            return self._database.execute(query, values).fetchall()


@contextmanager
def reading_listings(
    state: LocalState, vault: str = DEFAULT_VAULT, start: int = 0
) -> Iterator[Reader]:
    """Like `storage.reading`, but quicker to start, and good only for the listings."""
    with damage_errors(state):
        database = listing_file.connect(listing_path(state))
    with closing(database):
        database.execute("BEGIN")  # so that no number changes its meaning between two queries
        yield ListingReader(state, database, vault, start)
