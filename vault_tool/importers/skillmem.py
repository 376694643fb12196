"""Reads skillmem's SQLite file, without writing to it."""

import json
import os
import sqlite3
import sys
from contextlib import closing, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.importers.dates import saved_at
from vault_tool.importers.foreign_note import ForeignNote, as_note
from vault_tool.importers.notes import Found, Note, packed
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL, normalise_scope
from vault_tool.memory.times import from_timestamp


def default_file() -> Path:
    if os.environ.get("SKILLMEM_DB"):
        return Path(os.environ["SKILLMEM_DB"])
    home = os.environ.get("SKILLMEM_HOME") or _data_dir() / "skillmem"
    return Path(home, "memory.db")


def find(path: Path | None = None) -> Found:
    file = Path(os.path.abspath(path or default_file()))
    if file.is_dir():
        file /= "memory.db"
    found = Found("skillmem", file)
    for row in _rows(file):
        key = f"{file}#{row['slug']}"
        if row.get("deleted_at") or row.get("lifecycle") == "archived":
            found.report.ignore(key, "deleted or archived in skillmem")
            continue
        body = _body(found, row, key)
        if body is None:
            found.passed_over.append(key)
            continue
        text = as_note(
            {"title": row.get("title"), "type": row.get("kind"), "tags": _tags(row)}, body
        )
        source = f"skillmem:{row['slug']}"
        found.notes.append(
            Note(key, file, _scope(row), source, packed(text), partial(_read, file, row))
        )
    return found


def _data_dir() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA", ""))
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def _scope(row: dict[str, Any]) -> str:
    if not row.get("project"):
        return GLOBAL
    return normalise_scope(str(row["project"]).lstrip("./"))


def _rows(file: Path) -> list[dict[str, Any]]:
    if not file.is_file():  # SQLite would wait for ever on a pipe
        message = f"{file} is not a file"
        raise VaultError("unreadable", message, "give the path of skillmem's memory.db")
    # Even a reader leaves journal files beside the database, unless it opens it as immutable.
    # That is only right when there is no write-ahead log to read.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute("SELECT * FROM memory_items ORDER BY slug")]
    except sqlite3.Error as error:
        message = f"{file} cannot be read as skillmem's database: {error}"
        raise VaultError("unreadable", message, "give the path of its memory.db") from None


def _body(found: Found, row: dict[str, Any], key: str) -> str | None:
    """Return a row's whole text, or None with the reason in the report.

    skillmem keeps a long text in a file, and only an excerpt in the row.
    """
    if not row.get("body_path"):
        return str(row.get("body") or "")
    for folder in (found.root.parent / "docs", default_file().parent / "docs"):
        file = (folder / row["body_path"]).resolve()
        if file.is_relative_to(folder.resolve()) and file.is_file():
            return found.read(file)
    found.report.skip(key, "unreadable", f"its text, docs/{row['body_path']}, is missing")
    return None


def _tags(row: dict[str, Any]) -> list[str]:
    with suppress(ValueError, TypeError):
        return [str(tag) for tag in json.loads(row.get("tags") or "[]")]
    return [str(row["tags"])]


def _read(file: Path, row: dict[str, Any], text: str, now: datetime) -> Memory:
    try:
        written = from_timestamp(int(row.get("created_at") or ""))
    except (TypeError, ValueError, OverflowError, OSError):
        written = saved_at(file, now)
    # `note` is both skillmem's default kind, and that of its older recaps.
    is_older_recap = row.get("kind") == "note" and row["slug"].startswith("session-")
    is_recap = row.get("kind") == "session" or is_older_recap
    default_type = "recap" if is_recap else "project"
    return ForeignNote(text).to_memory(row["slug"], written, now, default_type)
