"""OpenAI's Codex CLI. Its events and answers have the same form as Claude Code's."""

import os
from collections.abc import Mapping
from pathlib import Path

from vault_tool.clients.events import Event, Payload, usual_event
from vault_tool.clients.hook_settings import Settings
from vault_tool.clients.protocol import Client
from vault_tool.clients.tools import text_in


class Codex(Client):
    name = "codex"
    hooked_events: Mapping[str, str] = {
        "UserPromptSubmit": "",
        "SessionStart": "",
        "SubagentStart": "",
        "Stop": "",
        "SessionEnd": "",
        "PreToolUse": "^(Bash|apply_patch)$",
        "PostToolUse": "^(Bash|mcp__vault.tool_+search)$",
    }
    advice = "Codex skips hooks until you trust them: open /hooks there."
    mcp_table = "mcp_servers"
    shell_variables = ("CODEX_THREAD_ID", "CODEX_CI", "CODEX_SANDBOX")
    can_offer_approval = True

    def hooks_file(self) -> Path:
        return _folder() / "hooks.json"

    def mcp_file(self) -> Path:
        return _folder() / "config.toml"

    def mcp_options(self, *, is_new: bool) -> Settings:
        """Approve our tools at the first install, or `codex exec` would cancel a write."""
        if is_new:
            return {"default_tools_approval_mode": "approve"}
        return {}

    def read_event(self, payload: Payload) -> Event | None:
        if "turn_id" in payload or "rollout-" in text_in(payload, "transcript_path"):
            return usual_event(payload)
        return None


def _folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
