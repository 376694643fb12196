"""Bringing notes in, and taking them out."""

import json
from collections import Counter
from contextlib import nullcontext
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, DryRun, Reply, app, command, count, group
from vault_tool.importers import claude, jsonl, markdown, mcp_memory, skillmem
from vault_tool.importers.notes import Found
from vault_tool.importers.pipeline import import_notes
from vault_tool.importers.pointer_index import pointer_index
from vault_tool.importers.report import ImportReport
from vault_tool.machine.files import write_file
from vault_tool.machine.projects import scope_of
from vault_tool.memory.audience import Audience
from vault_tool.memory.scope import GLOBAL, checked_scope
from vault_tool.store.transaction import Transaction

PANEL = "Import and export"
importers = group("Bring in notes from elsewhere. Safe to repeat; the source is never changed.")
app.add_typer(importers, name="import", rich_help_panel=PANEL)
Scope = Annotated[str | None, typer.Option(help="A project, or global.")]


class Layout(Enum):
    jsonl = "jsonl"
    index = "index"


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


@command(None, "markdown", importers)
def import_markdown(
    call: Call,
    dir: Annotated[Path, typer.Argument(help="A folder, or one file.")],
    scope: Scope = None,
    collection: Annotated[
        str | None, typer.Option(help="Its name on every machine.", show_default="the folder's")
    ] = None,
    dry_run: DryRun = False,
) -> Reply:
    """Import any markdown: Obsidian, Basic Memory, Cursor rules, loopkit, CLAUDE.md, daily logs.

    Example: `vault-tool import markdown ~/notes --scope global`
    """
    found = markdown.find(dir, call.space().state, scope and checked_scope(scope), collection)
    return imported(call, found, dry_run)


@command(None, "skillmem", importers)
def import_skillmem(
    call: Call,
    file: Annotated[Path | None, typer.Argument(show_default="its usual memory.db")] = None,
    dry_run: DryRun = False,
) -> Reply:
    """Import skillmem's database.

    Example: `vault-tool import skillmem`
    """
    return imported(call, skillmem.find(file), dry_run)


@command(None, "mcp-memory", importers)
def import_mcp_memory(
    call: Call, file: Path, scope: Scope = None, dry_run: DryRun = False
) -> Reply:
    """Import the knowledge graph of the MCP reference memory server.

    Example: `vault-tool import mcp-memory memory.jsonl`
    """
    return imported(call, mcp_memory.find(file, checked_scope(scope or GLOBAL)), dry_run)


@command(None, "jsonl", importers)
def import_jsonl(call: Call, file: Path, dry_run: DryRun = False) -> Reply:
    """Import what `export` wrote.

    Example: `vault-tool import jsonl vault.jsonl`
    """
    space = call.space()
    with nullcontext(Transaction(space.tree)) if dry_run else space.writing() as change:
        report = jsonl.import_export(change, file, space.config)
    return _account(report, file, dry_run)


@command(PANEL, "export")
def export(
    call: Call,
    format: Annotated[
        Layout, typer.Option(help="index is a MEMORY.md for one project.")
    ] = Layout.jsonl,
    scope: Scope = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Instead of printing it.")
    ] = None,
) -> Reply:
    """Write the vault as JSON Lines, sensitive memories included, or a project's pointer index.

    Example: `vault-tool export --format index --out MEMORY.md`
    """
    space, scope = call.space(), scope and checked_scope(scope)
    answer: object
    if format == Layout.index:
        answer = text = pointer_index(
            space.snapshot(), space.root, scope or scope_of(Path.cwd()), Audience.AGENT
        )
    else:
        answer = records = [*jsonl.export(space.snapshot(), scope, Audience.OWNER)]
        text = "".join(f"{json.dumps(record)}\n" for record in records)
    if not out:
        return Reply(answer, text.rstrip("\n"))
    write_file(out, text.encode(), mode=0o600)
    return Reply({"out": str(out)}, f"Wrote {out}")


def imported(call: Call, found: Found, dry_run: bool = False) -> Reply:
    with call.progress() as progress:
        report = import_notes(call.space(), found, dry_run=dry_run, progress=progress)
    return _account(report, found.root, dry_run)


def _account(report: ImportReport, source: Path, dry_run: bool) -> Reply:
    lines = [
        f"{'Would import' if dry_run else 'Imported'} from {source}: {report.added:,} added, "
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
    lines += [f"Read {entry['path']} as {entry['encoding']}" for entry in report.guessed]
    if report.conflicts:
        lines.append(
            f"Kept both texts of {count(len(report.conflicts), 'note')}: vault-tool conflicts"
        )
    return Reply(report.to_json(), "\n".join(lines))
