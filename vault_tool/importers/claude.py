"""Claude Code's auto-memory: ``projects/<project>/memory/``, one markdown file a note."""

import os
import unicodedata
from functools import partial
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.importers.foreign_note import ForeignNote
from vault_tool.importers.notes import Found, Note, saved_at
from vault_tool.machine.claude_notes import claude_dir, scope_of_claude_project, shared_notes_folder
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL

_TYPES = ("user", "feedback", "project", "reference")


def default_root() -> Path:
    return claude_dir() / "projects"


def find(root: Path | None = None) -> Found:
    """``root`` is the projects folder, the folder above it, one project, or one memory folder."""
    if root and not root.is_dir():
        fix = f"give Claude Code's projects folder, such as {default_root()}"
        raise VaultError("not_found", f"{root} is not a folder", fix)
    found = Found("claude", Path(os.path.abspath(root or default_root())))
    for folder, scope in _memory_folders(found.root):
        for file in found.files_under(folder):
            if file.name.lower() == "memory.md":
                found.report.ignore(file, "an index of the other notes")
            elif file.suffix.lower() != ".md" or file.name.startswith("."):
                found.report.ignore(file, "not a markdown note")
            elif text := found.read(file):
                name = unicodedata.normalize("NFC", file.relative_to(folder).as_posix())
                note = Note(str(file), folder, scope, f"claude:{name}", text, partial(_read, file))
                found.notes.append(note)
    return found


def _memory_folders(root: Path) -> list[tuple[Path, str]]:
    patterns = ("*/memory", "projects/*/memory", "memory")
    folders = next(filter(None, ([*filter(Path.is_dir, root.glob(p))] for p in patterns)), [])
    if not folders and root.name == "memory":
        folders = [root]
    scoped = [(folder, scope_of_claude_project(folder.parent.name)) for folder in sorted(folders)]
    if root == default_root():
        if (shared := shared_notes_folder()) and shared.is_dir():
            scoped.append((shared, GLOBAL))
    elif not scoped and any(root.glob("*.md")):
        scoped.append((root, GLOBAL))
    return scoped


def _read(file: Path, text: str) -> Memory:
    note = ForeignNote(text)
    note.take(_is_memory, "node_type")
    named_type = next((kind for kind in _TYPES if file.stem.startswith(kind)), "project")
    return note.memory(unicodedata.normalize("NFC", file.stem), saved_at(file), named_type)


def _is_memory(value: object) -> None:
    if value != "memory":
        raise ValueError
