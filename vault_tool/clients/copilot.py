"""GitHub Copilot CLI. Under these names for its events, it sends nearly what Claude Code does."""

import json
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vault_tool.clients import events
from vault_tool.clients.events import Event, Payload, usual_event
from vault_tool.clients.failures import last_lines_of
from vault_tool.clients.hook_settings import TIMEOUT, Settings
from vault_tool.clients.protocol import Client
from vault_tool.clients.tools import text_in
from vault_tool.machine.client_folders import copilot_dir
from vault_tool.machine.files import read_text

_ANY_SHELL = "Bash|PowerShell|bash|powershell"
_SECONDS_TO_WAIT_FOR_THE_LOG = 1.0
_EVENTS_OF_A_SUBAGENT = {events.PROMPT: events.SUBAGENT_START, events.TURN_END: "SubagentStop"}


class Copilot(Client):
    name = "copilot"
    hooked_events: Mapping[str, str] = {
        "UserPromptSubmit": "",
        "SessionStart": "",
        "PreToolUse": f"{_ANY_SHELL}|Read|Write|Edit|apply_patch",
        "PostToolUse": f"{_ANY_SHELL}|vault-tool-search",
        "PreCompact": "",
        "Stop": "",
        "SessionEnd": "",
    }
    allows_comments = True
    shell_variables = ("COPILOT_CLI", "COPILOT_AGENT")
    session_variable = "COPILOT_AGENT_SESSION_ID"
    shows_messages = False

    def folder(self) -> Path:
        return copilot_dir()

    def hooks_file(self) -> Path:
        return copilot_dir() / "hooks" / "vault-tool.json"

    def mcp_file(self) -> Path:
        return copilot_dir() / "mcp-config.json"

    def own_hooks_text(self, command: list[str]) -> str:
        """The command must not fail even if we are gone, since that would deny every tool call."""
        from vault_tool.clients.hook_command import BROKEN, for_powershell, for_sh

        if_broken = {"type": "progress", "message": BROKEN}
        handler = {
            "type": "command",
            "bash": for_sh(command, if_broken),
            "powershell": for_powershell(command, if_broken),
            "timeoutSec": TIMEOUT,
        }
        hooks = {}
        for event, matcher in self.hooked_events.items():
            hooks[event] = [handler | {"matcher": matcher} if matcher else handler]
        return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"

    def mcp_entry(self, command: list[str], env: dict[str, str], *, is_new: bool) -> Settings:
        entry = super().mcp_entry(command, env, is_new=is_new) | {"type": "local"}
        if is_new:
            entry["tools"] = ["*"]
        return entry

    def installed_command(self) -> str | None:
        shell = "powershell" if sys.platform == "win32" else "bash"
        for handler in (
            self.read_settings(self.hooks_file()).get("hooks", {}).get(events.PROMPT, [])
        ):
            return text_in(handler, shell)
        return None

    def switch_that_is_off(self) -> str | None:
        for file in (self.hooks_file(), copilot_dir() / "settings.json"):
            if self.read_settings(file).get("disableAllHooks"):
                return f"`disableAllHooks` is set in {file}"
        return None

    def read_event(self, payload: Payload) -> Event | None:
        """Unlike Claude Code's, its events have a time, and most name no transcript."""
        transcript = text_in(payload, "transcript_path")
        if "timestamp" not in payload or (transcript and Path(transcript).name != "events.jsonl"):
            return None
        parent = text_in(payload, "parent_agent_id")
        if parent:  # a subagent's task arrives as a prompt, in a session of its own
            return usual_event(payload, _EVENTS_OF_A_SUBAGENT)._replace(session=parent, prompt="")
        return usual_event(payload, {"PreCompact": events.COMPACTION})

    def last_reply(self, event: Event) -> str:
        """No hook is given the reply. Its log of events has it, but may be a moment behind."""
        deadline = time.monotonic() + _SECONDS_TO_WAIT_FOR_THE_LOG
        while event.transcript and time.monotonic() < deadline:
            reply = _final_message_in(event.transcript)
            if reply is not None:
                return reply
            time.sleep(0.05)
        return ""

    def already_loaded(self, cwd: Path) -> str:
        return read_text(copilot_dir() / "copilot-instructions.md")

    def say(self, event: Event, *, to_model: str, to_user: str) -> Payload:
        if to_model:
            return {"additionalContext": to_model}
        return {}

    def deny(self, event: Event, reason: str, *, to_user: str) -> Payload:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _final_message_in(transcript: str) -> str | None:
    """Return the agent's last message, or None if the log shows that more is to come."""
    for line in last_lines_of(transcript):
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            entry = json.loads(line)
            if "agentId" in entry:  # a subagent's, which is in the same log
                continue
            if entry["type"] in ("user.message", "assistant.turn_start", "session.shutdown"):
                return None
            if entry["type"] == "assistant.message":
                message = entry["data"]
                return None if message.get("toolRequests") else text_in(message, "content")
    return None
