"""Finds Claude Code's auto-memory: one markdown file for each note, in `projects/*/memory/`."""

import os
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.importers.memory_folder import NotesOfAProject, add_notes
from vault_tool.importers.memory_md import sections_with_facts
from vault_tool.importers.notes import MOST_BYTES_TO_SPLIT, Found
from vault_tool.machine.checkouts import assign_scopes, assigned_scopes, known_checkouts
from vault_tool.machine.claude_notes import (
    claude_projects_dir,
    projects_of_notes,
    shared_notes_folder,
)
from vault_tool.machine.projects import ProjectNames, project_named
from vault_tool.memory.scope import GLOBAL


def find(root: Path | None = None, scope: str | None = None) -> Found:
    """Find the notes under ``root``, or by default in Claude Code's projects folder.

    ``root`` is the projects folder, the folder above it, one project, or one memory folder.
    ``scope`` says whose notes they are, in place of the checkout that the folder is named after.
    """
    if root and not root.is_dir():
        fix = f"give Claude Code's projects folder, such as {claude_projects_dir()}"
        raise VaultError("not_found", f"{root} is not a folder", fix)
    found = Found("claude", Path(os.path.abspath(root or claude_projects_dir())))
    folders = folders_under(found.root)
    if scope:
        if len(folders) != 1:
            message = "--scope is for the folder of one project"
            raise VaultError("usage", message, "vault-tool import claude FOLDER --scope SCOPE")
        folders = [NotesOfAProject(folders[0].folder, (project_named(scope),))]
    for place in folders:
        add_notes(found, found.files_under(place.folder), place)
    return found


def folders_under(root: Path) -> list[NotesOfAProject]:
    known = known_checkouts()
    folders = []
    for folder in _memory_folders(root):
        projects = projects_of_notes(folder.parent.name, known)
        folders.append(NotesOfAProject(folder, tuple(projects)))

    shared = None
    if root == claude_projects_dir():
        shared = shared_notes_folder()
    elif not folders and any(root.glob("*.md")):  # a shared folder, given by its path
        shared = root
    if shared and shared.is_dir():
        assigned = assigned_scopes().get(str(shared))
        project = ProjectNames(GLOBAL, is_traced=False)  # any project may have written to it
        if assigned:
            project = project_named(assigned, known)
        folders.append(NotesOfAProject(shared, (project,)))
    return folders


def count_notes(folder: Path) -> int:
    """Count the notes in one folder. Each section of `MEMORY.md` that has facts is one."""
    count = 0
    for file in folder.rglob("*.md"):
        if file.name.lower() == "memory.md":
            text = Found("claude", folder).read(file, MOST_BYTES_TO_SPLIT)
            count += len(sections_with_facts(text or "", file.parent))
        else:
            count += 1
    return count


def all_projects() -> list[ProjectNames]:
    """Return the projects that Claude Code has notes on."""
    projects: list[ProjectNames] = []
    for folder in folders_under(claude_projects_dir()):
        projects += folder.projects
    return projects


def accept_untraced() -> None:
    """Record that each folder which cannot be traced is the project that its name suggests."""
    scopes = {}
    for folder, projects in folders_under(claude_projects_dir()):
        if not projects[0].is_traced and projects[0].scope != GLOBAL:
            scopes[folder.parent.name] = projects[0].scope
    assign_scopes(scopes)


def assign(root: Path, scope: str) -> None:
    """Record whose notes the one folder under ``root`` has, for every later import."""
    folder = folders_under(root)[0].folder
    is_shared = not _memory_folders(root)
    assign_scopes({str(folder) if is_shared else folder.parent.name: scope})


def _memory_folders(root: Path) -> list[Path]:
    for pattern in ("*/memory", "projects/*/memory", "memory"):
        folders = sorted(path for path in root.glob(pattern) if path.is_dir())
        if folders:
            return folders
    if root.name == "memory":
        return [root]
    return []
