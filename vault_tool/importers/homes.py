"""Shares an importer's notes out among the vaults. A note whose home is in doubt waits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.importers.notes import Found, Note
from vault_tool.importers.pipeline import import_notes
from vault_tool.importers.report import ImportReport
from vault_tool.machine.checkouts import known_checkouts
from vault_tool.machine.patterns import matches
from vault_tool.machine.projects import ProjectNames, is_in_checkout, project_at
from vault_tool.machine.routing import Router
from vault_tool.machine.vaults import VaultEntry
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.scope import GLOBAL, is_local
from vault_tool.memory.tidy import without_repeats
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces


def import_to_homes(
    vaults: Workspaces,
    found: Found,
    *,
    dry_run: bool = False,
    progress: Progress = no_progress,
    heeds_other_vaults: bool = True,
    place: ProjectNames | None = None,
) -> ImportReport:
    """Import each note into its home, if that is among the vaults in use.

    With ``heeds_other_vaults``, a note that another of the owner's vaults hides stays hidden.
    ``place`` is the project where the import is run. It gets the notes that are in no checkout.
    """
    router = vaults.router
    router.require_own(router.in_use[0])
    notes_by_vault = _share_out(router, found, place)

    def import_into(workspace: Workspace) -> None:
        notes = notes_by_vault[workspace.entry.name]
        if not dry_run:
            workspace.follow_renames(without_repeats(note.scope for note in notes))
        others = router.own if heeds_other_vaults else []
        import_notes(
            workspace,
            found,
            notes,
            lambda: vaults.snapshots_of_others(workspace, others),
            dry_run=dry_run,
            progress=progress,
        )

    vaults.each([entry for entry in router.in_use if not entry.is_team], import_into)
    for name, notes in notes_by_vault.items():
        for note in notes:
            if name in vaults.problems:
                found.report.skip(note.key, "waiting", vaults.problems[name].message)
            elif router.only and name != router.in_use[0].name:
                found.report.ignore(note.key, f"it belongs to the vault {name}")
            else:
                found.report.vaults[name] = len(notes)
    return found.report


def home_among(router: Router, projects: Sequence[ProjectNames]) -> VaultEntry:
    """Return the home of notes that are from one of these projects. Raises VaultError in doubt."""
    homes = {router.home_of(project) for project in projects}
    if len(homes) > 1:
        scopes = " or ".join(project.scope for project in projects)
        message = f"its folder could be that of {scopes}, which have different vaults"
        raise VaultError("untraced", message, "vault-tool import claude FOLDER --scope SCOPE")
    return homes.pop()


def unmatched_patterns(patterns: Iterable[str], projects: Iterable[ProjectNames]) -> list[str]:
    """Return the patterns that match none of these projects, and no checkout that is known."""
    names: set[str] = set()
    for project in projects:
        names.update([project.scope, *project.names, *project.lesser_names])
    for checkout in known_checkouts():
        names.update([checkout.scope, *checkout.names, *checkout.former_names])
    return [pattern for pattern in without_repeats(patterns) if not matches(pattern, names)]


def _share_out(router: Router, found: Found, place: ProjectNames | None) -> dict[str, list[Note]]:
    """Return the notes for each vault, by its name. Report those that have no home."""
    groups: dict[tuple[Path, str], list[Note]] = defaultdict(list)
    for note in found.notes:
        groups[_folder_of(note), note.scope].append(note)

    notes_by_vault: dict[str, list[Note]] = defaultdict(list)
    for (folder, scope), notes in groups.items():
        try:
            if notes[0].projects:
                home = home_among(router, notes[0].projects)
            else:
                home = _destination(router, folder, scope, place)
        except VaultError as error:
            code = error.code if error.code in ("excluded", "untraced") else "waiting"
            for note in notes:
                found.report.skip(note.key, code, error.message)
        else:
            notes_by_vault[home.name] += notes
    return notes_by_vault


def _destination(
    router: Router, folder: Path, scope: str, place: ProjectNames | None
) -> VaultEntry:
    if not router.has_patterns:  # there is no need to look at the folder
        return router.destination(ProjectNames(scope), scope)
    home = router.destination(project_at(folder, keep_record=False), scope)
    is_in_no_project = not is_in_checkout(folder) and (scope == GLOBAL or is_local(scope))
    if place and is_in_no_project and home.is_at(router.known[0].root):
        return router.destination(place, scope)
    return home


def _folder_of(note: Note) -> Path:
    """Return the folder that tells a note's project. A folder of notes can hold many checkouts."""
    if note.projects:
        return note.folder
    file = Path(note.key)
    if file.is_relative_to(note.folder):
        return file.parent
    return note.folder.parent
