"""The commands that create a vault and show the demo."""

from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, command
from vault_tool.cli.demo import run_demo
from vault_tool.cli.setup import create_or_join
from vault_tool.vault import for_any_command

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
