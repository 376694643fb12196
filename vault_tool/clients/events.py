"""What a client sends to the hook, and what the hook answers, in each client's dialect."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.memory.display import harmless

CANARY = "vault-tool-doctor-"
"""How the session id of an event sent by `doctor` starts."""

# Events go by Claude Code's names, which Codex shares.
_GEMINI = {
    "BeforeAgent": "UserPromptSubmit",
    "AfterAgent": "Stop",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "PreCompress": "PostCompact",
}
_CURSOR = {
    "sessionStart": "SessionStart",
    "sessionEnd": "SessionEnd",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "preCompact": "PostCompact",
    "afterAgentResponse": "Stop",
}
_TAKE_CONTEXT = {
    "gemini": ("SessionStart", "UserPromptSubmit", "PostToolUse"),
    "cursor": ("SessionStart", "PostToolUse"),
}


class Event(NamedTuple):
    name: str
    dialect: str
    """claude (Codex speaks it too), gemini or cursor."""
    payload: dict[str, Any]

    def text(self, *keys: str) -> str:
        return first_text(self.payload, *keys)

    @property
    def session(self) -> str:
        return self.text("conversation_id", "session_id")

    @property
    def cwd(self) -> Path:
        roots = self.payload.get("workspace_roots")
        root = roots[0] if roots and isinstance(roots, list) else "/"
        return Path(self.text("cwd") or str(root))

    @property
    def tool_input(self) -> dict[str, Any]:
        given = self.payload.get("tool_input")
        return given if isinstance(given, dict) else {}

    @property
    def is_canary(self) -> bool:
        return self.session.startswith(CANARY)

    @property
    def is_from_claude_code(self) -> bool:
        """Codex names a turn in these events, and the other clients have other names for them."""
        is_telling = self.name in ("UserPromptSubmit", "Stop") and "turn_id" not in self.payload
        return self.dialect == "claude" and (
            is_telling or ".claude" in self.text("transcript_path")
        )

    @property
    def may_be_claude_code(self) -> bool:
        is_codex = "turn_id" in self.payload or "rollout-" in self.text("transcript_path")
        return self.dialect == "claude" and not is_codex

    @property
    def takes_context_with_prompts(self) -> bool:
        return self._replace(name="UserPromptSubmit").takes_context

    @property
    def takes_context(self) -> bool:
        return self.name in _TAKE_CONTEXT.get(self.dialect, [self.name])


class Answer(NamedTuple):
    outcome: str
    """For the log: injected, silent, held, denied, ignored, failed or timeout."""
    output: dict[str, Any] | None = None
    facts: dict[str, Any] | None = None


def read_event(data: bytes) -> Event | None:
    """None for what is not an event. Unknown keys are ignored, since clients keep adding them."""
    try:
        payload = json.loads(data.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    name = first_text(payload, "hook_event_name")[:40] if isinstance(payload, dict) else ""
    if name in _CURSOR or (name and "cursor_version" in payload):
        return Event(_CURSOR.get(name, name), "cursor", payload)
    if name in _GEMINI:
        return Event(_GEMINI[name], "gemini", payload)
    return Event(name, "claude", payload) if name else None


def first_text(table: dict[str, Any], *keys: str) -> str:
    return next((table[key] for key in keys if isinstance(table.get(key), str)), "")


def say(event: Event, *, to_model: str = "", to_user: str = "") -> dict[str, Any]:
    if event.dialect == "cursor":
        return {"additional_context": to_model} if to_model else {}
    output: dict[str, Any] = {"systemMessage": to_user} if to_user else {}
    if to_model:
        name = event.text("hook_event_name")
        output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": to_model}
    return output


def deny(event: Event, reason: str, *, to_user: str = "") -> dict[str, Any]:
    if event.dialect == "cursor":
        told = {"user_message": to_user} if to_user else {}
        return {"permission": "deny", "agent_message": reason, **told}
    output = say(event, to_user=to_user)
    if event.dialect == "gemini":
        return output | {"decision": "deny", "reason": reason}
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return output | {"hookSpecificOutput": {"hookEventName": event.name, **decision}}


def to_owner(notices: list[str]) -> str:
    return harmless("\n".join(f"vault-tool: {notice}" for notice in notices))
