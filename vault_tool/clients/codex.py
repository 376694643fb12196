"""OpenAI's Codex CLI. Its events and answers have the same form as Claude Code's."""

from collections.abc import Mapping
from pathlib import Path

from vault_tool.clients.events import Event, Payload, usual_event
from vault_tool.clients.hook_settings import Settings
from vault_tool.clients.protocol import Client
from vault_tool.clients.tools import text_in
from vault_tool.machine.client_folders import codex_dir
from vault_tool.machine.files import read_text

_MOST_SECONDS_AT_THE_END = 3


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

    def folder(self) -> Path:
        return codex_dir()

    def hooks_file(self) -> Path:
        return codex_dir() / "hooks.json"

    def mcp_file(self) -> Path:
        return codex_dir() / "config.toml"

    def hook_entry(self, event: str, command: str, seconds: int) -> Settings:
        if event == "SessionEnd":
            seconds = _MOST_SECONDS_AT_THE_END
        return super().hook_entry(event, command, seconds)

    def mcp_entry(self, command: list[str], env: dict[str, str], *, is_new: bool) -> Settings:
        """Approve our tools at the first install, or `codex exec` would cancel a write."""
        entry = super().mcp_entry(command, env, is_new=is_new)
        if is_new:
            entry["default_tools_approval_mode"] = "approve"
        return entry

    def switch_that_is_off(self) -> str | None:
        features = self.read_settings(self.mcp_file()).get("features", {})
        for name in ("hooks", "codex_hooks"):
            if not features.get(name, True):
                return f"`features.{name}` is false in {self.mcp_file()}"
        return None

    def read_event(self, payload: Payload) -> Event | None:
        if "turn_id" in payload or "rollout-" in text_in(payload, "transcript_path"):
            return usual_event(payload)
        return None

    def already_loaded(self, cwd: Path) -> str:
        return read_text(codex_dir() / "AGENTS.md")
