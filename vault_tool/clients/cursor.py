"""Cursor."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from vault_tool.clients import events
from vault_tool.clients.events import Event, Payload, usual_event
from vault_tool.clients.hook_settings import SERVER_NAME, Settings
from vault_tool.clients.protocol import Client
from vault_tool.clients.tools import text_in

_EVENTS = {
    "beforeSubmitPrompt": events.PROMPT,
    "sessionStart": events.SESSION_START,
    "preToolUse": events.BEFORE_TOOL,
    "postToolUse": events.AFTER_TOOL,
    "postToolUseFailure": events.TOOL_FAILURE,
    "afterAgentResponse": events.TURN_END,
    "preCompact": events.COMPACTION,
    "sessionEnd": events.SESSION_END,
}
# It starts servers in the home folder. The `=` keeps the option whole if the value is empty.
_PROJECT_OPTION = "--project=${workspaceFolder}"


class Cursor(Client):
    name = "cursor"
    hooked_events: Mapping[str, str] = dict.fromkeys(_EVENTS, "")
    advice = "Cursor cannot add context to a prompt; it gets the briefing and the tools."
    allows_comments = True
    shell_variables = ("CURSOR_AGENT",)
    shows_messages = False

    def folder(self) -> Path:
        return Path.home() / ".cursor"

    def hooks_file(self) -> Path:
        return self.folder() / "hooks.json"

    def mcp_file(self) -> Path:
        return self.folder() / "mcp.json"

    def hook_entry(self, event: str, command: str, seconds: int) -> Settings:
        return {"command": command, "timeout": seconds}

    def answer_if_broken(self, notice: str) -> dict[str, str]:
        """An answer that lacks `permission` could block the call. The model gets the notice."""
        return {"permission": "allow", "additional_context": notice}

    def mcp_entry(self, command: list[str], env: dict[str, str], *, is_new: bool) -> Settings:
        entry = super().mcp_entry([*command, _PROJECT_OPTION], env, is_new=is_new)
        return entry | {"type": "stdio"}

    def outdated_setting(self) -> str | None:
        server = self.read_settings(self.mcp_file()).get(self.mcp_table, {}).get(SERVER_NAME)
        if server and not any(word.startswith("--project") for word in server.get("args", [])):
            return "the MCP server is not told the project, as an earlier release installed it"
        return None

    def edit_other_settings(self, settings: Settings, root: Path | None) -> None:
        if root:
            settings.setdefault("version", 1)

    def read_event(self, payload: Payload) -> Event | None:
        """Recognise Cursor by its event names, or by `cursor_version` if it uses Claude's."""
        if payload["hook_event_name"] not in _EVENTS and "cursor_version" not in payload:
            return None
        event = usual_event(payload, _EVENTS)
        return event._replace(
            cwd=_folder_of(payload, event.tool_input) or event.cwd,
            session=text_in(payload, "conversation_id", "session_id"),
            reply=event.reply or text_in(payload, "text"),
        )

    def takes_context(self, event_name: str) -> bool:
        return event_name in (events.SESSION_START, events.AFTER_TOOL, events.TOOL_FAILURE)

    def say(self, event: Event, *, to_model: str, to_user: str) -> Payload:
        if to_model:
            return {"additional_context": to_model}
        return {}

    def say_nothing(self, event: Event) -> Payload:
        """Some of its versions block a call unless the answer has a `permission`."""
        if event.name == events.BEFORE_TOOL:
            return {"permission": "allow"}
        return {}

    def deny(self, event: Event, reason: str, *, to_user: str) -> Payload:
        output = {"permission": "deny", "agent_message": reason}
        if to_user:
            output["user_message"] = to_user
        return output


def _folder_of(payload: Payload, tool_input: Payload) -> Path | None:
    """Return the event's `cwd`, else the innermost root with the tool's file, else the first."""
    if text_in(payload, "cwd"):
        return _as_path(payload["cwd"])
    listed = payload.get("workspace_roots")
    if not listed or not isinstance(listed, list):
        return None
    roots = [_as_path(str(root)) for root in listed]
    file = _as_path(text_in(tool_input, "file_path", "notebook_path", "path"))
    for folder in (file, *file.parents):
        if folder in roots:
            return folder
    return roots[0]


def _as_path(text: str) -> Path:
    """Read a path from Cursor, which on Windows writes a root as `/c:/shop`."""
    return Path(os.path.normpath(re.sub(r"^/(?=[A-Za-z]:)", "", text)))
