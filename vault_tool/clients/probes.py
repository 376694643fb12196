"""Tests each client's hook for `doctor`, by running the very command that the client would run."""

import json
import os
import subprocess
from contextlib import suppress
from functools import partial

from vault_tool.clients import events, installing
from vault_tool.clients.protocol import Client
from vault_tool.clients.registry import clients_on_this_machine
from vault_tool.clients.settings_files import read_settings
from vault_tool.errors import VaultError
from vault_tool.health.canary import prompt_canary
from vault_tool.health.doctor import Probe
from vault_tool.health.hook_log import CANARY, read_runs
from vault_tool.recall.index.storage import index_exists
from vault_tool.workspace import Workspace

_TIMEOUT = 20  # seconds


def client_probes() -> list[Probe]:
    """Make a probe for each client in use, or if there is none, for each on this machine."""
    here = clients_on_this_machine()
    in_use = [client for client in here if _is_in_use(client)]
    return [
        Probe(
            f"{client.name} hook", partial(_try_hook, client), partial(installing.install, client)
        )
        for client in in_use or here
    ]


def _is_in_use(client: Client) -> bool:
    """Whether the client has our hook installed, or is one that `doctor` always checks."""
    try:
        return client.is_always_checked or _installed_command(client) is not None
    except VaultError:  # its settings are unfit, which its probe will report
        return True


def _installed_command(client: Client) -> str | None:
    _, settings = read_settings(client.hooks_file())
    with suppress(AttributeError, TypeError):  # the file does not have the documented shape
        return client.installed_command(settings)
    return None


def _outdated_setting(client: Client) -> str | None:
    _, settings = read_settings(client.hooks_file())
    with suppress(AttributeError, TypeError):
        return client.outdated_setting(settings)
    return None


def _try_hook(client: Client, workspace: Workspace) -> str:
    install_again = f"vault-tool install {client.name}"
    command = _installed_command(client)
    if not command:
        raise VaultError("not_installed", "the hook is not installed", install_again)
    outdated = _outdated_setting(client)
    if outdated:
        raise VaultError("outdated_settings", outdated, install_again)
    if not index_exists(workspace.state):
        raise VaultError("index", "the hook has no index to read", "vault-tool reindex")
    return _send_canary(workspace, command, install_again)


def _send_canary(workspace: Workspace, command: str, fix: str) -> str:
    """Send a test prompt through the hook, and describe the answer or raise VaultError."""
    canary = prompt_canary(workspace)
    session = CANARY + os.urandom(6).hex()
    event = {"hook_event_name": events.PROMPT, "session_id": session, "prompt": canary.prompt}
    env = dict(os.environ)
    env.pop("VAULT_TOOL_VAULT", None)  # a client that starts from the desktop would not have it
    try:
        done = subprocess.run(
            command,
            shell=True,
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
