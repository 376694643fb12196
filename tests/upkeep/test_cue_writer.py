import json
import os
import sys

import pytest

from vault_tool.machine.background import last_outcome

# Stands in for a model: it logs what it is sent, and answers for every note but "Skipped".
SUMMARISER = """
import json, sys
from pathlib import Path
task = sys.stdin.read()
with open(Path.home() / "sent.jsonl", "a") as log:
    print(json.dumps(task), file=log)
if (Path.home() / "down").exists():
    sys.exit("Not logged in")
notes = [json.loads(line) for line in task.split("\\n") if line.startswith('{"id"')]
prompts = ["why is the deploy stuck"] + ["warum hängt die Auslieferung"] * ("German" in task)
cues = {"applies": "project", "prompts": prompts, "commands": ["git", "git push"], "paths": ["*"]}
answers = [{"id": note["id"], **cues} for note in notes if note["title"] != "Skipped"]
answer = json.dumps({"cues": [*answers, {"id": "not-asked", **cues}, 7]})
print(json.dumps([{"type": "system"}, {"result": f"```json\\n{answer}\\n```"}]))
"""


@pytest.fixture
def sent(bare):
    bare.configure(f"summariser = {json.dumps([sys.executable, '-c', SUMMARISER])}")
    log = bare.home / "sent.jsonl"
    log.touch()
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def test_notes_are_sent_in_batches_once_and_again_when_their_text_changes(machine, vault, sent):
    for number in range(12):
        machine.note(f"n{number}x.md", f"Fact {number}.")
    machine.run("import", "claude")
    assert machine.json("cues", "write", "--limit", "1")["waiting"] == 11
    report = machine.json("cues", "write")
    assert (len(report["written"]), report["calls"], report["waiting"]) == (11, 2, 0)
    assert {one["cue"] for one in report["dropped"]} == {"git", "*"}
    assert vault.cues("n3x").commands == ["git push"]
    vault.edit("n3x", body="Changed.")
    vault.edit("n4x", tags=["only-a-tag"])
    assert machine.json("cues", "write")["written"] == [vault.show("n3x").id]


def test_sensitive_retired_and_excluded_notes_are_never_sent(machine, vault, sent):
    vault.remember("Diagnosis", privacy="sensitive")
    vault.invalidate(vault.remember("Outdated").memory.id, "gone")
    vault.remember("Merger", scope="employer")
    vault.remember("Agent's own", prompts=["where is the zebra"])
    vault.remember("Plain")
    config = machine.home / ".config/vault-tool/config.toml"
    config.write_text(f'exclude = ["local/employer"]\n{config.read_text()}')
    machine.run("cues", "write")
    (task,) = sent()
    assert (task.count('{"id": "plain'), task.count('\n{"id"')) == (1, 1)


def test_a_german_prompt_reaches_an_english_note(machine, vault, sent):
    vault.remember("The queue needs a worker", "Start one by hand.", scope="global")
    machine.run("cues", "write")
    assert not machine.prompt("warum hängt die Auslieferung schon wieder")
    machine.policy('languages = ["English", "German"]')
    machine.run("cues", "write")
    context = machine.prompt("warum hängt die Auslieferung schon wieder")
    assert ("Start one by hand" in context, "Auslieferung" in context) == (True, False)


def test_the_background_job_spends_nothing_without_consent(machine, vault, sent):
    vault.remember("Plain")
    vault.remember("Skipped")
    assert machine.json("setup", "--yes")["cues"] == {"waiting": 2, "calls": 1, "background": False}
    machine.run("background")
    assert not sent()
    machine.run("cues", "write", "--background")
    for _ in range(3):
        machine.run("background")
    assert vault.cues("plain").commands == ["git push"]
    assert len(sent()) == 2, "a note that gets no answer is tried twice"


@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_setup_asks_once_and_says_how_many_calls(machine, vault, sent):
    vault.remember("Plain")
    first = machine.at_a_terminal("setup", typing="n\n" * 9)
    assert "1 call for 1 note" in first
    assert "call for" not in machine.at_a_terminal("setup", typing="n\n" * 9)
    machine.run("background")
    assert not sent()


def test_a_failure_is_shown_and_the_job_rests(machine, vault, sent):
    vault.remember("Plain")
    (machine.home / "down").touch()
    machine.run("cues", "write", "--background")
    for _ in range(2):
        machine.run("background")
    assert len(sent()) == 1
    assert "FAIL  cues: the summariser failed" in machine.run("doctor", code=1).stdout
    assert "Not logged in" in machine.json("cues", "write", code=1)["error"]["message"]
    (machine.home / "down").unlink()
    machine.run("cues", "write")
    assert last_outcome(machine.local_state, "cues").problem is None


def test_with_no_summariser_the_next_step_is_named(machine):
    assert "summariser" in machine.json("cues", "write", code=1)["error"]["fix"]
