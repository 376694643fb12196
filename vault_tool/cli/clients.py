"""Agent clients."""

from typing import Annotated

import typer

from vault_tool.cli.app import Call, DryRun, Reply, command
from vault_tool.clients import installing, registry
from vault_tool.clients.settings_files import Edit
from vault_tool.errors import VaultError
from vault_tool.hook.main import run_hook
from vault_tool.machine.state import StateFile
from vault_tool.store import githooks

PANEL = "Agents"
_CLIENT = typer.Argument(help=f"One of: {', '.join(registry.NAMES)}.")


@command(PANEL, "install")
def install(call: Call, client: Annotated[str, _CLIENT], dry_run: DryRun = False) -> Reply:
    """Connect a client to the vault. Its other settings are kept.

    Example: `vault-tool install claude`
    """
    root = call.space().root
    edits = (installing.plan if dry_run else installing.install)(client, root)
    notes = [
        f"{client} is connected, from its next conversation on.",
        registry.client(client).note,
    ]
    if not installing.has_mcp():
        notes.append('For the MCP tools: pip install ".[mcp]" in the clone, and run this again.')
    return _edited(edits, dry_run, "\n".join(filter(None, notes)))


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
    if all == bool(client):
        raise VaultError("usage", "name one client, or give --all", "vault-tool uninstall --help")
    names = [client] if client else registry.NAMES
    edits = [edit for name in names for edit in installing.plan(name, None)]
    if not dry_run:
        for edit in edits:
            edit.apply()
        if (call.root / ".git").is_dir():  # the vault may be gone already
            tree = call.space().tree
            if "claude" in names:
                (tree.state.path(StateFile.IMPORT_CLAUDE_NOTES)).unlink(missing_ok=True)
            if all:
                githooks.uninstall(tree)
    done = (
        "All clients are disconnected, and the git hooks removed."
        if all
        else f"{client} is disconnected."
    )
    return _edited(edits, dry_run, done)


@command(PANEL, "hook")
def hook(call: Call) -> None:
    """Answer one client event, read from standard input. Clients run this; `install` sets it up.

    Example: `vault-tool hook < event.json`
    """
    run_hook(["--vault", str(call.root)])


@command(PANEL, "mcp")
def mcp(call: Call) -> None:
    """Serve the vault's tools over standard input and output. Clients run this.

    Example: `vault-tool mcp`
    """
    if not installing.has_mcp():
        raise VaultError(
            "no_extra", "the mcp extra is not installed", 'in the clone: pip install ".[mcp]"'
        )
    from vault_tool.mcp.server import serve

    serve(call.root)


def _edited(edits: list[Edit], dry_run: bool, done: str) -> Reply:
    changed = [edit for edit in edits if edit.diff]
    diff = "\n".join(edit.diff for edit in changed)
    lines = (
        [diff or "Nothing would change."]
        if dry_run
        else [*(f"Changed {e.path}" for e in changed), done]
    )
    answer = {"changed": [str(edit.path) for edit in changed], "dry_run": dry_run}
    return Reply(answer | ({"diff": diff} if dry_run else {}), "\n".join(lines))
