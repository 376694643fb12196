"""The commands for the rules, and for the git hooks that enforce them."""

from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, Yes, app, command, counted, group
from vault_tool.vault import for_cli
from vault_tool.vault.whole import Vault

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
    """Check the vault that you are in, or else the default one, against the rules.

    Example: `vault-tool check --fix`
    """
    vault = _vault_here(call)
    if allow:
        vault.allow_secret(allow)
    repairs = vault.autofix() if fix else []
    faults = vault.check(since=since)
    lines = [f"{repair.path} {repair.action}" for repair in repairs]
    warnings = for_cli.secret_warnings(vault)
    lines += [f"warning: {warning}" for warning in warnings]
    if faults:
        lines += map(str, faults)
        lines.append(f"{counted(len(faults), 'fault')}.")
    else:
        lines.append("The vault passes.")
    if repairs:
        lines.append("Commit the mended files with git, or: vault-tool sync")
    answer = {
        "ok": not faults,
        "faults": [fault.to_json() for fault in faults],
        "warnings": [warning.to_json() for warning in warnings],
        "fixed": [{"path": repair.path, "action": repair.action} for repair in repairs],
    }
    return Reply(answer, "\n".join(lines), ok=not faults)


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
    where = Vault.install_server_hook(server) if server else _vault_here(call).install_git_hooks()
    return Reply({"installed": str(where)}, f"Installed {where}")


@command(None, "accept", hooks)
def accept(call: Call, yes: Yes = False) -> Reply:
    """Review a change to the synced pre-commit config, and let this machine run it.

    Example: `vault-tool hooks accept`
    """
    vault = _vault_here(call)
    change = vault.unaccepted_hook_config()
    if not change:
        text = "This machine already runs the synced config."
        return Reply({"accepted": False, "diff": ""}, text)
    call.tell(change.diff)
    call.confirm("Run this config on every commit here?", yes)
    vault.accept_hook_config(change)
    return Reply({"accepted": True, "diff": change.diff}, "Accepted.")


def _vault_here(call: Call) -> Vault:
    """Open the vault that was given, else the one around the working folder, else the default."""
    call.given_vault = call.given_vault or Vault.around(".")
    return call.vault
