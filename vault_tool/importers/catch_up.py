"""Imports what Claude Code has written since the last time."""

from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.importers import claude
from vault_tool.importers.homes import import_to_homes
from vault_tool.importers.losses import loss_to_confirm
from vault_tool.importers.report import ImportReport
from vault_tool.importers.sources import imported_roots
from vault_tool.machine.claude_notes import claude_projects_dir
from vault_tool.machine.config import Config
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.machine.vaults import all_vaults
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces


def catch_up(
    workspace: Workspace, *, dry_run: bool = False, unattended: bool = False
) -> list[ImportReport]:
    """Import this vault's share from each folder of Claude Code's notes that it follows.

    Nobody reads the reports of an ``unattended`` run, so that one ends in a VaultError if there is
    a loss to confirm. The user is told of a step that keeps failing.
    """
    roots = _followed_roots(workspace, unattended)
    reports = []
    for root in sorted(roots):
        is_inside_another_root = not roots.isdisjoint(root.parents)
        if is_inside_another_root:  # importing the outer one covers it
            continue
        found = claude.find() if root == claude_projects_dir() else claude.find(root)
        reports.append(import_to_homes(Workspaces.beside(workspace), found, dry_run=dry_run))
    if unattended:
        require_no_loss_to_confirm(reports)
    return reports


def require_no_loss_to_confirm(reports: list[ImportReport]) -> None:
    for report in reports:
        if report.missing:
            message, fix = loss_to_confirm("claude", str(report.source), len(report.missing))
            raise VaultError("unconfirmed", message, fix)


def _followed_roots(workspace: Workspace, unattended: bool) -> set[Path]:
    """Return the folders that were imported before, and the usual one if it may be imported.

    A vault of the settings follows all that the default vault does. Any other follows only what
    the user has asked of it, because its remote may be anyone's.
    """
    if workspace.tree.is_team:
        return set()
    roots = set()
    for state in (workspace.state, LocalState.of_vault(workspace.router.known[0].root)):
        roots.update(imported_roots(state, "claude"))
        if state.has(StateFile.IMPORT_CLAUDE_NOTES):
            roots.add(claude_projects_dir())
    if not unattended and _is_listed(workspace.root, workspace.config):
        roots.add(claude_projects_dir())
    return roots


def _is_listed(root: Path, config: Config) -> bool:
    return any(entry.is_at(root) for entry in all_vaults(config))
