"""Between machines."""

from collections import Counter
from enum import StrEnum
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, Yes, app, command, count, group
from vault_tool.errors import VaultError
from vault_tool.machine.config import load_config
from vault_tool.memory.scope import checked_scope
from vault_tool.sync.exchange import SyncReport
from vault_tool.sync.project_names import merge_projects
from vault_tool.sync.secrets import scrub, unpushed_secrets
from vault_tool.sync.unfinished_pull import finish_merge

PANEL = "Sync"
projects = group("See the projects, and join two names of one.")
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
    yes: Yes = False,
) -> Reply:
    """Commit hand edits, fetch, merge, reindex and push.

    Example: `vault-tool sync`
    """
    space = call.space()
    if scrub_secrets and (secrets := unpushed_secrets(space.tree)):
        call.tell("\n".join(str(fault).partition("\n")[0] for fault in secrets))
        call.confirm("Redact these, and squash the unpushed commits into one?", yes)
        scrub(space.tree)
        call.tell("Scrubbed. This clone's reflog holds the old commits until git prunes them.")
    return synced(space.sync(accept_rewrite=accept_rewrite))


def synced(report: SyncReport) -> Reply:
    moved = f"{count(report.pulled, 'file')} in, {count(report.pushed, 'file')} out"
    lines = [f"Synced with {report.remote}: {moved}." if report.remote else "There is no remote."]
    if report.committed:
        lines.append(f"Committed hand edits to {count(len(report.committed), 'file')}.")
    lines += [f"{path} is adopted once it has been still for a minute." for path in report.waiting]
    if report.invalid:
        lines += ["These need mending, and were left as they are:", *map(str, report.invalid)]
    if report.conflicts:
        lines.append(f"{count(report.conflicts, 'open conflict')}: vault-tool conflicts")
    return Reply(report.to_json(), "\n".join(lines))


@command(PANEL, "conflicts")
def conflicts(call: Call) -> Reply:
    """Show each version that was kept aside, as a diff against the one in use.

    Example: `vault-tool conflicts`
    """
    found = call.vault().conflicts()
    texts = [
        f"{c.id}\n{c.diff}\nSettle it: vault-tool resolve {c.path} --keep current|other|both\n"
        for c in found
    ]
    return Reply(
        [c.to_json() for c in found], "\n".join(texts).rstrip() or "There are no conflicts."
    )


@command(PANEL, "resolve")
def resolve(
    call: Call,
    id: Annotated[str | None, typer.Argument(help="An id or path that `conflicts` lists.")] = None,
    keep: Annotated[Keep, typer.Option(help="Which text to keep.")] = Keep.current,
) -> Reply:
    """Settle a conflict. With no id, finish a merge that a plain `git pull` left half done.

    Example: `vault-tool resolve staging-runs --keep other`
    """
    space = call.space()
    if finish_merge(space.tree):
        space.index.refresh()
        left = count(len(call.vault().conflicts()), "open conflict")
        text = f"Finished the merge, with {left}. Next: vault-tool conflicts, vault-tool sync"
        return Reply({"merged": True, "resolved": []}, text)
    if not id:
        raise VaultError(
            "usage", "no merge is half done, and no id was given", "vault-tool conflicts"
        )
    settled = call.vault().resolve(id, keep=keep.value)
    text = f"Settled {settled[0].id}, keeping {keep.value}. Git history holds both versions."
    return Reply({"merged": False, "resolved": [conflict.path for conflict in settled]}, text)


@command(None, "list", projects)
def project_list(call: Call) -> Reply:
    """List the projects, with their other names.

    Example: `vault-tool project list`
    """
    snapshot = call.space().snapshot()
    contents, policy, config = snapshot.contents, snapshot.policy, load_config()
    sizes: Counter[str] = Counter()
    for memory in contents.memories.values():
        sizes[policy.project_of(memory.scope)] += contents.is_live(memory.id)
    rows, lines = [], []
    for scope, live in sorted(sizes.items()):
        aliases = [name for name in policy.names_of(scope) if name != scope]
        excluded = config.excludes(scope, *aliases)
        rows.append({"scope": scope, "aliases": aliases, "live": live, "excluded": excluded})
        notes = "".join(f"  = {alias}" for alias in aliases) + "  (excluded)" * excluded
        lines.append(f"{live:6,}  {scope}{notes}")
    return Reply(rows, "\n".join(lines) or "There are no projects.")


@command(None, "merge", projects)
def project_merge(
    call: Call,
    old: Annotated[str, typer.Argument(help="The name that becomes an alias.")],
    new: Annotated[str, typer.Argument(help="The name to go by.")],
) -> Reply:
    """Join two names of one project, and retire notes that were imported under both.

    Example: `vault-tool project merge local/app github.com/acme/app`
    """
    old, new = checked_scope(old), checked_scope(new)
    with call.space().writing() as change:
        retired = merge_projects(change, old, new).retired
    text = f"{old} is now another name for {new}. Retired {count(len(retired), 'twin')}."
    if any(path.startswith("conflicts/") for path in change.changes):
        text += "\nSome differed. The newer is live, and the other is in: vault-tool conflicts"
    return Reply({"scope": new, "alias": old, "retired": retired}, text)
