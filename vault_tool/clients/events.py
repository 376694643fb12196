"""An event in the one form that the hook works with, whichever client sent it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.clients.failures import error_of
from vault_tool.clients.tools import ToolCall, text_in
from vault_tool.health.hook_log import CANARY, PROMPT_EVENT

Payload = dict[str, Any]
"""A JSON object that a client sends, or is answered with."""

# We use Claude Code's names for events, which most clients share.
SESSION_START = "SessionStart"
SUBAGENT_START = "SubagentStart"
PROMPT = PROMPT_EVENT
BEFORE_TOOL = "PreToolUse"
AFTER_TOOL = "PostToolUse"
TOOL_FAILURE = "PostToolUseFailure"
COMPACTION = "PostCompact"
TURN_END = "Stop"
SESSION_END = "SessionEnd"
_LONGEST_EVENT_NAME = 40  # it goes into the log


class Event(NamedTuple):
    name: str
    """One of the names above, or any other that the hook then ignores."""
    sent_as: str
    """The client's own name for it."""
    session: str
    subagent: str
    cwd: Path
    prompt: str
    reply: str
    """The agent's last message, at a turn's end."""
    tool_name: str
    tool_input: Payload
    error: str
    """What a tool said, if it failed."""
    has_lost_context: bool
    """Whether the model may no longer have what it was given earlier."""
    transcript: str
    is_sender_certain: bool = True
    """False if another client could have sent just the same."""

    @property
    def is_canary(self) -> bool:
        return self.session.startswith(CANARY)


def usual_event(payload: Payload, renamed: Mapping[str, str] | None = None) -> Event:
    """Read the keys that clients have in common. ``renamed`` maps a client's events to ours.

    Unknown keys are ignored, since clients keep adding them.
    """
    sent_as = text_in(payload, "hook_event_name")[:_LONGEST_EVENT_NAME]
    name = (renamed or {}).get(sent_as, sent_as)
    tool_input = payload.get("tool_input")
    if isinstance(tool_input, str):  # Copilot sends a patch like this
        tool_input = {"input": tool_input}
    if not isinstance(tool_input, dict):
        tool_input = {}
    error = ""
    if name == TOOL_FAILURE and not payload.get("is_interrupt"):
        error = text_in(payload, "error", "error_message")
    elif name == AFTER_TOOL and ToolCall(text_in(payload, "tool_name"), tool_input).command:
        error = error_of(payload)
    starts_afresh = name == SESSION_START and text_in(payload, "source") in ("compact", "clear")
    return Event(
        name=name,
        sent_as=sent_as,
        session=text_in(payload, "session_id"),
        subagent=text_in(payload, "agent_id"),
        cwd=Path(text_in(payload, "cwd") or "/"),
        prompt=text_in(payload, "prompt"),
        reply=text_in(payload, "last_assistant_message"),
        tool_name=text_in(payload, "tool_name"),
        tool_input=tool_input,
        error=error,
        transcript=text_in(payload, "transcript_path"),
        has_lost_context=name == COMPACTION or starts_afresh,
    )
