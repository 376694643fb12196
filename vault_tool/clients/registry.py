"""Where each client keeps its settings, and which of its events we use."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.claude_notes import claude_dir

NAMES = ("claude", "codex", "cursor", "gemini")
_CLAUDE_SHELLS = "Bash|PowerShell"
CLAUDE_EVENTS = {
    "UserPromptSubmit": "",
    "SessionStart": "",
    "SubagentStart": "",
    "PreToolUse": f"{_CLAUDE_SHELLS}|Read|Write|Edit|MultiEdit|NotebookEdit",
    "PostToolUse": f"^({_CLAUDE_SHELLS}|mcp__.*vault-tool__search)$",
    "PostToolUseFailure": _CLAUDE_SHELLS,
    "Stop": "",
    "SessionEnd": "",
}
_CODEX_EVENTS = {
    **dict.fromkeys(
        ("UserPromptSubmit", "SessionStart", "SubagentStart", "Stop", "SessionEnd"), ""
    ),
    "PreToolUse": "^(Bash|apply_patch)$",
    "PostToolUse": "^(Bash|mcp__vault.tool_+search)$",
}
_CURSOR_EVENTS = (
    "beforeSubmitPrompt",
    "sessionStart",
    "preToolUse",
    "postToolUse",
    "afterAgentResponse",
    "preCompact",
    "sessionEnd",
)
_GEMINI_EVENTS = (
    "BeforeAgent",
    "SessionStart",
    "BeforeTool",
    "AfterTool",
    "AfterAgent",
    "PreCompress",
    "SessionEnd",
)


class Client(NamedTuple):
    name: str
    hooks_file: Path
    mcp_file: Path
    events: Mapping[str, str]
    """With the matcher of each, if any. The first is the prompt's."""
    note: str = ""

    @property
    def is_found(self) -> bool:
        is_named = self.name == "claude" and "CLAUDE_CONFIG_DIR" in os.environ
        return self.hooks_file.parent.is_dir() or is_named or bool(shutil.which(self.name))


def client(name: str) -> Client:
    folder = Path.home() / f".{name}"
    match name:
        case "claude":
            state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
            return Client(name, claude_dir() / "settings.json", state, CLAUDE_EVENTS)
        case "codex":
            folder = Path(os.environ.get("CODEX_HOME") or folder)
            note = "Codex skips hooks until you trust them: open /hooks there."
            return Client(name, folder / "hooks.json", folder / "config.toml", _CODEX_EVENTS, note)
        case "cursor":
            note = "Cursor cannot add context to a prompt; it gets the briefing and the tools."
            events = dict.fromkeys(_CURSOR_EVENTS, "")
            return Client(name, folder / "hooks.json", folder / "mcp.json", events, note)
        case "gemini":
            file = folder / "settings.json"
            return Client(name, file, file, dict.fromkeys(_GEMINI_EVENTS, ""))
    raise VaultError("usage", f"unknown client {name!r}", f"use one of: {', '.join(NAMES)}")


def found_clients() -> list[str]:
    return [name for name in NAMES if client(name).is_found]
