"""Gemini CLI. Its SessionStart and SessionEnd look like Claude Code's, and are read as such."""

from collections.abc import Mapping
from pathlib import Path

from vault_tool.clients import events
from vault_tool.clients.events import Event, Payload, usual_event
from vault_tool.clients.hook_settings import Settings, grouped_entry
from vault_tool.clients.protocol import Client
from vault_tool.clients.tools import text_in

_OWN_EVENTS = {
    "BeforeAgent": events.PROMPT,
    "BeforeTool": events.BEFORE_TOOL,
    "AfterTool": events.AFTER_TOOL,
    "AfterAgent": events.TURN_END,
    "PreCompress": events.COMPACTION,
}


class Gemini(Client):
    name = "gemini"
    hooked_events: Mapping[str, str] = {
        "BeforeAgent": "",
        "SessionStart": "",
        "BeforeTool": "",
        "AfterTool": "",
        "AfterAgent": "",
        "PreCompress": "",
        "SessionEnd": "",
    }
    shell_variables = ("GEMINI_CLI",)

    def hooks_file(self) -> Path:
        return Path.home() / ".gemini" / "settings.json"

    def mcp_file(self) -> Path:
        return self.hooks_file()

    def hook_entry(self, event: str, command: str, seconds: int) -> Settings:
        return grouped_entry(self.hooked_events[event], command, timeout=seconds * 1000)

    def read_event(self, payload: Payload) -> Event | None:
        event = usual_event(payload, _OWN_EVENTS)
        if event.sent_as not in _OWN_EVENTS:
            return None
        # It sends PreCompress before every request, whether or not it goes on to compress. Trusting
        # that event would hold a command again at each try.
        was_asked_to_compress = text_in(payload, "trigger") == "manual"
        return event._replace(
            reply=text_in(payload, "prompt_response"),
            has_lost_context=event.has_lost_context and was_asked_to_compress,
        )

    def takes_context(self, event_name: str) -> bool:
        return event_name in (events.SESSION_START, events.PROMPT, events.AFTER_TOOL)

    def deny(self, event: Event, reason: str, *, to_user: str) -> Payload:
        output = self.say(event, to_model="", to_user=to_user)
        return output | {"decision": "deny", "reason": reason}
