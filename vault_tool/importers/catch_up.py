"""Imports what the clients have written since the last time."""

from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.importers import claude, other_clients
from vault_tool.importers.homes import import_to_homes
from vault_tool.importers.losses import loss_to_confirm
from vault_tool.importers.notes import Found
from vault_tool.importers.report import ImportReport
from vault_tool.importers.sources import imported_roots
from vault_tool.machine.claude_notes import claude_projects_dir
from vault_tool.machine.config import Config
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.machine.vaults import all_vaults
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces

FOLLOWED_IMPORTERS = ("claude", *other_clients.CLIENTS)
Reports = list[tuple[str, ImportReport]]
"""Each report with the name of its importer."""


def catch_up(workspace: Workspace, *, dry_run: bool = False, unattended: bool = False) -> Reports:
    """Import this vault's share from each folder of a client's notes that it follows.

    Nobody reads the reports of an ``unattended`` run, so that one ends in a VaultError if there is
    a loss to confirm. The user is told of a step that keeps failing.
    """
    roots = _followed_roots(workspace, unattended)
    reports = []
    for client, root in sorted(roots):
        is_inside_another_root = any((client, folder) in roots for folder in root.parents)
        if is_inside_another_root:  # importing the outer one covers it
            continue
        report = import_to_homes(Workspaces.beside(workspace), _find(client, root), dry_run=dry_run)
        reports.append((client, report))
    if unattended:
        require_no_loss_to_confirm(reports)
    return reports


def require_no_loss_to_confirm(reports: Reports) -> None:
    for client, report in reports:
        if report.missing:
            message, fix = loss_to_confirm(client, str(report.source), len(report.missing))
            raise VaultError("unconfirmed", message, fix)


def _find(client: str, root: Path) -> Found:
    """The usual folder is not named, since it need not exist yet."""
    if client == "claude":
        return claude.find() if root == claude_projects_dir() else claude.find(root)
    if root == other_clients.usual_folder(client):
        return other_clients.find(client)
    return other_clients.find(client, root)


def _followed_roots(workspace: Workspace, unattended: bool) -> set[tuple[str, Path]]:
    """Return the folders that were imported before, and those where a connected client saves.

    A vault of the settings follows all that the default vault does. Any other follows only what
    the user has asked of it, because its remote may be anyone's.
    """
    if workspace.tree.is_team:
        return set()
    saved_in = {"claude": claude_projects_dir(), "gemini": other_clients.usual_folder("gemini")}
    roots = set()
    for state in (workspace.state, LocalState.of_vault(workspace.router.known[0].root)):
        roots.update(imported_roots(state, *FOLLOWED_IMPORTERS))
        for client, folder in saved_in.items():
            if state.has(StateFile.CONNECTED, client):
                roots.add((client, folder))
    if not unattended and _is_listed(workspace.root, workspace.config):
        roots.add(("claude", claude_projects_dir()))
    return roots


def _is_listed(root: Path, config: Config) -> bool:
    return any(entry.is_at(root) for entry in all_vaults(config))
