"""The commands that bring notes in, and take them out."""

import json
from collections import Counter
from collections.abc import Callable
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, DryRun, Reply, app, command, count_memories, counted, group
from vault_tool.cli.progress import showing_progress
from vault_tool.machine.files import write_file
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.vault.results import ImportReport
from vault_tool.vault.whole import Vault

PANEL = "Import and export"
importers = group("Bring in notes from elsewhere. Safe to repeat; the source is never changed.")
app.add_typer(importers, name="import", rich_help_panel=PANEL)
_OF_A_WHOLE_PROJECT = ("excluded", "untraced", "waiting")
_MISSING_NOTES_NAMED = 3

Scope = Annotated[str | None, typer.Option(help="A project, or global.")]
Yes = Annotated[
    bool, typer.Option("--yes", "-y", help="Retire what is gone, even if most of the source is.")
]


class Layout(Enum):
    jsonl = "jsonl"
    index = "index"


@command(None, "claude", importers)
def import_claude(
    call: Call,
    dir: Annotated[Path | None, typer.Argument(show_default="~/.claude/projects")] = None,
    scope: Annotated[
        str | None, typer.Option(help="Whose notes the folder has, if that cannot be traced.")
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> Reply:
    """Import Claude Code's auto-memory, from every project.

    Example: `vault-tool import claude --dry-run`
    """
    return _run(call, partial(call.vault.import_claude, dir, scope=scope or None), dry_run, yes)


def _add_importer_of(client: str, what: str) -> None:
    def import_client(
        call: Call,
        dir: Annotated[Path | None, typer.Argument(show_default="the client's folder")] = None,
        scope: Annotated[
            str | None, typer.Option(help="Whose the notes are, if that cannot be traced.")
        ] = None,
        dry_run: DryRun = False,
        yes: Yes = False,
    ) -> Reply:
        importer = partial(call.vault.import_client, client, dir, scope=scope or None)
        return _run(call, importer, dry_run, yes)

    import_client.__doc__ = f"Import {what}.\n\nExample: `vault-tool import {client} --dry-run`"
    command(None, client, importers)(import_client)


_add_importer_of("gemini", "what Gemini CLI has saved, for you and for each project")
_add_importer_of("copilot", "your personal instructions for Copilot CLI")
_add_importer_of("opencode", "your global AGENTS.md for OpenCode")
_add_importer_of("codex", "your global AGENTS.md for Codex")


@command(None, "markdown", importers)
def import_markdown(
    call: Call,
    dir: Annotated[Path, typer.Argument(help="A folder, or one file.")],
    scope: Scope = None,
    collection: Annotated[
        str | None,
        typer.Option(help="The folder's name on every machine.", show_default="the folder's"),
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> Reply:
    """Import any markdown: Obsidian, Basic Memory, Cursor rules, loopkit, CLAUDE.md, daily logs.

    Example: `vault-tool import markdown ~/notes --scope global`
    """
    importer = partial(call.vault.import_markdown, dir, scope=scope or None, collection=collection)
    return _run(call, importer, dry_run, yes)


@command(None, "skillmem", importers)
def import_skillmem(
    call: Call,
    file: Annotated[Path | None, typer.Argument(show_default="its usual memory.db")] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> Reply:
    """Import skillmem's database.

    Example: `vault-tool import skillmem`
    """
    return _run(call, partial(call.vault.import_skillmem, file), dry_run, yes)


@command(None, "mcp-memory", importers)
def import_mcp_memory(
    call: Call, file: Path, scope: Scope = None, dry_run: DryRun = False, yes: Yes = False
) -> Reply:
    """Import the knowledge graph of the MCP reference memory server.

    Example: `vault-tool import mcp-memory memory.jsonl`
    """
    return _run(call, partial(call.vault.import_mcp_memory, file, scope=scope), dry_run, yes)


@command(None, "jsonl", importers)
def import_jsonl(call: Call, file: Path, dry_run: DryRun = False) -> Reply:
    """Import what `export` wrote.

    Example: `vault-tool import jsonl vault.jsonl`
    """
    return import_reply(call.vault.import_jsonl(file, dry_run=dry_run), dry_run)


@command(PANEL, "relink")
def relink(call: Call, dry_run: DryRun = False) -> Reply:
    """Rewrite wikilinks to name their memory's file, so that Obsidian opens them. No id changes.

    Example: `vault-tool relink --dry-run`
    """
    report = call.vault.relink(dry_run=dry_run)
    verb = "Would rewrite" if dry_run else "Rewrote"
    lines = list(report.changed) if dry_run else []
    lines.append(f"{verb} the links of {count_memories(len(report.changed))}.")
    if report.approved:
        lines.append(
            "Left these alone, since an approval covers their exact text. "
            "To include one: vault-tool untrust ID, relink, and trust it again."
        )
        lines += [f"  {memory_id}" for memory_id in report.approved]
    return Reply(report.to_json(), "\n".join(lines))


@command(PANEL, "export")
def export(
    call: Call,
    format: Annotated[
        Layout, typer.Option(help="index is a MEMORY.md for one project.")
    ] = Layout.jsonl,
    scope: Scope = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write to this file instead of printing.")
    ] = None,
) -> Reply:
    """Write the vault as JSON Lines, sensitive memories included, or a project's pointer index.

    Example: `vault-tool export --format index --out MEMORY.md`
    """
    vault = Vault(call.given_vault)  # an export is whole, in whichever shell it is made
    as_json: object
    if format == Layout.index:
        text = vault.export_index(scope=scope or None)
        as_json = text
    else:
        records = vault.export(scope=scope or None)
        text = "".join(f"{json.dumps(record)}\n" for record in records)
        as_json = records
    if not out:
        return Reply(as_json, text.rstrip("\n"))
    write_file(out, text.encode(), mode=0o600)
    return Reply({"out": str(out)}, f"Wrote {out}")


def _run(call: Call, importer: Callable[..., ImportReport], dry_run: bool, yes: bool) -> Reply:
    """Import. At a terminal, then ask about the notes that may have gone by accident."""
    with showing_progress() as progress:
        report = importer(retire_missing=yes, dry_run=dry_run, progress=progress)
    if dry_run or not report.missing or not call.can_ask:
        return import_reply(report, dry_run)
    call.tell("\n".join(_report_lines(report, dry_run)))
    if not typer.confirm(f"Retire {count_memories(len(report.missing))}?"):
        return Reply(report.to_json(), "They stay live.")
    return import_reply(importer(retire_missing=True))


def import_reply(report: ImportReport, dry_run: bool = False) -> Reply:
    lines = _report_lines(report, dry_run)
    if report.missing:
        lines.append("If they were meant to go, run the import again with --yes.")
    return Reply(report.to_json(), "\n".join(lines))


def _report_lines(report: ImportReport, dry_run: bool) -> list[str]:
    verb = "Would import" if dry_run else "Imported"
    lines = [
        f"{verb} from {report.source}: {report.added:,} added, {report.updated:,} updated, "
        f"{report.unchanged:,} unchanged, {report.retired:,} retired."
    ]
    if report.vaults.keys() - {DEFAULT_VAULT}:
        shares = [f"{count:,} in {name}" for name, count in report.vaults.items()]
        lines.append(f"By vault: {', '.join(shares)}.")
    lines += _count_lines_by_reason("Ignored", "file", report.ignored)
    by_project = [entry for entry in report.skipped if entry["code"] in _OF_A_WHOLE_PROJECT]
    lines += _count_lines_by_reason("Skipped", "note", by_project)
    if any(entry["code"] == "untraced" for entry in by_project):
        lines.append(
            "Notes of no known project wait until you say whose they are. See: vault-tool status"
        )
    for entry in report.skipped:
        if entry["code"] not in _OF_A_WHOLE_PROJECT:
            lines.append(f"Skipped {entry['path']}: {entry['reason']}")
    for entry in report.kept_hidden:
        lines.append(f"Kept {entry['path']} sensitive or retired, as it is under another name")
    for pattern in report.unmatched_patterns:
        lines.append(f"The pattern {pattern} matches no project on this machine.")
    for entry in report.redacted:
        lines.append(f"Redacted a secret in the copy of {entry['path']}")
    for entry in report.guessed:
        lines.append(f"Read {entry['path']} as {entry['encoding']}")
    return lines + _lines_for_the_owner_to_act_on(report)


def _lines_for_the_owner_to_act_on(report: ImportReport) -> list[str]:
    lines = []
    if report.undone:
        lines.append(
            f"Left {counted(len(report.undone), 'note')} retired, whose import was undone. To have "
            f"them back, undo the latest commit in: vault-tool history {report.undone[0]['id']}"
        )
    if report.conflicts:
        notes = counted(len(report.conflicts), "note")
        lines.append(f"Kept both texts of {notes}: vault-tool conflicts")
    if report.missing:
        notes = counted(len(report.missing), "note")
        lines.append(f"Did not retire {notes} that may have gone missing by accident:")
        lines += [f"  {entry['path']}" for entry in report.missing[:_MISSING_NOTES_NAMED]]
        if len(report.missing) > _MISSING_NOTES_NAMED:
            lines.append(f"  and {len(report.missing) - _MISSING_NOTES_NAMED:,} more")
    return lines


def _count_lines_by_reason(verb: str, noun: str, entries: list[dict[str, str]]) -> list[str]:
    reasons = Counter(entry["reason"] for entry in entries)
    return [f"{verb} {counted(count, noun)}: {reason}" for reason, count in reasons.items()]
