"""Keeps what the rules found in each file, so that a command parses only files that are new."""

import json
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from functools import cached_property
from typing import Any

from vault_tool.machine.databases import Database
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.faults import Fault
from vault_tool.memory.file_rules import RULES_VERSION, CheckedFile
from vault_tool.memory.outline import Outline

_TABLE = "verdicts (key PRIMARY KEY, verdict)"
_UNAVAILABLE = (sqlite3.OperationalError, OSError)


class CheckCache:
    """The results of checking files, in SQLite, keyed by each file's content and path.

    If the database is busy, full or read-only, the files are checked again, which only costs time.
    """

    def __init__(self, state: LocalState) -> None:
        file = state.path(StateFile.CHECK_CACHE, str(RULES_VERSION))
        self.file = file
        self._database = Database(file, [_TABLE], wait=2, pragmas=["synchronous = OFF"])
        self._unsaved: list[str] = []

    @cached_property
    def known(self) -> dict[str, CheckedFile]:
        with suppress(*_UNAVAILABLE), closing(self._database):
            rows = self._database.rows("SELECT key, verdict FROM verdicts")
            try:
                return _decode(rows)
            except (ValueError, TypeError):
                self._database.discard()
        return {}

    def add(self, key: str, checked: CheckedFile) -> None:
        self.known[key] = checked
        if key.isprintable():  # SQLite refuses a path that is not valid Unicode
            self._unsaved.append(key)

    def save(self) -> None:
        rows = [(key, json.dumps(self.known[key])) for key in self._unsaved]
        self._unsaved = []
        if rows:
            with suppress(*_UNAVAILABLE), closing(self._database):
                self._database.write({"INSERT OR REPLACE INTO verdicts VALUES (?, ?)": rows})

    def keep_only(self, keys: Collection[str]) -> None:
        """Erase all other results, since they hold the titles and cues of earlier files."""
        self._unsaved = [key for key in self._unsaved if key in keys]
        with suppress(*_UNAVAILABLE), closing(self._database):
            saved = self._database.rows("SELECT key FROM verdicts")
            unwanted = [row for row in saved if row[0] not in keys]
            self._database.write({"DELETE FROM verdicts WHERE key = ?": unwanted})
            self._database.compact()

    def clear(self) -> None:
        self.known.clear()
        self._unsaved.clear()
        with suppress(*_UNAVAILABLE), closing(self._database):
            self._database.write({"DELETE FROM verdicts": [()]})


def _decode(rows: list[Any]) -> dict[str, CheckedFile]:
    # To parse them as one array is several times quicker than one by one.
    values = json.loads("[" + ",".join(text for _, text in rows) + "]")
    known = {}
    for (key, _), (outline, faults, *rest) in zip(rows, values, strict=True):
        if outline:
            outline = Outline(*outline)
        known[key] = CheckedFile(outline, [Fault(*fault) for fault in faults], *rest)
    return known
