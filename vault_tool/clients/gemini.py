"""Gemini CLI."""

import re
from collections.abc import Mapping
from pathlib import Path

from vault_tool.clients import events
from vault_tool.clients.events import Event, Payload, usual_event
from vault_tool.clients.hook_settings import Settings
from vault_tool.clients.protocol import Client
from vault_tool.clients.tools import text_in
from vault_tool.machine.client_folders import gemini_dir
from vault_tool.machine.files import read_text

_OWN_EVENTS = {
    "BeforeAgent": events.PROMPT,
    "BeforeTool": events.BEFORE_TOOL,
    "AfterTool": events.AFTER_TOOL,
    "AfterAgent": events.TURN_END,
    "PreCompress": events.COMPACTION,
}
_FRAME_NAME = r"/?(?:vault-memories|owner-rules)"


class Gemini(Client):
    name = "gemini"
    hooked_events: Mapping[str, str] = {
        "BeforeAgent": "",
        "SessionStart": "",
        "BeforeTool": "^(run_shell_command|write_file|replace)$",
        "AfterTool": "^(run_shell_command|read_file|write_file|replace|mcp_vault-tool_search)$",
        "AfterAgent": "",
        "PreCompress": "manual",
        "SessionEnd": "",
    }
    advice = "Gemini runs hooks and MCP servers only in the folders that you have trusted there."
    allows_comments = True
    saves_notes = True
    shell_variables = ("GEMINI_CLI",)
    can_offer_approval = True

    def folder(self) -> Path:
        return gemini_dir()

    def hooks_file(self) -> Path:
        return gemini_dir() / "settings.json"

    def mcp_file(self) -> Path:
        return self.hooks_file()

    def hook_entry(self, event: str, command: str, seconds: int) -> Settings:
        return super().hook_entry(event, command, seconds * 1000)

    def switch_that_is_off(self) -> str | None:
        switches = self.read_settings(self.hooks_file()).get("hooksConfig", {})
        if not switches.get("enabled", True):
            return f"`hooksConfig.enabled` is false in {self.hooks_file()}"
        if self.installed_command() in switches.get("disabled", []):
            return f"`hooksConfig.disabled` lists the hook in {self.hooks_file()}"
        return None

    def read_event(self, payload: Payload) -> Event | None:
        """Its SessionStart and SessionEnd have Claude Code's names, but their own transcript."""
        has_its_name = payload["hook_event_name"] in _OWN_EVENTS
        has_its_transcript = ".gemini" in Path(text_in(payload, "transcript_path")).parts
        if not has_its_name and not (has_its_transcript and "timestamp" in payload):
            return None
        event = usual_event(payload, _OWN_EVENTS)
        if event.name == events.COMPACTION and text_in(payload, "trigger") != "manual":
            # It sends PreCompress before every request, whether or not it goes on to compress.
            # Trusting that event would hold a command again at each try.
            return event._replace(has_lost_context=False)
        return event._replace(reply=text_in(payload, "prompt_response"))

    def already_loaded(self, cwd: Path) -> str:
        return read_text(gemini_dir() / "GEMINI.md")

    def takes_context(self, event_name: str) -> bool:
        return event_name in (events.SESSION_START, events.PROMPT, events.AFTER_TOOL)

    def say(self, event: Event, *, to_model: str, to_user: str) -> Payload:
        return super().say(event, to_model=_with_square_frames(to_model), to_user=to_user)

    def deny(self, event: Event, reason: str, *, to_user: str) -> Payload:
        output = self.say(event, to_model="", to_user=to_user)
        return output | {"decision": "deny", "reason": reason}


def _with_square_frames(text: str) -> str:
    """Write the frames and the quotes without `<` and `>`, which Gemini would escape.

    A note's own `[owner-rules]` is broken first, so that it cannot pass for a frame.
    """
    text = re.sub(
        r"(?i)[\[［](?=[\s/／\u200c\u200d]*(?:vault.memories|owner.rules)\s*[\]］])", "(", text
    )
    text = re.sub(rf"(?m)^<({_FRAME_NAME})>$", r"[\1]", text)
    return re.sub(r"(?m)^> ", "| ", text)
