"""What this machine last imported from each source: the base of the next three-way merge.

If this database is lost, the next import makes it again. A source that has changed in between is
kept as a conflict. No text is lost.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vault_tool.machine.databases import Database
from vault_tool.machine.state import LocalState, StateFile

# An earlier release writes whole rows to the first table, so that one can get no more columns.
_TABLES = (
    "seen (key PRIMARY KEY, importer, root, folder, id, digest, gone, base)",
    "past (key PRIMARY KEY, digests)",
    "missing (key PRIMARY KEY)",
)
_TABLE_NAMES = ("seen", "past", "missing")


class ImportedSource(NamedTuple):
    """One note of another tool, as it was when this machine last imported it."""

    key: str
    """Where the note is on this machine. This and ``folder`` are copied from its `Note`."""
    importer: str
    root: str
    folder: str
    id: str
    """The id of the memory that the note went into."""
    hash: str
    is_gone: bool = False
    """The source was deleted, and this machine retired the memory for it."""


@dataclass
class Updates:
    """What one import has to save. Each string is a source's key."""

    sources: dict[str, tuple[ImportedSource, bytes | None]] = field(default_factory=dict)
    """Each source with its base."""
    past_versions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    missing: set[str] = field(default_factory=set)
    no_longer_missing: set[str] = field(default_factory=set)


class LastImported:
    def __init__(self, state: LocalState) -> None:
        self._file = state.path(StateFile.LAST_IMPORTED)
        self._database = Database(self._file, _TABLES, wait=60)

    def sources(self, memory_id: str | None = None) -> dict[str, ImportedSource]:
        """Return every source, or those that went into one memory, by their keys."""
        query = "SELECT key, importer, root, folder, id, digest, gone FROM seen"
        rows = self._rows(f"{query} WHERE id = ?", memory_id) if memory_id else self._rows(query)
        for *texts, _is_gone in rows:
            if not all(isinstance(text, str) for text in texts):
                self._database.discard()
                return {}
        return {row[0]: ImportedSource(*row) for row in rows}

    def base(self, key: str) -> bytes | None:
        """Return the rendered draft of a source at its last import, before any merge."""
        for (base,) in self._rows("SELECT base FROM seen WHERE key = ?", key):
            return base if isinstance(base, bytes) else None
        return None

    def past_versions(self, key: str) -> set[str]:
        """Return the versions that a source has moved on from, and its present one.

        The set is empty if only an earlier release has imported the source.
        """
        for (digests,) in self._rows("SELECT digests FROM past WHERE key = ?", key):
            return set(str(digests).split())
        return set()

    def missing(self) -> set[str]:
        """Return the keys of the sources that are gone, and wait for the user to confirm that."""
        return {key for (key,) in self._rows("SELECT key FROM missing JOIN seen USING (key)")}

    def save(self, updates: Updates) -> None:
        statements = _deletions(updates.dropped)
        statements["DELETE FROM missing WHERE key = ?"] += _as_rows(updates.no_longer_missing)
        statements["INSERT OR REPLACE INTO missing VALUES (?)"] = _as_rows(updates.missing)
        statements["INSERT OR REPLACE INTO seen VALUES (?,?,?,?,?,?,?,?)"] = [
            (*source, base) for source, base in updates.sources.values()
        ]
        statements["INSERT OR REPLACE INTO past VALUES (?,?)"] = [
            (key, " ".join(sorted(versions))) for key, versions in updates.past_versions.items()
        ]
        self._database.write(statements)

    def erase(self, forgotten_keys: Iterable[str], purged_keys: Iterable[str]) -> None:
        """Erase the text of the forgotten sources, and all that is known of the purged ones."""
        statements = _deletions(purged_keys)
        statements["UPDATE seen SET base = NULL WHERE key = ?"] = _as_rows(forgotten_keys)
        self._database.write(statements)
        self._database.compact()

    def close(self) -> None:
        self._database.close()

    def _rows(self, query: str, *values: object) -> list[Any]:
        if not self._file.exists():  # only an import makes the file
            return []
        return self._database.rows(query, *values)


def _deletions(keys: Iterable[str]) -> dict[str, list[tuple[object, ...]]]:
    rows = _as_rows(keys)
    return {f"DELETE FROM {table} WHERE key = ?": list(rows) for table in _TABLE_NAMES}


def _as_rows(keys: Iterable[str]) -> list[tuple[object, ...]]:
    return [(key,) for key in keys]
