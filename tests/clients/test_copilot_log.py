"""Copilot's log of events may be behind when the hook reads the agent's reply from it."""

import json

import pytest

from vault_tool.clients.copilot import _final_message_in

pytestmark = pytest.mark.quick


def test_a_subagents_reply_is_not_taken_for_the_agents(tmp_path):
    log = tmp_path / "events.jsonl"

    def add_message(data, **marks):
        with log.open("a") as file:
            file.write(json.dumps({"type": "assistant.message", "data": data, **marks}) + "\n")

    add_message({"content": "", "toolRequests": [{"name": "task"}]})
    add_message({"content": "Subagent done."}, agentId="ship")
    assert _final_message_in(str(log)) is None
    add_message({"content": "Done."})
    assert _final_message_in(str(log)) == "Done."
