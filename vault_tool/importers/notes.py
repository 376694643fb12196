"""What an importer hands to the pipeline, and the reading of files that all importers share."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError, reason_of
from vault_tool.importers.checkouts import ignored_under
from vault_tool.importers.report import ImportReport
from vault_tool.machine.projects import ProjectNames
from vault_tool.memory.encoding import WESTERN, decode, encoding_of
from vault_tool.memory.file_rules import MAX_FILE_BYTES
from vault_tool.memory.record import Memory

MOST_BYTES_TO_SPLIT = 32 * MAX_FILE_BYTES
"""The largest file that is read to be split into sections."""
_HIDDEN_FOLDERS_WITH_NOTES = (".cursor", ".claude")
_PERSONAL_NAMES = (*_HIDDEN_FOLDERS_WITH_NOTES, "CLAUDE.local.md")
"""Git ignores these because they are one person's notes, and not because a build made them."""
_MOST_JSON_LINES_BYTES = 1024**3


@dataclass(slots=True)
class Note:
    """One note of another tool: a file, a section of a file, or a row."""

    key: str
    """Where it is on this machine."""
    folder: Path
    """The folder or file that holds it. If that is gone too, the note does not count as deleted."""
    scope: str
    source: str
    """Its name on every machine, which becomes the memory's `source`."""
    data: bytes
    """The note as it is, from `packed`. This and ``read`` are gone after `release`."""
    read: Callable[[str, datetime], Memory]
    """Makes the memory, given the text and the present time. An unchanged note skips this call.

    It must pickle, since a large import calls it in another process.
    """
    projects: tuple[ProjectNames, ...] = ()
    """The projects that it may be from, if its folder is not itself in its project."""
    repeat: int = 0
    """For a section: its number among those of its file that have the same heading, from 1."""

    @property
    def text(self) -> str:
        return self.data.decode(errors="surrogatepass")

    def release(self) -> None:
        """Drop what is only needed to read it, which in a large import is most of the memory."""
        del self.data, self.read


def packed(text: str) -> bytes:
    """One dash makes a string take two bytes for each letter, and an import holds all its notes."""
    return text.encode(errors="surrogatepass")


class Found:
    """All that an importer found under ``root``, which is a folder or a file."""

    def __init__(self, importer: str, root: Path) -> None:
        self.importer = importer
        self.root = root
        self.notes: list[Note] = []
        self.report = ImportReport(root)
        self.is_complete = True
        """Whether the whole source was read. If not, a missing note does not count as deleted."""
        self.is_loss_confirmed = False
        """Whether the user has said that all the notes which are missing were meant to go."""
        self.passed_over: list[str] = []
        """What is still there, but is empty or ignored by git. Only the user retires its notes."""

    def files_under(self, folder: Path, *, heeds_git: bool = False) -> Iterator[Path]:
        """Walk a folder in sorted order, and report what is left out.

        With ``heeds_git``, that includes what git ignores, in each checkout on the way.
        """
        ignored: set[Path] = set()

        def report_failure(error: OSError) -> None:
            self.report.skip(error.filename, "unreadable", error.strerror or "it cannot be listed")

        for parent, folder_names, file_names in os.walk(folder, onerror=report_failure):
            is_in_new_checkout = parent == str(folder) or ".git" in folder_names + file_names
            if heeds_git and is_in_new_checkout:
                ignored |= ignored_under(Path(parent))
            folder_names.sort()
            for name in list(folder_names):
                if _holds_no_notes(Path(parent, name)):
                    self.report.ignore(Path(parent, name), "a hidden, linked or installed folder")
                    folder_names.remove(name)  # so that the walk does not enter it
                elif self._passes_over(Path(parent, name), ignored):
                    folder_names.remove(name)
            for name in sorted(file_names):
                if not self._passes_over(Path(parent, name), ignored):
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
        except MemoryError:
            self.report.skip(file, "invalid", "it is too large for this machine; split it")
            return None
        if encoding_of(data) == WESTERN:
            self.report.guessed.append({"path": str(file), "encoding": "Windows-1252"})
        if not text.strip():
            self.report.skip(file, "empty", "it is empty")
            self.passed_over.append(str(file))
            return None
        return text

    def _passes_over(self, path: Path, ignored: set[Path]) -> bool:
        """Return whether a file or folder is left out because git ignores it, and report it."""
        if path not in ignored or path.name in _PERSONAL_NAMES:
            return False
        self.report.ignore(path, "git ignores it")
        self.passed_over.append(str(path))
        return True


def _holds_no_notes(folder: Path) -> bool:
    is_hidden = folder.name.startswith(".") and folder.name not in _HIDDEN_FOLDERS_WITH_NOTES
    return is_hidden or folder.name == "node_modules" or folder.is_symlink()
