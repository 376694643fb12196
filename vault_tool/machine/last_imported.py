"""What this machine last imported from each source: the base of the next three-way merge.

If this database is lost, the next change of a source is kept as a conflict. No text is lost.
"""

from collections.abc import Iterable
from typing import NamedTuple

from vault_tool.machine.databases import Database
from vault_tool.machine.state import LocalState, StateFile

_TABLE = "seen (key PRIMARY KEY, importer, root, folder, id, digest, gone, base)"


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


class LastImported:
    def __init__(self, state: LocalState) -> None:
        self._database = Database(state.path(StateFile.LAST_IMPORTED), [_TABLE], wait=60)

    def sources(self) -> dict[str, ImportedSource]:
        rows = self._database.rows("SELECT key, importer, root, folder, id, digest, gone FROM seen")
        return {row[0]: ImportedSource(*row) for row in rows}

    def base(self, key: str) -> bytes | None:
        """Return the rendered draft of a source at its last import, before any merge."""
        for (base,) in self._database.rows("SELECT base FROM seen WHERE key = ?", key):
            return bytes(base) if base else None
        return None

    def save(
        self, sources: Iterable[tuple[ImportedSource, bytes | None]], dropped: Iterable[str]
    ) -> None:
        """Store each source with its base, and delete those whose keys are ``dropped``."""
        rows = [(*source, base) for source, base in sources]
        self._database.write(
            {
                "DELETE FROM seen WHERE key = ?": [(key,) for key in dropped],
                "INSERT OR REPLACE INTO seen VALUES (?,?,?,?,?,?,?,?)": rows,
            }
        )

    def erase(self, forgotten_keys: Iterable[str], purged_keys: Iterable[str]) -> None:
        """Erase the text of the forgotten sources, and all that is known of the purged ones."""
        self._database.write(
            {
                "UPDATE seen SET base = NULL WHERE key = ?": [(key,) for key in forgotten_keys],
                "DELETE FROM seen WHERE key = ?": [(key,) for key in purged_keys],
            }
        )
        self._database.compact()

    def close(self) -> None:
        self._database.close()
