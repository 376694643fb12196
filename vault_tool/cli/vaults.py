"""The commands for several vaults."""

from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import (
    ID_ARGUMENT,
    Call,
    DryRun,
    Reply,
    Yes,
    app,
    command,
    count_memories,
    group,
)
from vault_tool.vault import for_agents_shell
from vault_tool.vault.results import ListedVault, Share
from vault_tool.vault.whole import Vault

PANEL = "Several vaults"

vaults = group("Keep work, personal and team memories apart.")
app.add_typer(vaults, name="vaults", rich_help_panel=PANEL)

Name = Annotated[str, typer.Argument(help="The vault's name on this machine.")]


@command(None, "add", vaults)
def add(
    call: Call,
    name: Name,
    path: Annotated[Path, typer.Argument(help="Its folder.")],
    remote: Annotated[str | None, typer.Option(metavar="URL", help="Its git remote.")] = None,
    projects: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="An address, an owner or a folder. Repeat for more."),
    ] = None,
    team: Annotated[bool, typer.Option("--team", help="It gets only what is shared.")] = False,
) -> Reply:
    """Create or clone a vault for some projects.

    Example: `vault-tool vaults add work ~/work-vault --projects github.com/employer`
    """
    return added_reply(
        Vault.add_vault(name, path, remote=remote, projects=projects or (), team=team)
    )


@command(None, "list", vaults)
def list_(call: Call) -> Reply:
    """List the vaults of this machine.

    Example: `vault-tool vaults list`
    """
    found = Vault.vaults()
    return Reply([vault.to_json() for vault in found], "\n".join(map(_description, found)))


@command(None, "remove", vaults)
def remove(call: Call, name: Name) -> Reply:
    """Take a vault off this machine's list. No file is deleted.

    Example: `vault-tool vaults remove work`
    """
    for_agents_shell.refuse()
    removed = Vault.remove_vault(name)
    return Reply(removed.to_json(), "\n".join([f"Removed {name}.", *removed.notices]))


@command(PANEL, "move")
def move(
    call: Call,
    to: Annotated[str, typer.Option(metavar="NAME", help="The vault to move them to.")],
    ids: Annotated[list[str] | None, ID_ARGUMENT] = None,
    project: Annotated[str | None, typer.Option(metavar="SCOPE", help="A whole project.")] = None,
) -> Reply:
    """Move memories to another vault of yours, with their versions, cues and approval.

    Example: `vault-tool move --project github.com/employer/app --to work`
    """
    moved = call.vault.move(ids or (), to=to, project=project)
    lines = [f"Moved {count_memories(len(moved.ids))} to {to}.", *moved.notices]
    return Reply(moved.to_json(), "\n".join(lines))


@command(PANEL, "share")
def share(
    call: Call,
    ids: Annotated[list[str], ID_ARGUMENT],
    to: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The team vault.", show_default="its project's"),
    ] = None,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> Reply:
    """Give a team copies of your memories. It shows all that will leave, and at a terminal asks.

    Example: `vault-tool share staging-runs --to platform`
    """
    plan = call.vault.share(ids, to=to, dry_run=True)
    if not plan.files:
        return Reply(plan.to_json(), f"{plan.vault} has this text already.")
    if dry_run:
        return Reply(plan.to_json(), _what_leaves(plan))
    call.tell(_what_leaves(plan))
    if call.can_ask:
        call.confirm("Share this?", yes)

    done = call.vault.share(ids, to=to, shown=plan)
    text = f"Shared {count_memories(len(done.ids))} with {done.vault}."
    if done.review:
        text = (
            f"Pushed the branch {done.branch} for review. Your own copy stays in use.\n"
            f"Open a pull request: {done.review}"
        )
    return Reply(done.to_json(), text)


def added_reply(vault: ListedVault) -> Reply:
    return Reply(vault.to_json(), "\n".join([f"Added {_description(vault)}", *vault.notices]))


def _description(vault: ListedVault) -> str:
    facts = [vault.remote or "local only"] if vault.exists else ["MISSING"]
    if vault.team:
        facts.append("team")
    line = f"{vault.name}: {vault.path} ({', '.join(facts)})"
    if vault.projects:
        line += f", for {', '.join(vault.projects)}"
    return line


def _what_leaves(plan: Share) -> str:
    where = plan.remote or "this machine only"
    parts = [f"This goes to {plan.vault} ({where}), in a commit by {plan.author}:"]
    for path in sorted(plan.files, reverse=True):  # the memories, and then their cues
        parts.append(f"=== {path}\n{plan.files[path].rstrip()}")
    return "\n\n".join(parts) + "\n"
