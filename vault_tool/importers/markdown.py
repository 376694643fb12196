"""Finds the notes in any folder of markdown: Obsidian, Basic Memory, Cursor rules, daily logs."""

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.importers.dates import DAY, Dates, day_in
from vault_tool.importers.foreign_note import ForeignNote, to_text, to_words
from vault_tool.importers.notes import MOST_BYTES_TO_SPLIT, Found, Note, packed
from vault_tool.importers.sections import Section, split_sections
from vault_tool.machine.projects import is_in_checkout, scope_of
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.display import cut
from vault_tool.memory.file_rules import MAX_FILE_BYTES
from vault_tool.memory.foreign_frontmatter import read_note
from vault_tool.memory.ids import derive_id
from vault_tool.memory.record import Memory, closed
from vault_tool.memory.scope import normalise_scope
from vault_tool.memory.tidy import tidy_list

_SUFFIXES = (".md", ".mdc", ".markdown")
_INSTRUCTION_FILES = ("claude.md", "claude.local.md", "agents.md", "gemini.md")
# How loopkit retires a note: `> INVALIDATED 2026-03-01: the service was shut down`.
_INVALIDATED_LINE = rf"(?m)^> INVALIDATED (?P<day>{DAY})\S*:\s*(?P<reason>\S.*)"
_SPLIT_FROM_BYTES = 0.9 * MAX_FILE_BYTES
"""A file of this size is split into sections. The margin is for the fields that an import adds."""
_CHARACTERS_SEARCHED_FOR_AN_ID = 2000
_LONGEST_TITLE = 200
_SUPERSEDES = "supersedes"
"""The one key whose value names other notes."""


def find(
    path: Path, state: LocalState, scope: str | None = None, collection: str | None = None
) -> Found:
    """Find the notes at ``path``, which is a folder or one file.

    ``collection`` is the folder's name on every machine, and is part of each note's `source`.
    """
    root = Path(os.path.abspath(path))
    if not root.exists():
        raise VaultError("not_found", f"{path} does not exist", "give a folder of markdown notes")
    folder = root if root.is_dir() else root.parent
    collection = _collection_of(folder, state, collection)
    scope = scope or _default_scope(folder, collection)
    found = Found("markdown", root)
    # This resolves the names in `supersedes`. It is complete by the time any note is read.
    ids_by_name: dict[str, str] = {}
    dates = Dates(folder)
    for file in _markdown_files(found):
        text = found.read(file, MOST_BYTES_TO_SPLIT)
        if not text:
            continue
        name = unicodedata.normalize("NFC", file.relative_to(folder).as_posix())
        source = f"markdown:{collection}/{name}"
        for own_name in _names_of(file, text):
            ids_by_name[own_name] = derive_id(scope, "", source=source)
        # The table of ids can be large, and a note may have to be sent to another process.
        read = partial(_read, file, dates, ids_by_name if _SUPERSEDES in text.lower() else {})
        found.notes += _split(
            file, dates, Note(str(file), folder, scope, source, packed(text), read)
        )
    return found


def _collection_of(folder: Path, state: LocalState, chosen: str | None) -> str:
    """Return a folder's collection name, and save that name for the folder's next import."""
    known = state.read(StateFile.COLLECTIONS)
    name = chosen or known.get(str(folder)) or _unused_name(folder, known)
    state.write(StateFile.COLLECTIONS, known | {str(folder): name})
    return unicodedata.normalize("NFC", name)


def _unused_name(folder: Path, known: Mapping[str, str]) -> str:
    """Return the folder's own name, with its parents' names in front if that is taken.

    The folder's own name comes first because it is likely to be the same on another machine.
    """
    taken = {name for path, name in known.items() if os.path.exists(path)}
    for depth in range(1, len(folder.parts)):
        name = "-".join(folder.parts[-depth:])
        if name not in taken:
            return name
    return "notes"


