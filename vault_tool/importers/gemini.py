"""Finds the private notes that Gemini CLI keeps for each project, in `tmp/PROJECT/memory/`."""

from pathlib import Path

from vault_tool.importers.memory_folder import NotesOfAProject, add_notes
from vault_tool.importers.notes import Found
from vault_tool.importers.personal_files import add_facts
from vault_tool.machine.checkouts import known_checkouts
from vault_tool.machine.claude_notes import projects_of_notes
from vault_tool.machine.files import read_text
from vault_tool.memory.scope import encode_path


def folders_under(root: Path) -> list[NotesOfAProject]:
    """``root`` is Gemini's folder, or the memory folder of one project."""
    folders = [root] if root.name == "memory" else sorted(root.glob("tmp/*/memory/"))
    known = known_checkouts() if folders else []
    return [
        NotesOfAProject(folder, tuple(projects_of_notes(name_of(folder), known)))
        for folder in folders
    ]


def name_of(folder: Path) -> str:
    """Name a memory folder after its checkout, as Claude Code does, so that it is traced alike."""
    checkout = read_text(folder.parent / ".project_root").strip()
    return encode_path(checkout) if checkout else folder.parent.name


def add_project_notes(found: Found, place: NotesOfAProject) -> None:
    """Only the files at the top count. Its subfolders hold drafts that nobody has accepted."""
    for file in sorted(place.folder.glob("*.md")):
        if file.name == "GEMINI.md":  # earlier versions kept a list of facts in this
            add_facts(found, file, *place)
        else:
            add_notes(found, [file], place)
