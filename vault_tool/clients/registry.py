"""Lists the clients, and finds the one that is meant."""

import json
import os
from pathlib import Path

from vault_tool.clients.claude import ClaudeCode
from vault_tool.clients.codex import Codex
from vault_tool.clients.copilot import Copilot
from vault_tool.clients.cursor import Cursor
from vault_tool.clients.events import Event
from vault_tool.clients.gemini import Gemini
from vault_tool.clients.opencode import OpenCode
from vault_tool.clients.protocol import Client
from vault_tool.clients.tools import text_in
from vault_tool.errors import VaultError

CLIENTS: tuple[Client, ...] = (OpenCode(), Cursor(), Gemini(), Codex(), Copilot(), ClaudeCode())
"""Each is asked in turn whether it sent an event. Claude Code claims any event, so it is last."""
CLIENT_NAMES = sorted(client.name for client in CLIENTS)
# Several agents mark their shells with this. A plain AGENT is another such convention, but a name
# that anyone might use for something else.
_COMMON_SHELL_VARIABLE = "AI_AGENT"


def client_named(name: str) -> Client:
    for client in CLIENTS:
        if client.name == name:
            return client
    raise VaultError("usage", f"unknown client {name!r}", f"use one of: {', '.join(CLIENT_NAMES)}")


def clients_on_this_machine() -> list[Client]:
    by_name = map(client_named, CLIENT_NAMES)
    return [client for client in by_name if client.is_on_this_machine()]


def read_event(data: bytes) -> tuple[Client, Event] | None:
    """Return an event with its sender, or None for what is not an event."""
    try:
        payload = json.loads(data.decode(errors="replace").removeprefix("\N{BYTE ORDER MARK}"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(payload, dict) or not text_in(payload, "hook_event_name"):
        return None
    for client in CLIENTS:
        event = client.read_event(payload)
        if event:
            return client, event
    return None


def is_in_agents_shell() -> bool:
    """Whether an agent runs this process, by its client's mark. An agent can remove that mark."""
    names = [_COMMON_SHELL_VARIABLE]
    for client in CLIENTS:
        names += client.shell_variables
    return any(os.environ.get(name, "") not in ("", "0") for name in names)


def running_session() -> str:
    """Return the id of the conversation in whose shell we run, if its client tells."""
    for client in CLIENTS:
        if client.session_variable in os.environ:
            return os.environ[client.session_variable]
    return ""


def announced_project() -> Path | None:
    """Return the folder that the client which started this process works in, if it tells."""
    for client in CLIENTS:
        folder = os.environ.get(client.project_variable, "")
        if os.path.isdir(folder):
            return Path(folder)
    return None
