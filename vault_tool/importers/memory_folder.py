"""Reads a folder of notes with a `MEMORY.md`, as Claude Code and Gemini keep for each project."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_tool.importers.dates import Dates
from vault_tool.importers.foreign_note import ForeignNote
from vault_tool.importers.memory_md import NOTE_TYPES, sections_with_facts
from vault_tool.importers.notes import MOST_BYTES_TO_SPLIT, Found, Note, packed
from vault_tool.machine.projects import ProjectNames
from vault_tool.memory.record import Memory
from vault_tool.memory.secrets import redact

_TYPE_BY_HEADING = {
    r"user|about the user|(?:user )?(?:preferences|profile)": "user",
    r"(?:user )?feedback": "feedback",
    r"references?": "reference",
}


class NotesOfAProject(NamedTuple):
    folder: Path
    projects: tuple[ProjectNames, ...]
    """Each project that the folder may be for, the likeliest first."""


def add_notes(found: Found, files: Iterable[Path], place: NotesOfAProject) -> None:
    """Add a note for each of a folder's files, and for each section of facts in its index."""
    folder, projects = place
    dates = Dates(folder)
    for file in files:
        if file.suffix.lower() != ".md" or file.name.startswith("."):
            found.report.ignore(file, "not a markdown note")
            continue
        is_index = file.name.lower() == "memory.md"
        text = found.read(file, MOST_BYTES_TO_SPLIT) if is_index else found.read(file)
        if not text:
            continue
        name = unicodedata.normalize("NFC", file.relative_to(folder).as_posix())
        source, read = f"{found.importer}:{name}", partial(_read, file, dates)
        note = Note(str(file), folder, projects[0].scope, source, packed(text), read, projects)
        if is_index:
            _add_sections(found, note, dates)
        else:
            found.notes.append(note)


def _add_sections(found: Found, whole: Note, dates: Dates) -> None:
    """Add a note for each section of a `MEMORY.md` that has facts of its own."""
    file = Path(whole.key)
    sections = sections_with_facts(whole.text, file.parent)
    if not sections:
        found.report.ignore(file, "an index of the other notes")
    for section in sections:
        name = redact(unicodedata.normalize("NFC", section.name), ())
        anchor = f"#{name}" if name else ""
        note = replace(
            whole,
            key=whole.key + anchor,
            source=whole.source + anchor,
            data=packed(section.text),
            read=partial(_read_section, file, dates, section.title or file.name),
            repeat=section.repeat,
        )
        found.notes.append(note)


def _read_section(file: Path, dates: Dates, title: str, text: str, now: datetime) -> Memory:
    note = ForeignNote(text)
    note_type = "project"
    for heading, its_type in _TYPE_BY_HEADING.items():
        if re.fullmatch(heading, title.partition(":")[0].lower()):
            note_type = its_type
    return note.to_memory("", dates.of(note, file, now), now, note_type, title)


def _read(file: Path, dates: Dates, text: str, now: datetime) -> Memory:
    note = ForeignNote(text)
    note.take(_drop_if_memory, "node_type")
    name = unicodedata.normalize("NFC", file.stem)
    return note.to_memory(name, dates.of(note, file, now), now, default_type=_type_in(name))


def _type_in(name: str) -> str:
    """Return the type that a file's name starts with, or `project` if it starts with none."""
    for note_type in NOTE_TYPES:
        if name.startswith(note_type):
            return note_type
    return "project"


def _drop_if_memory(value: object) -> None:
    """Let `take` remove `node_type: memory`, which says nothing. Other values stay in `extra`."""
    if value != "memory":
        raise ValueError
