"""Imports what Claude Code has written since the last time."""

from vault_tool.importers import claude
from vault_tool.importers.pipeline import import_notes, imported_roots
from vault_tool.importers.report import ImportReport
from vault_tool.machine.claude_notes import claude_projects_dir
from vault_tool.workspace import Workspace


def catch_up(
    workspace: Workspace, *, dry_run: bool = False, with_usual_folder: bool = True
) -> list[ImportReport]:
    """Import again from each folder of Claude Code's notes that was imported before.

    If ``with_usual_folder``, its usual projects folder is imported too, even for the first time.
    """
    roots = set(imported_roots(workspace, "claude"))
    if with_usual_folder:
        roots.add(claude_projects_dir())
    reports = []
    for root in sorted(roots):
        is_inside_another_root = not roots.isdisjoint(root.parents)
        if is_inside_another_root:  # importing the outer one covers it
            continue
        found = claude.find() if root == claude_projects_dir() else claude.find(root)
        reports.append(import_notes(workspace, found, dry_run=dry_run))
    return reports
