"""Any folder of markdown: Obsidian, Basic Memory, Cursor rules, loopkit, CLAUDE.md, daily logs."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.importers.foreign_note import ForeignNote, text, words
from vault_tool.importers.notes import Found, Note, saved_at
from vault_tool.importers.sections import Section, split_sections
from vault_tool.machine.clock import system_clock
from vault_tool.machine.files import read_json, write_json
from vault_tool.machine.projects import project_root, scope_of
from vault_tool.memory.display import cut
from vault_tool.memory.file_rules import MAX_FILE_BYTES
from vault_tool.memory.foreign_frontmatter import read_note
from vault_tool.memory.ids import derive_id
from vault_tool.memory.record import Memory, closed
from vault_tool.memory.scope import normalise_scope
from vault_tool.memory.tidy import tidy_list
from vault_tool.memory.times import parse_time

_SUFFIXES = (".md", ".mdc", ".markdown")
_INSTRUCTIONS = ("claude.md", "claude.local.md", "agents.md", "gemini.md")
_DAY = r"\d{4}-\d{2}-\d{2}"
_LARGEST = 32 * MAX_FILE_BYTES


def find(path: Path, state: Path, scope: str | None = None, collection: str | None = None) -> Found:
    """``path`` is a folder or one file. ``state`` keeps the name that each folder was given."""
    root = Path(os.path.abspath(path))
    if not root.exists():
        raise VaultError("not_found", f"{path} does not exist", "give a folder of markdown notes")
    folder = root if root.is_dir() else root.parent
    collection = _collection_of(folder, state, collection)
    is_in_checkout = (project_root(folder) / ".git").exists()
    scope = scope or (
        scope_of(folder) if is_in_checkout else normalise_scope(f"local/{collection}")
    )
    found = Found("markdown", root)
    sources = {}
    for file in found.files_under(root) if root.is_dir() else [root]:
        if file.suffix.lower() not in _SUFFIXES or file.name.startswith("."):
            found.report.ignore(file, "not a markdown note")
        else:
            name = unicodedata.normalize("NFC", file.relative_to(folder).as_posix())
            sources[file] = f"markdown:{collection}/{name}"
    texts = {file: content for file in sources if (content := found.read(file, _LARGEST))}
    ids: dict[str, str] = {}
    for file, content in texts.items():
        own = re.search(r"(?m)^id: *['\"]?([^'\"\n]+)", content[:2000])
        names = (file.stem, own[1].strip()) if own else (file.stem,)
        ids |= dict.fromkeys(names, derive_id(scope, "", source=sources[file]))
    for file, content in texts.items():
        whole = Note(str(file), folder, scope, sources[file], content, partial(_read, file, ids))
        found.notes += _split(file, whole)
    return found


def _collection_of(folder: Path, state: Path, chosen: str | None) -> str:
    """The folder's name, which is likely the same on another machine; more where that is taken."""
    known = read_json(state / "collections.json")
    taken = {name for path, name in known.items() if path != str(folder) and os.path.exists(path)}
    names = ("-".join(folder.parts[-depth:]) for depth in range(1, len(folder.parts)))
    name = chosen or known.get(str(folder)) or next((n for n in names if n not in taken), "notes")
    write_json(state / "collections.json", known | {str(folder): name})
    return unicodedata.normalize("NFC", name)


def _split(file: Path, whole: Note) -> Iterator[Note]:
    is_many = file.name.lower() in _INSTRUCTIONS or re.fullmatch(_DAY, file.stem)
    if not is_many and len(whole.text.encode()) < 0.9 * MAX_FILE_BYTES:
        yield whole
        return
    body = read_note(whole.text)[1]
    frontmatter = whole.text[: len(whole.text) - len(body)]
    for number, section in enumerate(split_sections(body)):
        anchor = f"#{section.name}" if section.name else ""
        yield replace(
            whole,
            key=whole.key + anchor,
            source=whole.source + anchor,
            text=f"{frontmatter}\n{section.text}",
            read=partial(_read_section, file, section, number == 0),
        )


def _read(file: Path, ids: Mapping[str, str], content: str) -> Memory:
    note = ForeignNote(content)
    saved = saved_at(file)
    for date in (re.match(_DAY, file.stem), re.match(_DAY, str(note.rest.get("created")))):
        with suppress(ValueError):
            saved = parse_time(date[0]) if date else saved
    names = [
        str(note.rest[key]) for key in ("id", "permalink") if isinstance(note.rest.get(key), str)
    ]
    replaced = note.take(partial(_known, ids), "supersedes") or ()
    title = note.take(text, "title")
    memory = note.memory(
        file.stem, saved, "feedback" if file.suffix == ".mdc" else "project", title
    )
    memory = replace(memory, aliases=tidy_list([*memory.aliases, *names]), supersedes=replaced)
    if ended := re.search(rf"(?m)^> INVALIDATED ({_DAY})\S*:\s*(\S.*)", memory.body):
        with suppress(ValueError):
            memory = closed(memory, min(system_clock(), parse_time(ended[1])), ended[2].strip())
    return memory


def _read_section(file: Path, section: Section, is_first: bool, content: str) -> Memory:
    memory = _read(file, {}, content)
    is_daily = re.fullmatch(_DAY, file.stem)
    title = f"{file.stem}: {section.title}" if is_daily and section.title else section.title
    aliases = (f"{file.stem}#{section.name}", *([file.stem] if is_first else []))
    extra = dict(memory.extra) | (
        {"title": own} if (own := read_note(content)[0].get("title")) else {}
    )
    return replace(memory, title=cut(title, 200) or file.name, aliases=aliases, extra=extra)


def _known(ids: Mapping[str, str], value: object) -> tuple[str, ...]:
    """One that names a note that is not here stays among the foreign keys."""
    names = [name.strip("[]").removesuffix(".md") for name in words(value)]
    if not all(name in ids for name in names):
        raise ValueError
    return tuple(sorted({ids[name] for name in names}))
