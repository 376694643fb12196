"""The rules, and the git hooks that enforce them."""

import os
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, Yes, app, command, count, group
from vault_tool.errors import VaultError
from vault_tool.memory.faults import Fault
from vault_tool.store import githooks
from vault_tool.store.autofix import repair_in_place
from vault_tool.store.checks import range_faults, working_faults
from vault_tool.store.worktree import WorkTree, vault_around
from vault_tool.sync.secrets import allow_secret
from vault_tool.workspace import Workspace, open_workspace

PANEL = "Rules"
hooks = group("The git hooks that check commits, merges and pushes.")
app.add_typer(hooks, name="hooks", rich_help_panel=PANEL)


@command(PANEL, "check")
def check(
    call: Call,
    fix: Annotated[bool, typer.Option("--fix", help="Mend what has one right answer.")] = False,
    allow: Annotated[
        str | None, typer.Option(metavar="FINGERPRINT", help="Record a false alarm about a secret.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="COMMIT", help="Check the commits after this one, for CI.")
    ] = None,
) -> Reply:
    """Check the vault that you are in, or else the usual one, against the rules.

    Example: `vault-tool check --fix`
    """
    space = _space_here(call)
    if allow:
        with space.writing() as change:
            allow_secret(change, allow)
    mended = repair_in_place(space.tree) if fix else []
    if mended:
        space.index.refresh()
    faults = _committed_faults(space.tree, since) if since else working_faults(space.tree)
    lines = [*(f"{mending.path} {mending.action}" for mending in mended), *map(str, faults)]
    lines.append(f"{count(len(faults), 'fault')}." if faults else "The vault passes.")
    if mended:
        lines.append("Commit the mended files with git, or: vault-tool sync")
    answer = {
        "ok": not faults,
        "faults": [fault.to_json() for fault in faults],
        "fixed": [{"path": mending.path, "action": mending.action} for mending in mended],
    }
    return Reply(answer, "\n".join(lines), not faults)


@command(None, "install", hooks)
def install(
    call: Call,
    server: Annotated[
        Path | None, typer.Option(metavar="REPO", help="Install `pre-receive` in this bare remote.")
    ] = None,
) -> Reply:
    """Install or repair the git hooks. Hooks that you already had keep running.

    Example: `vault-tool hooks install`
    """
    if server:
        where = githooks.install_on_server(server)
    else:
        githooks.install(tree := _space_here(call).tree)
        where = tree.git_dir / "hooks"
    return Reply({"installed": str(where)}, f"Installed {where}")


@command(None, "accept", hooks)
def accept(call: Call, yes: Yes = False) -> Reply:
    """Review a change to the synced pre-commit config, and let this machine run it.

    Example: `vault-tool hooks accept`
    """
    tree = _space_here(call).tree
    config = githooks.unaccepted_change(tree)
    diff = config.diff if config else ""
    if not config:
        return Reply(
            {"accepted": False, "diff": ""}, "This machine already runs the synced config."
        )
    call.tell(diff)
    call.confirm("Run this config on every commit here?", yes)
    githooks.accept_config(tree, config)
    return Reply({"accepted": True, "diff": diff}, "Accepted.")


def _space_here(call: Call) -> Workspace:
    return open_workspace((not call.given_vault and vault_around(Path(os.getcwd()))) or call.root)


def _committed_faults(tree: WorkTree, since: str) -> list[Fault]:
    old = tree.git.commit_id(since)
    if not old and since.strip("0"):  # forges give all zeros for a branch's first push
        raise VaultError("usage", f"{since} is not a commit here", "fetch the whole history first")
    return range_faults(tree, old, tree.git.run("rev-parse", "HEAD"))
