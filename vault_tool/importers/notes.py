"""What an importer hands to the pipeline, and the reading of files that all importers share."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError, reason_of
from vault_tool.importers.report import ImportReport
from vault_tool.machine.projects import ProjectNames
from vault_tool.memory.encoding import WESTERN, decode, encoding_of
from vault_tool.memory.file_rules import MAX_FILE_BYTES
from vault_tool.memory.record import Memory
from vault_tool.memory.times import from_timestamp

_HIDDEN_FOLDERS_WITH_NOTES = (".cursor", ".claude")
_MOST_JSON_LINES_BYTES = 1024**3


@dataclass(frozen=True)
class Note:
    """One note of another tool: a file, a section of a file, or a row."""

    key: str
    """Where it is on this machine."""
    folder: Path
    """The folder or file that holds it. If that is gone too, the note does not count as deleted."""
    scope: str
    source: str
    """Its name on every machine, which becomes the memory's `source`."""
    text: str
    """The note as it is. Its hash tells whether it has changed."""
    read: Callable[[str, datetime], Memory]
    """Makes the memory, given the text and the present time. An unchanged note skips this call."""
    projects: tuple[ProjectNames, ...] = ()
    """The projects that it may be from, if its folder is not itself in its project."""


class Found:
    """All that an importer found under ``root``, which is a folder or a file."""

    def __init__(self, importer: str, root: Path) -> None:
        self.importer = importer
        self.root = root
        self.notes: list[Note] = []
        self.report = ImportReport(root)
        self.is_complete = True
        """Whether the whole source was read. If not, a missing note does not count as deleted."""

    def files_under(self, folder: Path) -> Iterator[Path]:
        """Walk a folder in sorted order, and report the folders that are left out."""

        def report_failure(error: OSError) -> None:
            self.report.skip(error.filename, "unreadable", error.strerror or "it cannot be listed")

        for parent, folder_names, file_names in os.walk(folder, onerror=report_failure):
            folder_names.sort()
            for name in list(folder_names):
                if _holds_no_notes(Path(parent, name)):
                    self.report.ignore(Path(parent, name), "a hidden, linked or installed folder")
                    folder_names.remove(name)  # so that the walk does not enter it
            for name in sorted(file_names):
                yield Path(parent, name)

    def json_lines(self, file: Path) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield `file:line` and the JSON object of each line. Report the lines that hold none."""
        if not file.is_file():
            raise VaultError("not_found", f"{file} is not a file", "check the path")
        text = self.read(file, _MOST_JSON_LINES_BYTES) or ""
        for number, line in enumerate(text.split("\n"), 1):
            if not line.strip():
                continue
            try:
                value = json.loads(line)
            except (ValueError, RecursionError):
                value = None
            if isinstance(value, dict):
                yield f"{file}:{number}", value
            else:
                self.report.skip(f"{file}:{number}", "invalid", "it is not a JSON object")

    def read(self, file: Path, limit: int = 2 * MAX_FILE_BYTES) -> str | None:
        """Return a file's text, or None with the reason in the report."""
        try:
            if file.stat().st_size > limit:
                self.report.skip(file, "invalid", f"it is over {limit // 1024} KiB; split it")
                return None
            if not file.is_file():
                raise ValueError("it is not a regular file")
            data = file.read_bytes()
            text = decode(data)
        except (OSError, ValueError) as error:
            self.report.skip(file, "unreadable", reason_of(error))
            return None
        if encoding_of(data) == WESTERN:
            self.report.guessed.append({"path": str(file), "encoding": "Windows-1252"})
        if not text.strip():
            self.report.skip(file, "empty", "it is empty")
            return None
        return text


def saved_at(file: Path, now: datetime) -> datetime:
    """Return when a file was saved. A time that is unknown or in the future counts as now."""
    try:
        return min(now, from_timestamp(file.stat().st_mtime))
    except (OSError, ValueError, OverflowError):
        return now


def _holds_no_notes(folder: Path) -> bool:
    is_hidden = folder.name.startswith(".") and folder.name not in _HIDDEN_FOLDERS_WITH_NOTES
    return is_hidden or folder.name == "node_modules" or folder.is_symlink()
