"""Finds Claude Code's auto-memory: one markdown file for each note, in `projects/*/memory/`."""

import os
import unicodedata
from datetime import datetime
from functools import partial
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.importers.foreign_note import ForeignNote
from vault_tool.importers.notes import Found, Note, saved_at
from vault_tool.machine.claude_notes import (
    SOURCE_PREFIX,
    claude_projects_dir,
    scope_of_claude_project,
    shared_notes_folder,
)
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL

_TYPES = ("user", "feedback", "project", "reference")


def find(root: Path | None = None) -> Found:
    """Find the notes under ``root``, or by default in Claude Code's projects folder.

    ``root`` is the projects folder, the folder above it, one project, or one memory folder.
    """
    if root and not root.is_dir():
        fix = f"give Claude Code's projects folder, such as {claude_projects_dir()}"
        raise VaultError("not_found", f"{root} is not a folder", fix)
    found = Found("claude", Path(os.path.abspath(root or claude_projects_dir())))
    for folder, scope in _folders_with_scopes(found.root):
        for file in found.files_under(folder):
            if file.name.lower() == "memory.md":
                found.report.ignore(file, "an index of the other notes")
                continue
            if file.suffix.lower() != ".md" or file.name.startswith("."):
                found.report.ignore(file, "not a markdown note")
                continue
            text = found.read(file)
            if text:
                name = unicodedata.normalize("NFC", file.relative_to(folder).as_posix())
                source = SOURCE_PREFIX + name
                found.notes.append(
                    Note(str(file), folder, scope, source, text, partial(_read, file))
                )
    return found


def _folders_with_scopes(root: Path) -> list[tuple[Path, str]]:
    folders = _memory_folders(root)
    scoped = [(folder, scope_of_claude_project(folder.parent.name)) for folder in folders]
    if root == claude_projects_dir():
        shared = shared_notes_folder()
        if shared and shared.is_dir():
            scoped.append((shared, GLOBAL))
    elif not folders and any(root.glob("*.md")):  # a shared folder, given by its path
        scoped.append((root, GLOBAL))
    return scoped


def _memory_folders(root: Path) -> list[Path]:
    for pattern in ("*/memory", "projects/*/memory", "memory"):
        folders = sorted(path for path in root.glob(pattern) if path.is_dir())
        if folders:
            return folders
    if root.name == "memory":
        return [root]
    return []


def _read(file: Path, text: str, now: datetime) -> Memory:
    note = ForeignNote(text)
    note.take(_drop_if_memory, "node_type")
    name = unicodedata.normalize("NFC", file.stem)
    return note.to_memory(name, saved_at(file, now), now, default_type=_type_in(name))


def _type_in(name: str) -> str:
    """Return the type that a file's name starts with, or `project` if it starts with none.

    Claude Code often starts the name of a note with its type.
    """
    for note_type in _TYPES:
        if name.startswith(note_type):
            return note_type
    return "project"


def _drop_if_memory(value: object) -> None:
    """Let `take` remove `node_type: memory`, which says nothing. Other values stay in `extra`."""
    if value != "memory":
        raise ValueError
