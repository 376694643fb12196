"""The commands that work between machines."""

from enum import StrEnum
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, Yes, app, command, counted, group
from vault_tool.errors import VaultError
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.vault.syncing import SyncMethods, SyncReport

PANEL = "Sync"
projects = group("See the projects, join two names of one, or forget one.")
app.add_typer(projects, name="project", rich_help_panel=PANEL)


class Keep(StrEnum):
    current = "current"
    other = "other"
    both = "both"


@command(PANEL, "sync")
def sync(
    call: Call,
    scrub_secrets: Annotated[
        bool, typer.Option("--scrub", help="First redact secrets from the unpushed commits.")
    ] = False,
    accept_rewrite: Annotated[
        bool,
        typer.Option("--accept-rewrite", help="Merge a rewritten remote; push back what it lost."),
    ] = False,
    accept_purge: Annotated[
        bool, typer.Option("--accept-purge", help="Drop here what another machine has purged.")
    ] = False,
    yes: Yes = False,
) -> Reply:
    """Commit hand edits, fetch, merge, reindex and push, in every vault.

    Example: `vault-tool sync`
    """
    vault = call.open(SyncMethods)
    secrets = vault.unpushed_secrets() if scrub_secrets else []
    if secrets:
        call.tell("\n".join(fault.summary for fault in secrets))
        call.confirm("Redact these, and squash the unpushed commits into one?", yes)
        vault.scrub()
        call.tell("Scrubbed. This clone's reflog holds the old commits until git prunes them.")
    return sync_reply(vault.sync(accept_rewrite=accept_rewrite, accept_purge=accept_purge))


def sync_reply(report: SyncReport) -> Reply:
    lines = []
    for each in (report, *report.others):
        first, *rest = _sync_lines(each)
        lines += [f"{each.vault}: {first}" if report.others else first, *rest]
    return Reply(report.to_json(), "\n".join(lines))


def _sync_lines(report: SyncReport) -> list[str]:
    if report.remote:
        moved = f"{counted(report.pulled, 'file')} in, {counted(report.pushed, 'file')} out"
        lines = [f"Synced with {report.remote}: {moved}."]
    else:
        lines = ["There is no remote."]
    if report.committed:
        lines.append(f"Committed hand edits to {counted(len(report.committed), 'file')}.")
    for path in report.waiting:
        lines.append(f"{path} is adopted once it has been still for a minute.")
    if report.invalid:
        lines.append("These were left as they are, and are not recalled until they are mended:")
        lines += map(str, report.invalid)
    if report.conflicts:
        lines.append(f"{counted(report.conflicts, 'open conflict')}: vault-tool conflicts")
    for path in report.kept_hidden:
        lines.append(
            f"{path} would have undone `sensitive` or `forget`, and was corrected. "
            "If you meant that, use: vault-tool edit ID --privacy, or vault-tool undo"
        )
    if report.kept_back:
        files = counted(len(report.kept_back), "file")
        lines.append(f"Kept {files} of excluded projects off the remote. See: vault-tool status")
    if report.review:
        lines.append(f"Your changes wait for review. Open a pull request: {report.review}")
    return lines + report.notices + report.warnings


@command(PANEL, "conflicts")
def conflicts(call: Call) -> Reply:
    """Show each version that was kept aside, as a diff against the one in use.

    Example: `vault-tool conflicts`
    """
    found = call.open(SyncMethods).conflicts()
    paragraphs = []
    for conflict in found:
        how = f"Settle it: vault-tool resolve {conflict.path} --keep current|other|both"
        paragraphs.append(f"{conflict.id}\n{conflict.diff}\n{how}")
    text = "\n\n".join(paragraphs) or "There are no conflicts."
    return Reply([conflict.to_json() for conflict in found], text)


@command(PANEL, "resolve")
def resolve(
    call: Call,
    id: Annotated[str | None, typer.Argument(help="An id or path that `conflicts` lists.")] = None,
    keep: Annotated[Keep, typer.Option(help="Which text to keep.")] = Keep.current,
) -> Reply:
    """Settle a conflict. With no id, finish a merge that a plain `git pull` left half done.

    Example: `vault-tool resolve staging-runs --keep other`
    """
    if call.open(SyncMethods).finish_merge():
        left = counted(len(call.open(SyncMethods).conflicts()), "open conflict")
        text = f"Finished the merge, with {left}. Next: vault-tool conflicts, vault-tool sync"
        return Reply({"merged": True, "resolved": []}, text)
    if not id:
        message = "no merge is half done, and no id was given"
        raise VaultError("usage", message, "vault-tool conflicts")
    settled = call.open(SyncMethods).resolve(id, keep=keep.value)
    text = f"Settled {settled[0].id}, keeping {keep.value}. Git history holds both versions."
    return Reply({"merged": False, "resolved": [conflict.path for conflict in settled]}, text)


@command(None, "list", projects)
def project_list(call: Call) -> Reply:
    """List the projects, with their other names.

    Example: `vault-tool project list`
    """
    found = call.open(SyncMethods).projects()
    lines = []
    for project in found:
        line = f"{project.live:6,}  {project.scope}"
        for alias in project.aliases:
            line += f"  = {alias}"
        if project.vault != DEFAULT_VAULT:
            line += f"  [{project.vault}]"
        if project.excluded:
            line += "  (excluded)"
        lines.append(line)
    text = "\n".join(lines) or "There are no projects."
    return Reply([project.to_json() for project in found], text)


@command(None, "merge", projects)
def project_merge(
    call: Call,
    old: Annotated[str, typer.Argument(help="The name that becomes an alias.")],
    new: Annotated[str, typer.Argument(help="The name to keep.")],
) -> Reply:
    """Join two names of one project, and retire notes that were imported under both.

    Example: `vault-tool project merge local/app github.com/acme/app`
    """
    merged = call.open(SyncMethods).merge_projects(old, new)
    twins = counted(len(merged.retired), "twin")
    text = f"{merged.alias} is now another name for {merged.scope}. Retired {twins}."
    if merged.has_conflicts:
        text += "\nSome differed. The newer is live, and the other is in: vault-tool conflicts"
    return Reply(merged.to_json(), text)
