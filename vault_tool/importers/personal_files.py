"""Reads a client's file of personal instructions, which holds for every project."""

import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.importers.dates import Dates
from vault_tool.importers.foreign_note import ForeignNote
from vault_tool.importers.notes import MOST_BYTES_TO_SPLIT, Found, Note, packed
from vault_tool.importers.sections import Section, split_sections
from vault_tool.machine import client_folders
from vault_tool.machine.checkouts import assigned_scopes
from vault_tool.machine.projects import ProjectNames, project_named
from vault_tool.memory.code_blocks import LIST_MARKER
from vault_tool.memory.display import cut
from vault_tool.memory.foreign_frontmatter import read_note
from vault_tool.memory.ids import short_hash
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.secrets import redact
from vault_tool.memory.tidy import one_line

_SAVED_BY_GEMINI = "Gemini Added Memories"
_LONGEST_TITLE = 100


class _Place(NamedTuple):
    folder: Callable[[], Path]
    patterns: tuple[str, ...]


PLACES = {
    "codex": _Place(client_folders.codex_dir, ("AGENTS.md",)),
    "copilot": _Place(
        client_folders.copilot_dir, ("copilot-instructions.md", "instructions/**/*.instructions.md")
    ),
    "gemini": _Place(client_folders.gemini_dir, ("GEMINI.md",)),
    "opencode": _Place(client_folders.opencode_dir, ("AGENTS.md",)),
}


def files_of(client: str, folder: Path | None = None) -> list[Path]:
    """Return a client's personal files, in ``folder`` or else where it keeps them."""
    place = PLACES.get(client)
    if not place:
        return []
    files = []
    for pattern in place.patterns:
        files += sorted((folder or place.folder()).glob(pattern))
    return files


def project_of(folder: Path) -> ProjectNames:
    """Return the project of the personal files in a folder. Any project may have added to them."""
    assigned = assigned_scopes().get(str(folder))
    if assigned:
        return project_named(assigned)
    return ProjectNames(GLOBAL, is_traced=False)


def add_facts(found: Found, file: Path, folder: Path, projects: tuple[ProjectNames, ...]) -> None:
    """Add a note for each section of a file, or for each item of a plain list of facts."""
    text = found.read(file, MOST_BYTES_TO_SPLIT)
    if not text:
        return
    dates = Dates(folder)
    name = unicodedata.normalize("NFC", file.relative_to(folder).as_posix())
    fields, body = read_note(text)
    for section in _facts_in(body):
        anchor = (
            "#" + redact(unicodedata.normalize("NFC", section.name), ()) if section.name else ""
        )
        source = f"{found.importer}:{name}{anchor}"
        read = partial(_read, file, dates, section.title)
        note = Note(
            f"{file}{anchor}",
            folder,
            projects[0].scope,
            source,
            packed(_with_paths(section.text, fields)),
            read,
        )
        found.notes.append(replace(note, projects=projects, repeat=section.repeat))


def _with_paths(text: str, fields: dict[str, Any]) -> str:
    """Keep the files that Copilot's `applyTo` names, under the key that cues are guessed from."""
    globs = re.findall(r"(?:[^\s,{]|\{[^}]*\})+", str(fields.get("applyTo") or ""))
    if not globs or "**" in globs:
        return text
    return f"---\npaths: {json.dumps(globs)}\n---\n{text}"


def _facts_in(body: str) -> list[Section]:
    """An item is named by its text, so that its name stays when other items come and go."""
    facts = {}
    for section in split_sections(body):
        is_under_no_subject = section.name in ("", _SAVED_BY_GEMINI)
        is_under_no_subject |= section.name.startswith(f"{_SAVED_BY_GEMINI} (")
        text = re.sub(r"\A(?:\s*#{1,6} .*)+", "", section.text).strip()
        if is_under_no_subject and re.match(LIST_MARKER, text):
            for item in re.split(rf"(?m)^(?:{LIST_MARKER})", text)[1:]:
                name = short_hash(one_line(item).encode(errors="replace"))
                if item.strip():
                    facts[name] = Section(name, "", item.strip(), repeat=0)
        elif text:
            facts[section.name] = section
    return list(facts.values())


def _read(file: Path, dates: Dates, title: str, text: str, now: datetime) -> Memory:
    note = ForeignNote(text)
    first_line = one_line(redact(note.body.strip(), ()).partition("\n")[0])
    title = title or cut(first_line, _LONGEST_TITLE)
    return note.to_memory("", dates.of(note, file, now), now, "user", title)
