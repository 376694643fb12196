"""Writes the file of listings, which `listing_file` describes."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from vault_tool.machine.state import LocalState
from vault_tool.recall.index import listing_file
from vault_tool.recall.index.analysis import Document
from vault_tool.recall.index.storage import (
    damage_errors,
    listing_path,
)

Mark = dict[str, Any]
"""What the index was last brought up to date with. It is empty while an update is unfinished."""


class ListingWriter:
    """Changes the file. It needs the index lock, and raises IndexDamagedError for any damage."""

    def __init__(self, state: LocalState) -> None:
        self._state = state
        with damage_errors(state):
            self._database = listing_file.connect(listing_path(state))
            self._database.execute("PRAGMA synchronous = OFF")  # it can be built again
            self._database.execute("PRAGMA busy_timeout = 60000")

    @staticmethod
    def create(state: LocalState) -> None:
        with damage_errors(state), closing(sqlite3.connect(listing_path(state))) as database:
            statements = [f"CREATE TABLE {table}" for table in listing_file.TABLES]
            statements += [
                "CREATE INDEX documents_by_id ON documents (id)",
                "CREATE INDEX listings_by_number ON listings (number)",
            ]
            database.executescript(f"PRAGMA synchronous = OFF; {';'.join(statements)}")

    def close(self) -> None:
        self._database.close()

    def mark(self) -> Mark:
        with damage_errors(self._state):
            row = self._database.execute("SELECT json FROM mark").fetchone()
            return dict(json.loads(row[0])) if row else {}

    def set_mark(self, mark: Mark) -> None:
        if mark != self.mark():
            with self._transaction() as database:
                database.execute("INSERT INTO mark VALUES (?)", (json.dumps(mark),))

    def versions(self, ids: Iterable[str] | None = None) -> set[bytes]:
        """Return the versions of the documents of these memories, or else of all."""
        with damage_errors(self._state):
            if ids is None:
                return {row[0] for row in self._database.execute("SELECT version FROM documents")}
            versions: set[bytes] = set()
            for memory_id in filter(str.isascii, ids):
                query = "SELECT version FROM documents WHERE id = ?"
                versions.update(row[0] for row in self._database.execute(query, (memory_id,)))
            return versions

    def change(self, removed: Iterable[bytes], added: Iterable[Document]) -> None:
        """Remove the documents with some versions, and add others, in one step."""
        with self._transaction() as database:
            for version in removed:
                numbers = database.execute(
                    "SELECT number FROM documents WHERE version = ?", [version]
                )
                for row in numbers.fetchall():
                    for table in ("documents", "stored", "listings"):
                        database.execute(f"DELETE FROM {table} WHERE number = ?", row)
            for document in added:
                insert = "INSERT INTO documents (version, id) VALUES (?, ?)"
                number = database.execute(insert, (document.version, document.id)).lastrowid
                database.execute("INSERT INTO stored VALUES (?, ?)", (number, document.packed))
                field, entries = document.field, document.entries
                database.executemany(
                    "INSERT OR IGNORE INTO listings VALUES (?, ?, ?, ?, ?)",
                    [(entry.term, field, entry.cue, number, entry.weight) for entry in entries],
                )

    def erase_deleted(self) -> None:
        with damage_errors(self._state):
            self._database.execute("VACUUM")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Any change ends the mark."""
        with damage_errors(self._state), self._database as database:
            database.execute("PRAGMA cache_spill = OFF")  # or readers would wait for all of it
            database.execute("BEGIN IMMEDIATE")
            database.execute("DELETE FROM mark")
            yield database
