"""Runs a command, with the one handler for everything that can go wrong."""

import io
import json
import os
import sys
import tempfile
import traceback
from importlib import import_module
from typing import Annotated

import typer

from vault_tool.cli.app import VaultOption, app
from vault_tool.errors import VaultError, disk_full, is_disk_full
from vault_tool.memory.display import escape_invisible

# Importing a group registers its commands; `--help` shows them in this order.
_GROUPS = (
    "setup",
    "start",
    "remember",
    "memories",
    "undoing",
    "forgetting",
    "recall",
    "cues",
    "approval",
    "syncing",
    "vaults",
    "rules",
    "clients",
    "health",
    "upkeep",
    "staleness",
    "importing",
    "wiki",
    "background",
)
_GROUP_OF_A_FREQUENT_COMMAND = {
    "remember": "remember",
    "search": "recall",
    "recall": "recall",
    "sync": "syncing",
}


def load_commands(name: str = "") -> None:
    """Register all the commands or, for a frequent one, only those of its group."""
    if name in _GROUP_OF_A_FREQUENT_COMMAND:
        import_module(f"vault_tool.cli.{_GROUP_OF_A_FREQUENT_COMMAND[name]}")
        return
    groups = [import_module(f"vault_tool.cli.{group}") for group in _GROUPS]
    panels = [getattr(group, "PANEL", None) for group in groups]
    app.registered_commands.sort(key=lambda command: panels.index(command.rich_help_panel))


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"vault-tool {version('vault-tool')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    vault: VaultOption = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    context.obj = vault


def run(name: str, arguments: list[str]) -> int:
    """Run the command with this name, which is among the arguments. Return the exit code."""
    load_commands(name)
    _use_utf8()
    try:
        code = app(arguments, prog_name="vault-tool", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`; Python's last flush must not fail in turn
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (KeyboardInterrupt, typer.Abort):
        return 130  # what shells report for Ctrl+C
    except Exception as error:
        if type(error).__name__ == "NoArgsIsHelpError":  # the help has been printed
            return 2
        return _report(_as_vault_error(error), as_json="--json" in arguments)
    return code or 0


def _use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _report(error: VaultError, *, as_json: bool) -> int:
    """Print an error, and return its exit code."""
    if as_json:
        fields = {"code": error.code, "message": error.message, "fix": error.fix}
        print(json.dumps({"error": fields}))
    else:
        print(escape_invisible(f"error: {error.message}\nfix: {error.fix}"), file=sys.stderr)
    return 2 if error.code == "usage" else 1


def _as_vault_error(error: Exception) -> VaultError:
    """Give any exception a message and a fix. A bug's traceback is saved to a temporary file."""
    if isinstance(error, VaultError):
        return error
    if hasattr(error, "format_message"):  # the parser's errors
        context = getattr(error, "ctx", None)
        name = context.command_path if context else "vault-tool"
        return VaultError("usage", error.format_message(), f"{name} --help")
    if is_disk_full(error):
        return disk_full()
    if isinstance(error, OSError):
        return VaultError("io", str(error), "check that path and its permissions")
    with tempfile.NamedTemporaryFile("w", prefix="vault-tool-", suffix=".log", delete=False) as log:
        traceback.print_exception(error, file=log)
    message = f"vault-tool has a bug ({type(error).__name__}: {error})"
    return VaultError("internal", message, f"please report it, with {log.name}")
