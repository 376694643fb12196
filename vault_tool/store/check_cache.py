"""Keeps what the rules found in each file, so that a command parses only files that are new."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from functools import cached_property

from vault_tool.machine.databases import Database
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.faults import Fault
from vault_tool.memory.file_rules import RULES_VERSION, CheckedFile
from vault_tool.memory.outline import Outline
from vault_tool.store.baseline import NO_BASELINE, Baseline, baseline_from

_TABLES = ["verdicts (key PRIMARY KEY, verdict)", "baseline (data)"]
_UNAVAILABLE = (sqlite3.OperationalError, OSError)
_KEYS_IN_A_QUERY = 500
_MOST_SINGLE_QUERIES = 50
"""A process that looks up more files one by one is going through the vault, and loads them all."""


class CheckCache:
    """The results of checking files, in SQLite, keyed by each file's content and path.

    If the database is busy, full or read-only, the files are checked again, which only costs time.
    """

    def __init__(self, state: LocalState) -> None:
        self.file = state.path(StateFile.CHECK_CACHE, str(RULES_VERSION))
        self._database = Database(self.file, _TABLES, wait=2, pragmas=["synchronous = OFF"])
        self._known: dict[str, CheckedFile] = {}
        self._undecoded: dict[str, str | None] = {}
        """The rows that have been loaded. None stands for a key that has no row."""
        self._unsaved: list[str] = []
        self._single_queries = 0

    def get(self, key: str) -> CheckedFile | None:
        if key not in self._known:
            if key not in self._undecoded:
                self._load_one(key)
            with suppress(ValueError, TypeError):  # there is no row, or it is damaged
                self._known[key] = _decode(self._undecoded.get(key) or "")
                del self._undecoded[key]
        return self._known.get(key)

    def load(self, keys: Sequence[str]) -> None:
        """Read these rows at once, which is quicker than to have `get` do it for each."""
        keys = [key for key in keys if key not in self._known and key.isprintable()]
        self._undecoded.update(dict.fromkeys(keys))
        with suppress(*_UNAVAILABLE), closing(self._database):
            for start in range(0, len(keys), _KEYS_IN_A_QUERY):
                some = keys[start : start + _KEYS_IN_A_QUERY]
                query = f"SELECT key, verdict FROM verdicts WHERE key IN (?{',?' * len(some[1:])})"
                self._undecoded.update(self._database.rows(query, *some))

    def add(self, key: str, checked: CheckedFile) -> None:
        self._known[key] = checked
        self._undecoded.pop(key, None)
        if key.isprintable():  # SQLite refuses a path that is not valid Unicode
            self._unsaved.append(key)

    def save(self) -> None:
        rows = ((key, json.dumps(self._known[key])) for key in self._unsaved)
        if self._unsaved:
            with suppress(*_UNAVAILABLE), closing(self._database):
                self._database.write({"INSERT OR REPLACE INTO verdicts VALUES (?, ?)": rows})
        self._unsaved = []

    @cached_property
    def baseline(self) -> Baseline:
        with suppress(*_UNAVAILABLE), closing(self._database):
            return baseline_from(self._database.first_blob("baseline", "data"))
        return NO_BASELINE

    def save_baseline(self, baseline: Baseline) -> None:
        data = baseline.to_bytes()
        self.baseline = baseline_from(data)  # so that its files count as unchanged
        with suppress(*_UNAVAILABLE), closing(self._database):
            self._database.write(
                {"DELETE FROM baseline": [()], "INSERT INTO baseline VALUES (?)": [(data,)]}
            )

    def keep_only(self, keys: Collection[str]) -> None:
        """Erase all other results and the baseline, which hold the titles of earlier files."""
        self._unsaved = [key for key in self._unsaved if key in keys]
        self.baseline = NO_BASELINE
        with suppress(*_UNAVAILABLE), closing(self._database):
            saved = self._database.rows("SELECT key FROM verdicts")
            unwanted = [row for row in saved if row[0] not in keys]
            self._database.write(
                {"DELETE FROM verdicts WHERE key = ?": unwanted, "DELETE FROM baseline": [()]}
            )
            self._database.compact()

    def clear(self) -> None:
        self._known.clear()
        self._undecoded.clear()
        self.keep_only(())

    def _load_one(self, key: str) -> None:
        self._single_queries += 1
        if self._single_queries < _MOST_SINGLE_QUERIES:
            self.load([key])
        elif self._single_queries == _MOST_SINGLE_QUERIES:
            with suppress(*_UNAVAILABLE), closing(self._database):
                self._undecoded.update(self._database.rows("SELECT key, verdict FROM verdicts"))


def _decode(text: str) -> CheckedFile:
    outline, faults, *rest = json.loads(text)
    if outline:
        outline = Outline(*outline)
    return CheckedFile(outline, [Fault(*fault) for fault in faults], *rest)
