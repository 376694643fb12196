"""What a client sends to the hook, and what the hook answers."""

import json
from typing import Any, NamedTuple

CANARY = "vault-tool-doctor-"
"""How the session id of an event sent by `doctor` starts."""


class Event(NamedTuple):
    name: str
    payload: dict[str, Any]

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    @property
    def session(self) -> str:
        return self.text("session_id")

    @property
    def is_canary(self) -> bool:
        return self.session.startswith(CANARY)


class Answer(NamedTuple):
    outcome: str
    """For the log: injected, silent, ignored, failed or timeout."""
    output: dict[str, Any] | None = None
    facts: dict[str, Any] | None = None


def read_event(data: bytes) -> Event | None:
    """None for what is not an event. Unknown keys are ignored, since clients keep adding them."""
    try:
        payload = json.loads(data.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    name = payload.get("hook_event_name") if isinstance(payload, dict) else None
    return Event(name[:40], payload) if isinstance(name, str) else None


def say(event: Event, *, to_model: str = "", to_user: str = "") -> dict[str, Any]:
    output: dict[str, Any] = {"systemMessage": to_user} if to_user else {}
    if to_model:
        output["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": to_model}
    return output
