"""A cache of the rules' verdicts, so that a command parses only files that it has never seen."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from vault_tool.memory.faults import Fault
from vault_tool.memory.file_rules import RULES_VERSION, CheckedFile
from vault_tool.memory.outline import Outline


class CheckCache:
    def __init__(self, folder: Path) -> None:
        self._file = folder / f"verdicts-{RULES_VERSION}.sqlite"
        self._unsaved: list[str] = []

    @cached_property
    def known(self) -> dict[str, CheckedFile]:
        with self._connect() as db:
            rows = db.execute("SELECT key, verdict FROM verdicts").fetchall()
            decoded = json.loads(f"[{','.join(row[1] for row in rows)}]")
            return {
                row[0]: CheckedFile(
                    outline and Outline._make(outline), [*map(Fault._make, faults)], record
                )
                for row, (outline, faults, record) in zip(rows, decoded, strict=True)
            }
        return {}

    def note(self, key: str, verdict: CheckedFile) -> None:
        self.known[key] = verdict
        self._unsaved.append(key)

    def save(self) -> None:
        keys, self._unsaved = self._unsaved, []
        if rows := [(key, json.dumps(self.known[key])) for key in keys if key.isprintable()]:
            with self._connect() as db:
                db.executemany("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", rows)

    def clear(self) -> None:
        self.known.clear()
        self._unsaved.clear()
        with self._connect() as db:
            db.execute("DELETE FROM verdicts")

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """A cache that is busy, full or read-only costs only time; a damaged one is dropped."""
        try:
            db = sqlite3.connect(self._file, timeout=2)
        except sqlite3.Error:
            db = sqlite3.connect(":memory:")
        try:
            with closing(db), db:
                with suppress(sqlite3.Error):
                    db.execute("PRAGMA synchronous = OFF")
                    db.execute("CREATE TABLE IF NOT EXISTS verdicts (key PRIMARY KEY, verdict)")
                yield db
        except sqlite3.OperationalError:
            pass
        except (sqlite3.Error, ValueError, TypeError):
            with suppress(OSError):
                self._file.unlink()
