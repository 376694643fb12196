"""What this machine last imported from each source: the base of the next three-way merge."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_TABLE = (
    "CREATE TABLE IF NOT EXISTS seen (key PRIMARY KEY, importer, root, folder, id, digest, gone, "
    "base)"
)


class ImportedSource(NamedTuple):
    key: str
    importer: str
    root: str
    folder: str
    id: str
    digest: str
    gone: bool = False
    """The source was deleted, and this machine retired the memory for it."""


class LastImported:
    """If the file is lost, the next change of a source is kept as a conflict. No text is lost."""

    def __init__(self, state: Path) -> None:
        file = state / "imports.sqlite"
        self._db = sqlite3.connect(file, timeout=60)
        try:
            self._db.execute(_TABLE)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            self._db.close()
            file.unlink()
            self._db = sqlite3.connect(file)
            self._db.execute(_TABLE)

    def all(self) -> dict[str, ImportedSource]:
        rows = self._db.execute(f"SELECT {', '.join(ImportedSource._fields)} FROM seen")
        return {row[0]: ImportedSource._make(row) for row in rows}

    def base(self, key: str) -> bytes | None:
        row = self._db.execute("SELECT base FROM seen WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def save(
        self, sightings: Iterable[tuple[ImportedSource, bytes | None]], drop: Iterable[str]
    ) -> None:
        with self._db:
            self._db.executemany("DELETE FROM seen WHERE key = ?", ((key,) for key in drop))
            rows = ((*sighting, base) for sighting, base in sightings)
            self._db.executemany("INSERT OR REPLACE INTO seen VALUES (?,?,?,?,?,?,?,?)", rows)

    def close(self) -> None:
        self._db.close()
