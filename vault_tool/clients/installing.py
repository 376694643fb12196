"""Connects a client to a vault, or disconnects it, by editing the client's settings."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from vault_tool.clients import hook_command
from vault_tool.clients.hook_settings import SERVER_NAME, TIMEOUT, Settings, set_our_entries
from vault_tool.clients.protocol import Client
from vault_tool.clients.settings_files import SettingsEdit, plan_edit, plan_own_file
from vault_tool.errors import VaultError
from vault_tool.machine.files import read_text
from vault_tool.machine.processes import own_command
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.workspace import Workspace

# Some clients hand a server almost no environment.
_PASSED_TO_THE_SERVER = ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "VAULT_TOOL_BACKGROUND")


def install(client: Client, workspace: Workspace, *, dry_run: bool = False) -> list[SettingsEdit]:
    """Add our hooks and server. Return an edit for each file, even if it needed no change."""
    options = []
    if workspace.root != Path(workspace.config.vault).expanduser():
        options = ["--vault", workspace.root.as_posix()]
    server = own_command("mcp", *options) if has_mcp_extra() else []
    edits = _plan(client, workspace.root, own_command("hook", *options), server)
    if not dry_run:
        for edit in edits:
            edit.apply()
        workspace.state.touch(StateFile.CONNECTED, client.name)
    return edits


def uninstall(clients: list[Client], root: Path, *, dry_run: bool = False) -> list[SettingsEdit]:
    """Remove our hooks and server. If any settings file cannot be read, none is changed.

    The vault at ``root`` may be gone already.
    """
    edits = []
    for client in clients:
        texts = read_text(client.hooks_file()) + read_text(client.mcp_file())
        try:
            edits += _plan(client, root=None, hook=[], server=[])
        except VaultError as error:
            if re.search("vault[-_]tool", texts):  # otherwise there is nothing to remove
                message = f"nothing was disconnected. {error.message}"
                raise VaultError(error.code, message, error.fix) from None
    if not dry_run:
        for edit in edits:
            edit.apply()
        for client in clients:
            LocalState.of_vault(root).remove(StateFile.CONNECTED, client.name)
    return edits


def has_mcp_extra() -> bool:
    return find_spec("mcp") is not None


def set_hooks(settings: Settings, client: Client, hook: list[str]) -> None:
    """Make each of the client's events run the command ``hook``. An empty one removes our hooks."""
    wanted = {}
    if hook:
        if_broken = client.answer_if_broken(hook_command.BROKEN)
        command = hook_command.for_this_system(hook, if_broken)
        for event in client.hooked_events:
            wanted[event] = client.hook_entry(event, command, TIMEOUT)
    set_our_entries(settings, wanted)


def _plan(
    client: Client, root: Path | None, hook: list[str], server: list[str]
) -> list[SettingsEdit]:
    """Plan one edit for each settings file. Some clients keep hooks and servers in the same one."""
    edits = []
    steps: dict[Path, list[Callable[[Settings], None]]] = defaultdict(list)
    hooks_file, own_text = client.hooks_file(), client.own_hooks_text(hook)
    if own_text is None:
        steps[hooks_file].append(lambda settings: set_hooks(settings, client, hook))
        steps[hooks_file].append(lambda settings: client.edit_other_settings(settings, root))
    else:
        edits.append(plan_own_file(hooks_file, own_text if hook else ""))
    steps[client.mcp_file()].append(lambda settings: _set_server(settings, client, server))
    for path, changes in steps.items():
        edits.append(plan_edit(path, changes, with_comments=client.allows_comments))
    return edits


def _set_server(settings: Settings, client: Client, command: list[str]) -> None:
    if not command:
        servers = settings.get(client.mcp_table, {})
        if servers.pop(SERVER_NAME, None) and not servers:
            del settings[client.mcp_table]
        return
    env = {name: os.environ[name] for name in _PASSED_TO_THE_SERVER if name in os.environ}
    servers = settings.setdefault(client.mcp_table, {})
    wanted = client.mcp_entry(command, env, is_new=SERVER_NAME not in servers)
    for key, value in wanted.items():
        # An equal value is not written again, so that it keeps its comment in a TOML file.
        if servers.setdefault(SERVER_NAME, {}).get(key) != value:
            servers[SERVER_NAME][key] = value
