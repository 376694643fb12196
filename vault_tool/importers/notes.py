"""What an importer hands over, and the report that accounts for every file."""

import hashlib
import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.memory.encoding import WESTERN, decode, encoding_of
from vault_tool.memory.file_rules import MAX_FILE_BYTES, conflict_line
from vault_tool.memory.record import Memory
from vault_tool.memory.secrets import redact
from vault_tool.memory.times import in_utc

_NOTE_FOLDERS = (".cursor", ".claude")
_LARGEST_LIST = 1024**3


@dataclass(frozen=True)
class Note:
    key: str
    """Where it is on this machine."""
    folder: Path
    """While this exists, a note that is missing from it has been deleted."""
    scope: str
    source: str
    text: str
    """The source as it is, for its digest."""
    read: Callable[[str], Memory]
    """Makes the memory from the text. It is called only for a note that has changed."""


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    retired: int = 0
    ignored: list[dict[str, str]] = field(default_factory=list)
    """Files that are not notes."""
    skipped: list[dict[str, str]] = field(default_factory=list)
    """Notes that were left out. ``code`` is excluded, forgotten, empty, unreadable or invalid."""
    guessed: list[dict[str, str]] = field(default_factory=list)
    """Files that were not in Unicode, and the code page that they were read in."""
    redacted: list[dict[str, str]] = field(default_factory=list)
    conflicts: list[dict[str, str]] = field(default_factory=list)

    def ignore(self, path: object, reason: str) -> None:
        self.ignored.append({"path": str(path), "reason": reason})

    def skip(self, path: object, code: str, reason: str) -> None:
        self.skipped.append({"path": str(path), "code": code, "reason": reason})

    def failures(self) -> list[dict[str, str]]:
        """The notes that were meant to come in, and could not."""
        return [entry for entry in self.skipped if entry["code"] in ("unreadable", "invalid")]

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass
class Found:
    """All that an importer found under ``root``."""

    importer: str
    root: Path
    notes: list[Note] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    is_complete: bool = True
    """If not, a note's absence does not show that it was deleted."""

    def files_under(self, folder: Path) -> Iterator[Path]:
        def failed(error: OSError) -> None:
            self.report.skip(error.filename, "unreadable", error.strerror or "it cannot be listed")

        for parent, folders, names in os.walk(folder, onerror=failed):
            for name in sorted(folders):
                is_hidden = name.startswith(".") and name not in _NOTE_FOLDERS
                if is_hidden or name == "node_modules" or Path(parent, name).is_symlink():
                    self.report.ignore(Path(parent, name), "a hidden, linked or installed folder")
                    folders.remove(name)
            folders.sort()
            yield from (Path(parent, name) for name in sorted(names))

    def json_lines(self, file: Path) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each object, with its place."""
        if not file.is_file():
            raise VaultError("not_found", f"{file} is not a file", "check the path")
        for number, line in enumerate((self.read(file, _LARGEST_LIST) or "").split("\n"), 1):
            try:
                if line.strip():
                    yield f"{file}:{number}", {**json.loads(line)}
            except (ValueError, TypeError, RecursionError):
                self.report.skip(f"{file}:{number}", "invalid", "it is not a JSON object")

    def read(self, file: Path, limit: int = 2 * MAX_FILE_BYTES) -> str | None:
        """A file's text; or None, with the reason in the report."""
        try:
            if file.stat().st_size > limit:
                self.report.skip(file, "invalid", f"it is over {limit // 1024} KiB; split it")
                return None
            if not file.is_file():
                raise ValueError("it is not a regular file")
            text = decode(data := file.read_bytes())
            if encoding_of(data) == WESTERN:
                self.report.guessed.append({"path": str(file), "encoding": "Windows-1252"})
        except (OSError, ValueError) as error:
            self.report.skip(file, "unreadable", getattr(error, "strerror", None) or str(error))
            return None
        if not text.strip():
            self.report.skip(file, "empty", "it is empty")
            return None
        return text


def source_hash(text: str) -> str:
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()[:16]


def saved_at(file: Path) -> datetime:
    try:
        return min(system_clock(), in_utc(datetime.fromtimestamp(file.stat().st_mtime, UTC)))
    except (OSError, ValueError, OverflowError):
        return system_clock()


def made_safe(memory: Memory, allowed: Collection[str]) -> Memory:
    """Without what the rules refuse and the owner cannot be asked about."""

    def clean(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: clean(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(clean, value))
        return redact(value, allowed) if isinstance(value, str) else value

    body = memory.body
    if conflict_line(body):  # a note about merges; indented, the markers are plainly an example
        marks = ("<<<<<<<", "=======", ">>>>>>>")
        body = "\n".join(
            f" {line}" if line.startswith(marks) else line for line in body.split("\n")
        )
    fields = {name: clean(getattr(memory, name)) for name in ("title", "description", "extra")}
    return replace(memory, body=body, **fields)
