"""The commands that connect agent clients, and those that the clients run."""

from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, DryRun, Reply, command
from vault_tool.errors import VaultError, how_to_install
from vault_tool.hook.main import run_hook
from vault_tool.vault import for_cli
from vault_tool.vault.results import Installation
from vault_tool.vault.whole import Vault

PANEL = "Agents"
_CLIENT = typer.Argument(help=f"One of: {', '.join(for_cli.CLIENT_NAMES)}.")
_PROJECT = typer.Option(metavar="FOLDER", help="The folder that the agent works in.")


@command(PANEL, "install")
def install(call: Call, client: Annotated[str, _CLIENT], dry_run: DryRun = False) -> Reply:
    """Connect a client to the vault. Its other settings are kept.

    Example: `vault-tool install claude`
    """
    result = call.vault.install(client, dry_run=dry_run)
    lines = [f"{client} is connected, from its next conversation on."]
    if result.advice:
        lines.append(result.advice)
    if not for_cli.has_mcp_extra():
        lines.append(f"For the MCP tools, {how_to_install('mcp')}, and run this again.")
    return _reply(result, lines)


@command(PANEL, "uninstall")
def uninstall(
    call: Call,
    client: Annotated[str | None, _CLIENT] = None,
    all: Annotated[bool, typer.Option("--all", help="Every client, and the git hooks.")] = False,
    dry_run: DryRun = False,
) -> Reply:
    """Disconnect a client. Your memories stay.

    Example: `vault-tool uninstall --all`
    """
    if (client and all) or not (client or all):
        raise VaultError("usage", "name one client, or give --all", "vault-tool uninstall --help")
    result = Vault.uninstall(client, path=call.root, dry_run=dry_run)
    if client:
        return _reply(result, [f"{client} is disconnected."])
    roots = [call.root]
    if not call.given_vault:
        roots += [Path(listed.path) for listed in Vault.vaults()[1:]]
    for root in roots:
        if (root / ".git").is_dir() and not dry_run and not for_cli.is_read_only_vault(root):
            Vault(root).uninstall_git_hooks()
    return _reply(result, ["All clients are disconnected, and the git hooks removed."])


@command(PANEL, "hook")
def hook(call: Call) -> None:
    """Answer one client event, read from standard input. Clients run this; `install` sets it up.

    Example: `vault-tool hook < event.json`
    """
    run_hook(["--vault", str(call.given_vault)] if call.given_vault else [])


@command(PANEL, "mcp")
def mcp(call: Call, project: Annotated[str | None, _PROJECT] = None) -> None:
    """Serve the vault's tools over standard input and output. Clients run this.

    Example: `vault-tool mcp`
    """
    if not for_cli.has_mcp_extra():
        raise VaultError("no_extra", "the mcp extra is not installed", how_to_install("mcp"))
    from vault_tool.mcp.server import serve

    serve(call.given_vault, project)


def _reply(result: Installation, lines_when_done: list[str]) -> Reply:
    if result.dry_run:
        return Reply(result.to_json(), result.diff or "Nothing would change.")
    lines = [f"Changed {path}" for path in result.changed]
    return Reply(result.to_json(), "\n".join(lines + lines_when_done))
