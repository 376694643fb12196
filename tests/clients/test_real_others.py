"""What only some of the real clients do."""

import re

import pytest

from tests.clients.real_clients import BY_NAME, call, gemini, with_own_settings

PUSH_RULE = "Every push to main is deployed."


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("copilot", {"agent_type": "general-purpose", "name": "ship", "mode": "sync"}),
        ("opencode", {"subagent_type": "general"}),
    ],
)
def test_a_subagent_is_briefed_and_held_and_its_task_is_not_the_users_word(machine, name, task):
    client = BY_NAME[name]
    machine.run("trust", machine.vault.remember("Sign off", type="feedback").memory.id)
    machine.vault.remember("Smoke test", PUSH_RULE, commands=["touch flag"])
    machine.configure("capture = true")
    machine.run("install", name)
    touch, delegate = (
        client.shell("touch flag"),
        call("task", description="d", prompt="zzz", **task),
    )
    run = client.converse(machine, "go on", [touch, delegate, touch, "Subagent done."])
    assert [PUSH_RULE in request for request in run.requests] == [False, True, False, True, True]
    assert "Sign off" in run.requests[2]
    evidence = "".join(file.read_text() for file in (machine.state / "evidence").iterdir())
    assert ("go on" in evidence, "zzz" in evidence, "Subagent" in evidence) == (True, False, False)


def test_what_gemini_saves_reaches_claude_code_and_a_rule_is_approved_by_its_code(machine, shop):
    client = BY_NAME["gemini"]
    with_own_settings(machine, client).run("install", "gemini")
    notes = machine.home / ".gemini/tmp/shop/memory/MEMORY.md"
    replies = [
        client.write(notes, "## Kiln probe\nThe kiln probe sleeps until it is pinged."),
        client.write(machine.home / ".gemini/GEMINI.md", "- I write commit messages in Welsh."),
        client.our_tool("remember", title="Always tabs", body="Never spaces.", type="feedback"),
    ]
    run = gemini(machine, "remember these", replies, shop)
    assert str(notes) in run.requests[0], "Gemini tells its model of another place"
    code = re.search(r"reply: approve (\w+)", run.output)[1]
    later = gemini(machine, f"approve {code}", [], shop, "--resume", "latest")
    assert code not in "".join(run.requests)
    assert later.requests[0].count(code) == 1
    assert machine.vault.show("always-tabs").approved

    machine.run("background")
    assert "until it is pinged" in machine.prompt("does the kiln probe sleep", cwd=str(shop))
    assert "Welsh" in machine.prompt("which language for commit messages, Welsh?")
