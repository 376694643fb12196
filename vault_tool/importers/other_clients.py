"""Finds what a client other than Claude Code keeps: personal files, and Gemini's own notes."""

import os
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.importers import gemini, personal_files
from vault_tool.importers.memory_folder import NotesOfAProject
from vault_tool.importers.notes import Found
from vault_tool.machine.checkouts import assign_scopes
from vault_tool.machine.projects import project_named

CLIENTS = tuple(personal_files.PLACES)


def usual_folder(client: str) -> Path:
    return Path(os.path.abspath(personal_files.PLACES[client].folder()))


def find(client: str, root: Path | None = None, scope: str | None = None) -> Found:
    """Find a client's notes under ``root``, or by default in its own folder.

    ``scope`` says whose the personal files are or, for one project's memory folder, whose that is.
    """
    if client not in CLIENTS:
        raise VaultError("usage", f"unknown client {client!r}", f"use one of: {', '.join(CLIENTS)}")
    if root and not root.is_dir():
        fix = f"give the client's folder, such as {usual_folder(client)}"
        raise VaultError("not_found", f"{root} is not a folder", fix)
    found = Found(client, Path(os.path.abspath(root or usual_folder(client))))
    for place in folders_of(client, found.root):
        if scope and place.folder == found.root:
            place = place._replace(projects=(project_named(scope),))
        if _is_a_projects(client, place.folder):
            gemini.add_project_notes(found, place)
        else:
            for file in personal_files.files_of(client, place.folder):
                personal_files.add_facts(found, file, *place)
    return found


def folders_of(client: str, root: Path) -> list[NotesOfAProject]:
    """Return each folder under ``root`` that has notes of the client, with its projects."""
    places = gemini.folders_under(root) if client == "gemini" else []
    if not _is_a_projects(client, root) and personal_files.files_of(client, root):
        places.append(NotesOfAProject(root, (personal_files.project_of(root),)))
    return places


def count_geminis_notes(folder: Path) -> int:
    """Count the notes that are in this very folder."""
    return sum(note.folder == folder for note in find("gemini", folder).notes)


def assign(client: str, root: Path, scope: str) -> None:
    """Record whose the notes in ``root`` are, for every later import."""
    name = gemini.name_of(root) if _is_a_projects(client, root) else str(root)
    assign_scopes({name: scope})


def _is_a_projects(client: str, folder: Path) -> bool:
    return client == "gemini" and folder.name == "memory"
