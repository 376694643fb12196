"""Importing what Claude Code has written since the last time."""

from pathlib import Path

from vault_tool.importers import claude
from vault_tool.importers.notes import Report
from vault_tool.importers.pipeline import import_notes, imported_roots
from vault_tool.workspace import Workspace


def catch_up(
    space: Workspace, *, dry_run: bool = False, default: bool = True
) -> dict[Path, Report]:
    """From each folder that was imported before and, with ``default``, from the usual one."""
    roots = {*imported_roots(space, "claude"), *([claude.default_root()] if default else [])}
    outermost = [root for root in sorted(roots) if roots.isdisjoint(root.parents)]
    return {
        root: import_notes(
            space, claude.find(None if root == claude.default_root() else root), dry_run=dry_run
        )
        for root in outermost
    }
