"""skillmem's SQLite file, opened read-only."""

import json
import os
import sqlite3
import sys
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.importers.foreign_note import ForeignNote, as_note
from vault_tool.importers.notes import Found, Note, saved_at
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL, normalise_scope


def default_file() -> Path:
    data = {
        "darwin": Path.home() / "Library/Application Support",
        "win32": os.environ.get("LOCALAPPDATA", ""),
    }.get(sys.platform, os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    home = os.environ.get("SKILLMEM_HOME") or Path(str(data), "skillmem")
    return Path(os.environ.get("SKILLMEM_DB") or Path(home, "memory.db"))


def find(path: Path | None = None) -> Found:
    file = Path(os.path.abspath(path or default_file()))
    file = file / "memory.db" if file.is_dir() else file
    found = Found("skillmem", file)
    for row in _rows(file):
        key = f"{file}#{row['slug']}"
        if row.get("deleted_at") or row.get("lifecycle") == "archived":
            found.report.ignore(key, "deleted or archived in skillmem")
        elif (body := _body(found, row, key)) is not None:
            fields = {"title": row.get("title"), "type": row.get("kind"), "tags": _tags(row)}
            scope = (
                normalise_scope(str(row["project"]).lstrip("./")) if row.get("project") else GLOBAL
            )
            source, read = f"skillmem:{row['slug']}", partial(_read, file, row)
            found.notes.append(Note(key, file, scope, source, as_note(fields, body), read))
    return found


def _rows(file: Path) -> list[dict[str, Any]]:
    # Even a reader leaves journal files beside the database, unless it is told that none writes.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute("SELECT * FROM memory_items ORDER BY slug")]
    except sqlite3.Error as error:
        message = f"{file} cannot be read as skillmem's database: {error}"
        raise VaultError("unreadable", message, "give the path of its memory.db") from None


def _body(found: Found, row: dict[str, Any], key: str) -> str | None:
    """A long text is in a file, and the row has only an excerpt."""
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


def _read(file: Path, row: dict[str, Any], text: str) -> Memory:
    saved = saved_at(file)
    with suppress(TypeError, ValueError, OverflowError, OSError):
        saved = datetime.fromtimestamp(int(row.get("created_at") or ""), UTC)
    # `note` is both the default kind and that of older recaps.
    is_recap = row.get("kind") == "session" or (
        row.get("kind") == "note" and row["slug"].startswith("session-")
    )
    return ForeignNote(text).memory(row["slug"], saved, "recap" if is_recap else "project")
