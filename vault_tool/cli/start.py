"""The commands that create a vault and show the demo."""

import os
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, command, count_memories
from vault_tool.cli.demo import run_demo
from vault_tool.machine.config import config_file, load_config, save_setting
from vault_tool.vault import for_any_command
from vault_tool.vault.whole import Vault

PANEL = "Start"
Remote = Annotated[str | None, typer.Option(metavar="URL", help="A git remote to sync through.")]


@command(PANEL, "init")
def init(
    call: Call,
    path: Annotated[
        Path | None, typer.Argument(help="The vault's folder.", show_default="~/memory-vault")
    ] = None,
    remote: Remote = None,
) -> Reply:
    """Create a vault, or clone one from `--remote`. In a plain git clone, install the git hooks.

    Example: `vault-tool init ~/memory-vault`
    """
    return create_or_join(for_any_command.root_of(path or call.given_vault), remote)


@command(PANEL, "demo")
def demo(call: Call) -> Reply:
    """Watch two machines share a vault, in a temporary folder. Your own files are not touched.

    Example: `vault-tool demo`
    """
    return Reply({"ok": True, "shown": run_demo(call.tell)}, "\nNext: vault-tool setup")


def create_or_join(root: Path, remote: str | None) -> Reply:
    vault = Vault.init(root, remote=remote)
    configured_root = Path(load_config().vault).expanduser()
    is_listed = str(root) in [listed.path for listed in Vault.vaults()]
    is_the_first_vault = not configured_root.exists() and "VAULT_TOOL_VAULT" not in os.environ
    if is_the_first_vault and not is_listed and root != configured_root:
        save_setting("vault", str(root))
    memories = len(vault.list(all=True))
    text = f"The vault at {root} is ready, with {count_memories(memories)}."
    if for_any_command.root_of(None) != root and not is_listed:
        text += f"\nCommands use {for_any_command.root_of(None)}"
        text += f" unless you pass --vault or set `vault` in {config_file()}"
    return Reply({"vault": str(root), "memories": memories}, text)
