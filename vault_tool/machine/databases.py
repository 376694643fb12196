"""The SQLite files of local state.

None holds the only copy of a memory, so a damaged one is simply deleted and made again.
"""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Row = Sequence[Any]
_DAMAGE_ERROR_NAMES = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
# Damage to a text, to the header or to a table's columns has no error name of its own.
_DAMAGE_MESSAGES = ("Could not decode", "unsupported file format", "no such column", "table ")


class Database:
    """A file that is made when it is first used, and made again, empty, whenever it is damaged.

    A file that is only busy, full or read-only is left alone, and raises sqlite3.OperationalError.
    """

    def __init__(
        self, file: Path, tables: Sequence[str], *, wait: float, pragmas: Sequence[str] = ()
    ) -> None:
        """Describe the database, without opening it yet.

        Each of ``tables`` is a name with its columns, as in `CREATE TABLE`. ``wait`` is how many
        seconds to wait for a lock.
        """
        self._file = file
        self._wait = wait
        self._setup = [f"PRAGMA {pragma}" for pragma in pragmas]
        self._setup += [f"CREATE TABLE IF NOT EXISTS {table}" for table in tables]
        self._connection: sqlite3.Connection | None = None

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._run(lambda connection: connection.execute(query, values).fetchall())

    def first_blob(self, table: str, column: str) -> bytes:
        """Read a large value in a table's first row, without the copies that a query makes.

        Raises sqlite3.OperationalError if there is none.
        """

        def read(connection: sqlite3.Connection) -> bytes:
            with connection.blobopen(table, column, 1, readonly=True) as blob:
                return blob.read()

        return self._run(read)

    def write(self, rows_by_statement: Mapping[str, Iterable[Row]]) -> None:
        """Run each statement once for each of its rows, all in one transaction."""
        batches = {statement: list(rows) for statement, rows in rows_by_statement.items()}

        def write_all(connection: sqlite3.Connection) -> None:
            with connection:
                for statement, rows in batches.items():
                    connection.executemany(statement, rows)

        self._run(write_all)

    def compact(self) -> None:
        """Write the file again, so that nothing which was deleted can still be read in it."""
        self.rows("VACUUM")
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def discard(self) -> None:
        """Delete the file and its journals. A caller that finds invalid rows must do this."""
        self.close()
        for ending in ("", "-journal", "-wal", "-shm"):
            Path(f"{self._file}{ending}").unlink(missing_ok=True)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Call ``work`` with a connection. If the file is damaged, discard it and try once more."""
        try:
            return work(self._connect())
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            self.close()
            if not _is_damage(error):
                raise
        self.discard()
        return work(self._connect())

    def _connect(self) -> sqlite3.Connection:
        if not self._connection:
            self._connection = sqlite3.connect(self._file, timeout=self._wait)
            for statement in self._setup:
                self._connection.execute(statement)
        return self._connection


def _is_damage(error: Exception) -> bool:
    if isinstance(error, UnicodeDecodeError):  # SQLite's message quotes the damaged bytes
        return True
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(_DAMAGE_ERROR_NAMES) or str(error).startswith(_DAMAGE_MESSAGES)