def _default_scope(folder: Path, collection: str) -> str:
    if is_in_checkout(folder):
        return scope_of(folder)
    return normalise_scope(f"local/{collection}")


def _markdown_files(found: Found) -> list[Path]:
    files = found.files_under(found.root, heeds_git=True) if found.root.is_dir() else [found.root]
    notes = []
    for file in files:
        if file.suffix.lower() in _SUFFIXES and not file.name.startswith("."):
            notes.append(file)
        else:
            found.report.ignore(file, "not a markdown note")
    return notes


def _names_of(file: Path, text: str) -> list[str]:
    """Return the names by which another note may say that it supersedes this one."""
    own_id = re.search(r"(?m)^id: *['\"]?([^'\"\n]+)", text[:_CHARACTERS_SEARCHED_FOR_AN_ID])
    if own_id:
        return [file.stem, own_id[1].strip()]
    return [file.stem]


def _split(file: Path, dates: Dates, whole: Note) -> list[Note]:
    """Make a note of each section of a file that holds many facts, or is too large for one."""
    has_many_facts = file.name.lower() in _INSTRUCTION_FILES or re.fullmatch(DAY, file.stem)
    if not has_many_facts and len(whole.text.encode()) < _SPLIT_FROM_BYTES:
        return [whole]
    _, body = read_note(whole.text)
    frontmatter = whole.text.removesuffix(body)
    notes = []
    for number, section in enumerate(split_sections(body)):
        anchor = f"#{section.name}" if section.name else ""
        note = replace(
            whole,
            key=whole.key + anchor,
            source=whole.source + anchor,
            data=packed(f"{frontmatter}\n{section.text}"),
            read=partial(_read_section, file, dates, section, is_first=number == 0),
            repeat=section.repeat,
        )
        notes.append(note)
    return notes


def _read(
    file: Path, dates: Dates, ids_by_name: Mapping[str, str], text: str, now: datetime
) -> Memory:
    note = ForeignNote(text)
    written = dates.of(note, file, now)
    names = [note.rest[key] for key in ("id", "permalink") if isinstance(note.rest.get(key), str)]
    supersedes = note.take(partial(_to_ids, ids_by_name), _SUPERSEDES) or ()
    is_cursor_rule = file.suffix == ".mdc"
    default_type = "feedback" if is_cursor_rule else "project"
    memory = note.to_memory(file.stem, written, now, default_type, note.take(to_text, "title"))
    memory = replace(memory, aliases=tidy_list([*memory.aliases, *names]), supersedes=supersedes)
    invalidated = re.search(_INVALIDATED_LINE, memory.body)
    if invalidated:
        day = day_in(invalidated["day"])
        if day:
            memory = closed(memory, min(now, day), invalidated["reason"].strip())
    return memory


def _read_section(
    file: Path, dates: Dates, section: Section, text: str, now: datetime, *, is_first: bool
) -> Memory:
    memory = _read(file, dates, {}, text, now)
    title = section.title
    if title and re.fullmatch(DAY, file.stem):
        title = f"{file.stem}: {title}"
    aliases = [f"{file.stem}#{section.name}"]
    if is_first:  # a link to the whole file leads here
        aliases.append(file.stem)
    extra = dict(memory.extra)
    file_fields, _ = read_note(text)
    if file_fields.get("title"):
        extra["title"] = file_fields["title"]
    return replace(
        memory, title=cut(title, _LONGEST_TITLE) or file.name, aliases=tuple(aliases), extra=extra
    )


def _to_ids(ids_by_name: Mapping[str, str], value: object) -> tuple[str, ...]:
    """Convert the note names in a `supersedes` value to memory ids.

    Raises ValueError if a name is not among the notes found. The key then stays in `extra`.
    """
    names = [name.strip("[]").removesuffix(".md") for name in to_words(value)]
    if not all(name in ids_by_name for name in names):
        raise ValueError
    return tuple(sorted({ids_by_name[name] for name in names}))
