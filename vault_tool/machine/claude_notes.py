"""Where Claude Code keeps the notes that it writes by itself.

The importer, the hook and `export` all need this, so it is here and not with the client's code.
"""

import os
import re
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.checkouts import Checkout, assigned_scopes
from vault_tool.machine.client_folders import claude_dir
from vault_tool.machine.files import read_json
from vault_tool.machine.patterns import is_folder
from vault_tool.machine.projects import (
    ProjectNames,
    local_scope_of,
    project_at,
    project_named,
    project_of_checkouts,
    project_root,
)
from vault_tool.memory.link_text import as_read
from vault_tool.memory.scope import GLOBAL, encode_path, is_local

SOURCE_PREFIX = "claude:"
"""The start of the `source` of every memory that was imported from one of these notes."""
MEMORY_MD_LINES = 200
MEMORY_MD_BYTES = 25_000
"""Claude Code loads no more than this of a `MEMORY.md`."""
_LONGEST_FOLDER_NAME = 200  # Claude Code cuts a longer name here, and adds a hash


class NotesFolder(NamedTuple):
    path: Path
    is_shared: bool
    """Whether all projects keep their notes in it."""


def claude_projects_dir() -> Path:
    return claude_dir() / "projects"


def shared_notes_folder() -> Path | None:
    """Return the folder for the notes of all projects, if Claude Code's settings name one."""
    folder = read_json(claude_dir() / "settings.json").get("autoMemoryDirectory")
    if folder and isinstance(folder, str):
        return Path(os.path.expanduser(folder))
    return None


def own_notes_folder(cwd: Path) -> Path | None:
    """Return where a project's notes are or would be, or None if its name is too long to tell."""
    name = encode_path(str(project_root(cwd)))
    if len(name) > _LONGEST_FOLDER_NAME:
        return None
    return claude_projects_dir() / name / "memory"


def notes_folders(cwd: Path) -> list[NotesFolder]:
    """Return the folders of notes that Claude Code uses when it works in ``cwd``."""
    pattern = encode_path(str(project_root(cwd)))
    if len(pattern) > _LONGEST_FOLDER_NAME:
        pattern = pattern[:_LONGEST_FOLDER_NAME] + "*"
    own = claude_projects_dir().glob(f"{pattern}/memory")
    folders = [NotesFolder(path, is_shared=False) for path in own]
    shared = shared_notes_folder()
    if shared:
        folders.append(NotesFolder(shared, is_shared=True))
    return folders


def loaded_memory_md(cwd: Path) -> str:
    """Return the part of `MEMORY.md` that Claude Code puts into every conversation by itself."""
    parts = [_loaded_part(folder.path / "MEMORY.md") for folder in notes_folders(cwd)]
    return "\n".join(part for part in parts if part)


def still_has_note(folder: Path, source: str, body: str) -> bool:
    """Whether a folder still has the file that a memory came from, or its text in `MEMORY.md`."""
    if is_section_of_memory_md(source):
        return has_all_lines(_loaded_part(folder / "MEMORY.md"), body)
    return (folder / source.removeprefix(SOURCE_PREFIX)).is_file()


def is_section_of_memory_md(source: str | None) -> bool:
    return bool(re.fullmatch(rf"(?is){SOURCE_PREFIX}memory\.md(?:#.*)?", source or ""))


def has_all_lines(loaded: str, body: str) -> bool:
    """Whether the loaded part of `MEMORY.md` has every line of a memory, however it is linked."""
    loaded_lines = {line.strip() for line in as_read(loaded).split("\n")}
    loaded_lines |= {line.lstrip("-*+ ") for line in loaded_lines}  # an item can be a whole memory
    return all(line.strip() in loaded_lines for line in as_read(body).split("\n") if line.strip())


def sources_changed_since(cwd: Path, timestamp: float) -> list[str]:
    """Return the `source` of each note written since ``timestamp``.

    Each folder that has changed is listed too, which is the only sign of a deleted note.
    """
    changed = []
    for folder in notes_folders(cwd):
        for parent, _, names in os.walk(folder.path):
            for name in (".", *names):  # "." is the folder itself
                path = Path(parent, name)
                if os.path.exists(path) and path.stat().st_mtime >= timestamp:
                    changed.append(SOURCE_PREFIX + path.relative_to(folder.path).as_posix())
    return changed


def projects_of_notes(folder_name: str, known: list[Checkout]) -> list[ProjectNames]:
    """Return the projects whose notes may be in one of Claude Code's folders, the likeliest first.

    There can be several, because different paths encode alike, and a path can be used again. If the
    folder leads to no checkout that is here or ``known``, the one project is not traced.
    """
    assigned = assigned_scopes().get(folder_name)
    if assigned:
        return [project_named(assigned, known)]
    projects = [project_at(folder) for folder in _folders_encoded_as(folder_name)]
    projects.sort(key=lambda project: is_local(project.scope))
    for checkout in known:
        folders = filter(is_folder, checkout.names + checkout.former_names)
        was_there = any(_matches_folder_name(encode_path(path), folder_name) for path in folders)
        if was_there and checkout.scope not in [project.scope for project in projects]:
            projects.append(project_of_checkouts(checkout.scope, [checkout]))
    if not projects:
        return [ProjectNames(local_scope_of(folder_name), is_traced=False)]
    if projects[0].scope == GLOBAL:  # the notes of work in the home folder are not for everywhere
        return [ProjectNames(local_scope_of(folder_name))]
    return projects


def _loaded_part(memory_md: Path) -> str:
    if os.path.isfile(memory_md):  # opening a pipe would never end
        with suppress(OSError), open(memory_md, "rb") as file:
            text = file.read(MEMORY_MD_BYTES).decode("utf-8-sig", errors="replace")
            return "\n".join(text.split("\n")[:MEMORY_MD_LINES])
    return ""


def _folders_encoded_as(folder_name: str) -> list[Path]:
    """Return the folders on this machine whose encoded path is ``folder_name``.

    The encoding cannot be reversed, so this walks down from the root, into each folder whose
    encoded path is a prefix of the name.
    """
    found = []
    queue = deque([_top_folder(folder_name)])
    while queue:
        folder = queue.popleft()
        try:
            names = sorted(os.listdir(folder))
        except OSError:
            continue
        for name in names:
            encoded = encode_path(os.path.join(folder, name))
            if _matches_folder_name(encoded, folder_name):
                if (folder / name).is_dir():
                    found.append(folder / name)
            elif folder_name.startswith(encoded + "-"):
                queue.append(folder / name)
    return found


def _top_folder(folder_name: str) -> Path:
    drive = re.match(r"([A-Za-z])--", folder_name)
    if drive and os.name == "nt":
        return Path(f"{drive[1]}:\\")
    return Path("/")


def _matches_folder_name(encoded: str, folder_name: str) -> bool:
    if len(encoded) > _LONGEST_FOLDER_NAME:
        return folder_name.startswith(encoded[:_LONGEST_FOLDER_NAME])
    return encoded == folder_name
