"""Bringing notes in."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, DryRun, Reply, app, command, count, group
from vault_tool.importers import claude
from vault_tool.importers.follow import import_notes
from vault_tool.importers.notes import Found

importers = group("Bring in notes from elsewhere. Safe to repeat; the source is never changed.")
app.add_typer(importers, name="import", rich_help_panel="Import and export")


@command(None, "claude", importers)
def import_claude(
    call: Call,
    dir: Annotated[Path | None, typer.Argument(show_default="~/.claude/projects")] = None,
    dry_run: DryRun = False,
) -> Reply:
    """Import Claude Code's auto-memory, from every project.

    Example: `vault-tool import claude --dry-run`
    """
    return imported(call, claude.find(dir), dry_run)


def imported(call: Call, found: Found, dry_run: bool = False) -> Reply:
    with call.progress() as progress:
        report = import_notes(call.space(), found, dry_run=dry_run, progress=progress)
    lines = [
        f"{'Would import' if dry_run else 'Imported'} from {found.root}: {report.added:,} added, "
        f"{report.updated:,} updated, {report.unchanged:,} unchanged, {report.retired:,} retired."
    ]
    excluded = [entry for entry in report.skipped if entry["code"] == "excluded"]
    for verb, entries in (("Ignored", report.ignored), ("Skipped", excluded)):
        for reason, files in Counter(entry["reason"] for entry in entries).items():
            lines.append(f"{verb} {count(files, 'file')}: {reason}")
    lines += [
        f"Skipped {s['path']}: {s['reason']}" for s in report.skipped if s["code"] != "excluded"
    ]
    lines += [f"Redacted a secret in the copy of {entry['path']}" for entry in report.redacted]
    if report.conflicts:
        lines.append(
            f"Kept both texts of {count(len(report.conflicts), 'note')}: vault-tool conflicts"
        )
    return Reply(report.to_json(), "\n".join(lines))
