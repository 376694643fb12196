"""The shortcut answers only what a full run would have answered with silence."""

import json
import os
import sys
import time

import pytest

from vault_tool.health.hook_log import read_runs

REPORTING = """
import sys
sys.argv = ["vault-tool", "hook"]
from vault_tool.__main__ import main
main()
print(*{"whoosh", "pathlib", "typing", "hashlib"} & sys.modules.keys(), file=sys.stderr)
"""


class Agent:
    def __init__(self, machine, folder):
        self.machine, self.folder = machine, folder

    def send(self, name, session="s", **fields):
        """Return what the hook said, and which of the slow modules it loaded."""
        time.sleep(0.05)  # no shortcut is left within a moment of a change
        event = {"hook_event_name": name, "session_id": session, "cwd": str(self.folder), **fields}
        done = self.machine.spawn([sys.executable, "-c", REPORTING], stdin=json.dumps(event))
        return done.stdout, set(done.stderr.split())

    def run(self, command, **fields):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)

    def read(self, path):
        return self.send("PreToolUse", tool_name="Read", tool_input={"file_path": path})

    def has_shortcut(self):
        return ("", set()) in (self.run("ls") for _ in range(3))


@pytest.fixture
def agent(machine, vault, shop):
    vault.remember("Smoke test", "It deploys.", scope="shop", commands=["git push"])
    agent = Agent(machine, shop)
    assert agent.has_shortcut()
    return agent


def test_a_call_that_no_cue_governs_loads_nothing_slow_and_is_logged(machine, agent):
    before = len(read_runs(machine.local_state))
    assert agent.run("git status && cat > notes.txt") == ("", set())
    assert agent.read("src/app.py") == ("", set())
    result = {"stdout": "", "interrupted": False}
    after = {"tool_name": "Bash", "tool_input": {"command": "git push"}, "tool_response": result}
    assert agent.send("PostToolUse", **after) == ("", set())
    runs = read_runs(machine.local_state)[before:]
    assert [(run.event, run.outcome) for run in runs] == [
        ("PreToolUse", "silent"),
        ("PreToolUse", "silent"),
        ("PostToolUse", "silent"),
    ]
    assert machine.json("status")["last_hook_run"] == runs[-1].time


def test_only_a_real_prompt_or_a_failure_loads_whoosh(agent):
    said, loaded = agent.run("git push")
    assert ("It deploys" in said, "whoosh" in loaded) == (True, False)
    assert "whoosh" not in agent.send("SessionStart")[1]
    assert "whoosh" not in agent.send("UserPromptSubmit", prompt="yes, thanks")[1]
    assert "whoosh" not in agent.send("Stop")[1]
    assert "whoosh" in agent.send("UserPromptSubmit", prompt="what does the smoke test do?")[1]


def test_a_cue_is_spent_only_for_the_context_that_had_its_note(agent):
    assert "It deploys" in agent.run("git push")[0]
    assert agent.run("git push origin") == ("", set())
    assert "It deploys" in agent.run("git push", session="another")[0]
    assert "It deploys" in agent.run("git push", agent_id="helper")[0]
    agent.send("SessionStart", source="compact")
    assert agent.has_shortcut()
    assert "It deploys" in agent.run("git push")[0]


def test_a_new_note_arrives_for_a_cue_that_was_spent(vault, agent):
    agent.run("git push")
    vault.remember("Tag first", "Or it is lost.", scope="shop", commands=["git push"])
    assert "Or it is lost" in agent.run("git push")[0]


def test_a_fact_still_comes_with_the_second_file_that_is_read(machine, vault, agent):
    for number in range(45):  # in a smaller vault, it comes with the first
        machine.note(f"{number}.md", f"Always keep rule {number}.")
    vault.import_claude()
    rows = [json.dumps({"id": each.id, "applies": "everywhere"}) for each in vault.list()]
    machine.run("cues", "load", "-", stdin="\n".join(rows))
    vault.remember("Money", "Prices are in cents. " * 9, scope="shop", paths=["billing/**"])
    assert agent.has_shortcut()
    for _ in range(3):
        assert "cents. Prices are in cents. " * 6 not in agent.read("billing/a.py")[0]
    assert "Prices are in cents. " * 8 in agent.read("billing/b.py")[0]


def test_a_gate_that_is_set_up_later_stops_a_write(agent):
    (agent.folder / ".vault-tool.toml").write_text("[gate]\n")
    assert agent.has_shortcut()
    assert "recall gate" in agent.run("echo x > db/migrations/1.sql")[0]


def test_a_new_remote_and_a_new_vault_end_the_shortcut(machine, vault, agent):
    vault.remember("Lint", "Run ruff.", scope="example.com/acme/shop", commands=["make release"])
    assert agent.has_shortcut()
    machine.git("remote", "add", "origin", "https://example.com/acme/shop", cwd=agent.folder)
    assert "Run ruff" in agent.run("make release")[0]

    machine.run("vaults", "add", "work", machine.home / "work", "--projects", "example.com/acme")
    fact = ("--title", "Freeze", "--body", "Not on Fridays.", "--command", "make deploy")
    machine.run("remember", *fact, cwd=agent.folder)
    assert "Not on Fridays" in agent.run("make deploy")[0]


def test_a_failure_and_a_search_are_not_passed_over(machine, vault, agent):
    vault.remember("Zebra lockfile", "The zebra lockfile is stale; delete it.", scope="shop")
    assert agent.has_shortcut()
    failed = "Exit code 1: the zebra lockfile is stale"
    call = {"tool_name": "Bash", "tool_input": {"command": "zebra"}, "tool_response": failed}
    assert "whoosh" in agent.send("PostToolUse", **call)[1]
    call = {"tool_name": "mcp__vault-tool__search", "tool_input": {}, "tool_response": ""}
    agent.send("PostToolUse", **call)
    assert list(machine.state.glob("conversations/*/searched"))


@pytest.mark.parametrize("damage", [b"", b"{}", b"\xff\x00", b"[1]\n"])
def test_a_damaged_shortcut_is_made_again(machine, agent, damage):
    [file] = (machine.home / ".config/vault-tool/shortcuts").iterdir()
    file.write_bytes(damage)
    assert "It deploys" in agent.run("git push")[0]
    assert agent.has_shortcut()


def test_a_damaged_file_of_listings_is_reported_and_rebuilt(machine, agent):
    [file] = machine.state.glob("index-*/listings.sqlite")
    file.write_bytes(os.urandom(9000))
    assert agent.run("ls")[0] == ""
    assert read_runs(machine.local_state)[-1].outcome == "failed"
    machine.run("search", "anything")
    assert "It deploys" in agent.run("git push")[0]


def test_a_turns_end_is_passed_over_only_while_nothing_was_written(machine, vault, agent):
    def turn(write=lambda: None, session="s"):
        agent.send("UserPromptSubmit", prompt="ok", session=session)
        write()
        return agent.send("Stop", session=session)

    assert ("", set()) in (turn() for _ in range(3))
    said, _ = turn(lambda: vault.remember("Tabs", "Use tabs.", scope="shop", type="feedback"))
    assert "Use tabs" in said
    assert ("", set()) in (turn() for _ in range(3))
    project = str(agent.folder).replace("/", "-").replace("_", "-").replace(".", "-")
    rule = "---\nname: Spaces\ntype: feedback\n---\nNever spaces."
    assert "Never spaces" in turn(lambda: machine.note("spaces.md", rule, project))[0]
