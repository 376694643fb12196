"""Answers a made-up prompt or command as the hook would, and leaves no trace of it.

The wiki runs this file as a program, so that it tries the very code that answers a client. It reads
a JSON object with a `vault`, a `project`, and a `prompt` or a `command`.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from vault_tool.clients import events
from vault_tool.clients.registry import client_named
from vault_tool.hook.request import Request
from vault_tool.hook.respond import handler_for
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config
from vault_tool.machine.conversations import Conversation, given_in
from vault_tool.machine.state import LocalState


def answer(question: dict[str, Any], scratch: Path) -> dict[str, Any]:
    """Return the `text` that the agent would get, and what `why` would say was `given`."""
    checkout = scratch / "checkout"
    (checkout / ".git").mkdir(parents=True)
    payload: events.Payload = {"session_id": "trial", "cwd": str(checkout)}
    if "command" in question:
        payload["hook_event_name"] = events.BEFORE_TOOL
        payload["tool_name"] = "Bash"
        payload["tool_input"] = {"command": question["command"]}
    else:
        payload["hook_event_name"] = events.PROMPT
        payload["prompt"] = question["prompt"]

    event = events.usual_event(payload)
    only = Path(question["vault"]) if question["vault"] else None
    request = Request(only, load_config(), client_named("claude"), event, system_clock())
    request.project = request.router.project_named(question["project"])
    request.conversation = Conversation(LocalState(scratch), event.session)
    output = handler_for(event)(request).output or {}
    said = output.get("hookSpecificOutput", {})
    text = said.get("permissionDecisionReason") or said.get("additionalContext", "")
    return {"text": text, "given": given_in(request.conversation.folder)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(answer(json.load(sys.stdin), Path(folder))))
