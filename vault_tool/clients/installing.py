"""Connects a client to a vault, or disconnects it, by editing the client's settings."""

import os
import shlex
import sys
from collections import defaultdict
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from vault_tool.clients.hook_settings import Settings, set_our_entries
from vault_tool.clients.protocol import Client
from vault_tool.clients.settings_files import SettingsEdit, plan_edit
from vault_tool.machine.processes import own_command
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.workspace import Workspace

# Exit code 2 from a broken interpreter would block the prompt, and silence would hide the fault.
IF_BROKEN = """ || echo '{"systemMessage": "vault-tool is broken. Run: vault-tool doctor"}'"""
_SERVER_NAME = "vault-tool"
_TIMEOUT = 30  # seconds
_TIMEOUT_AT_SESSION_END = 3  # seconds; the most that Codex allows for SessionEnd
_PASSED_TO_THE_SERVER = ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "VAULT_TOOL_BACKGROUND")


def install(client: Client, workspace: Workspace, *, dry_run: bool = False) -> list[SettingsEdit]:
    """Add our hooks and server. Return an edit for each file, even if it needed no change."""
    options = []
    if workspace.root != Path(workspace.config.vault).expanduser():
        options = ["--vault", workspace.root.as_posix()]
    server = own_command("mcp", *options) if has_mcp_extra() else None
    edits = _plan(client, workspace.root, _hook_command(options), server)
    if not dry_run:
        for edit in edits:
            edit.apply()
        if client.keeps_claude_notes:
            workspace.state.touch(StateFile.IMPORT_CLAUDE_NOTES)
    return edits


def uninstall(clients: list[Client], root: Path, *, dry_run: bool = False) -> list[SettingsEdit]:
    """Remove our hooks and server. If any settings file cannot be read, none is changed.

    The vault at ``root`` may be gone already.
    """
    edits = []
    for client in clients:
        edits += _plan(client, root=None, hook=None, server=None)
    if not dry_run:
        for edit in edits:
            edit.apply()
        if any(client.keeps_claude_notes for client in clients) and (root / ".git").is_dir():
            LocalState.of_vault(root).remove(StateFile.IMPORT_CLAUDE_NOTES)
    return edits


def has_mcp_extra() -> bool:
    return find_spec("mcp") is not None


def set_hooks(settings: Settings, client: Client, command: str | None) -> None:
    """Make each of the client's events run ``command``. For None, remove our hooks."""
    wanted = {}
    if command:
        for event in client.hooked_events:
            seconds = _TIMEOUT_AT_SESSION_END if event.lower() == "sessionend" else _TIMEOUT
            wanted[event] = client.hook_entry(event, command, seconds)
    set_our_entries(settings, wanted)


def _plan(
    client: Client, root: Path | None, hook: str | None, server: list[str] | None
) -> list[SettingsEdit]:
    """Plan one edit for each settings file. Some clients keep hooks and servers in the same one."""
    steps: dict[Path, list[Callable[[Settings], None]]] = defaultdict(list)
    steps[client.hooks_file()].append(lambda settings: set_hooks(settings, client, hook))
    steps[client.hooks_file()].append(lambda settings: client.edit_other_settings(settings, root))
    steps[client.mcp_file()].append(lambda settings: _set_server(settings, client, server))
    return [plan_edit(path, changes) for path, changes in steps.items()]


def _hook_command(options: list[str]) -> str:
    """Return one string with an absolute path, which is the only form that every client runs."""
    python, *arguments = own_command("hook", *options)
    if sys.platform == "win32":
        return " ".join(map(_quoted_for_windows, [Path(python).as_posix(), *arguments]))
    return shlex.join([python, *arguments]) + IF_BROKEN


def _quoted_for_windows(word: str) -> str:
    return f'"{word}"' if " " in word else word


def _set_server(settings: Settings, client: Client, command: list[str] | None) -> None:
    if not command:
        servers = settings.get(client.mcp_table, {})
        if servers.pop(_SERVER_NAME, None) and not servers:
            del settings[client.mcp_table]
        return
    wanted: Settings = {"command": command[0], "args": [*command[1:], *client.mcp_arguments]}
    env = {name: os.environ[name] for name in _PASSED_TO_THE_SERVER if name in os.environ}
    if env:
        wanted["env"] = env  # some clients hand a server almost no environment
    servers = settings.setdefault(client.mcp_table, {})
    wanted |= client.mcp_options(is_new=_SERVER_NAME not in servers)
    for key, value in wanted.items():
        # An equal value is not written again, so that it keeps its comment in a TOML file.
        if servers.setdefault(_SERVER_NAME, {}).get(key) != value:
            servers[_SERVER_NAME][key] = value
