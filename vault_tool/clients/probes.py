"""Tests each client's hook for `doctor`, by running the very command that the client would run."""

import json
import os
import shutil
import subprocess
from functools import partial

from vault_tool.clients import events, installing
from vault_tool.clients.hook_command import needs_powershell
from vault_tool.clients.hook_settings import SERVER_NAME
from vault_tool.clients.protocol import Client
from vault_tool.clients.registry import CLIENT_NAMES, clients_on_this_machine
from vault_tool.errors import VaultError
from vault_tool.health.canary import prompt_canary
from vault_tool.health.doctor import Probe
from vault_tool.health.hook_log import CANARY, read_runs
from vault_tool.machine.state import StateFile
from vault_tool.recall.index.storage import index_exists
from vault_tool.workspace import Workspace

_TIMEOUT = 20  # seconds


def client_probes() -> list[Probe]:
    """Make a probe for each client on this machine."""
    here = clients_on_this_machine()
    if not here:
        return [Probe("clients", _report_no_client)]
    is_any_hooked = any(map(_may_be_hooked, here))
    probes = []
    for client in here:
        look = partial(_try_client, client, is_optional=is_any_hooked)
        probes.append(Probe(f"{client.name} hook", look, partial(installing.install, client)))
    return probes


def _report_no_client(workspace: Workspace) -> str:
    message = "no client was found on this machine, so no agent gets these memories"
    raise VaultError("no_client", message, f"vault-tool install {'|'.join(CLIENT_NAMES)}")


def _may_be_hooked(client: Client) -> bool:
    try:
        return bool(client.installed_command())
    except (VaultError, AttributeError, TypeError):  # its probe reports the unfit settings
        return False


def _try_client(client: Client, workspace: Workspace, *, is_optional: bool) -> str:
    """With ``is_optional``, a client that was never connected gets only a warning."""
    install_again = f"vault-tool install {client.name}"
    was_connected = workspace.state.has(StateFile.CONNECTED, client.name)
    if is_optional and not was_connected and not _may_be_hooked(client):
        raise VaultError("not_connected", "it is on this machine, but not connected", install_again)
    try:
        command = _checked_command(client, install_again)
    except (AttributeError, TypeError):
        message = f"the settings in {client.folder()} do not have the documented shape"
        raise VaultError("settings", message, f"mend them, then: {install_again}") from None
    if not index_exists(workspace.state):
        raise VaultError("index", "the hook has no index to read", "vault-tool reindex")
    return _send_canary(workspace, command, install_again)


def _checked_command(client: Client, install_again: str) -> str:
    """Return the hook's command. Raises VaultError if the settings show a fault."""
    switch = client.switch_that_is_off()
    if switch:
        raise VaultError("settings", switch, "remove that setting")
    command = client.installed_command()
    if not command:
        raise VaultError("not_installed", "the hook is not installed", install_again)
    outdated = client.outdated_setting() or _lost_server(client)
    if outdated:
        raise VaultError("outdated_settings", outdated, install_again)
    return command


def _lost_server(client: Client) -> str | None:
    """Say so if the MCP server is started with a program that is no longer there."""
    servers = client.read_settings(client.mcp_file()).get(client.mcp_table, {})
    program = servers.get(SERVER_NAME, {}).get("command")
    if program and isinstance(program, list):
        program = program[0]
    if program and not shutil.which(program):
        return f"the MCP server is started with {program}, which is gone"
    return None


def _in_its_shell(command: str) -> list[str]:
    if needs_powershell(command):
        return [shutil.which("pwsh") or "powershell", "-NoProfile", "-Command", command]
    if os.name == "nt":
        return ["cmd", "/c", command]
    return ["/bin/sh", "-c", command]


def _send_canary(workspace: Workspace, command: str, fix: str) -> str:
    """Send a test prompt through the hook, and describe the answer or raise VaultError."""
    canary = prompt_canary(workspace)
    session = CANARY + os.urandom(6).hex()
    event = {"hook_event_name": events.PROMPT, "session_id": session, "prompt": canary.prompt}
    env = dict(os.environ)
    env.pop("VAULT_TOOL_VAULT", None)  # a client that starts from the desktop would not have it
    try:
        done = subprocess.run(
            _in_its_shell(command),
            input=json.dumps(event).encode(),
            capture_output=True,
            cwd=workspace.root.anchor,
            env=env,
            timeout=_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise VaultError("hook", f"the hook hung for {_TIMEOUT} s", fix) from None
    runs = [run for run in read_runs(workspace.state) if run.canary == session]
    if done.returncode or not runs:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise VaultError(
            "hook", f"the hook does not reach this vault: {last_words or command}", fix
        )
    if runs[0].failure:
        message = f"the hook ran, but failed: {runs[0].failure}"
        raise VaultError("hook", message, "vault-tool reindex")
    if not canary.expected_id:
        return "the hook runs; there is no memory for it to recall yet"
    if not done.stdout.startswith(b"{") or canary.expected_id.encode() not in done.stdout:
        raise VaultError("hook", f"the hook ran, but did not deliver {canary.expected_id}", fix)
    return f"a canary prompt recalled {canary.expected_id} in {runs[0].ms} ms"
