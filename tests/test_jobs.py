import pytest

from tests.machines import eventually
from vault_tool.machine.background import last_outcome
from vault_tool.memory.scope import encode_path

ON = {"VAULT_TOOL_BACKGROUND": "1"}


def wait_for_the_job(machine):
    eventually(lambda: last_outcome(machine.local_state, "embed").succeeded)


def test_a_write_reaches_the_remote_by_itself(pair):
    first, second = pair
    first.run("remember", "--title", "Late fact", "--body", "x", **ON)
    wait_for_the_job(first)
    second.event("SessionStart", env=ON)
    wait_for_the_job(second)
    assert second.vault.show("late-fact").live


def test_a_turn_that_wrote_a_native_note_is_imported_without_a_remote(machine):
    project = machine.checkout("app")
    (machine.state / "job-started").touch()
    machine.event("Stop", cwd=str(project), env=ON)
    assert not (machine.state / "job-due").exists()
    machine.note("late.md", "Noted at 11 p.m.", encode_path(str(project)))
    machine.event("Stop", cwd=str(project), env=ON)
    wait_for_the_job(machine)
    assert machine.vault.show("late").scope == "local/app"


def test_nothing_is_imported_before_claude_is_connected(machine):
    machine.note("private.md", "x")
    machine.run("background")
    assert not machine.vault.list()


@pytest.mark.parametrize("event", ["SessionStart", "SessionEnd", "UserPromptSubmit"])
def test_the_setting_turns_the_job_off(machine, event):
    machine.configure("background = false")
    machine.event(event, env=ON)
    assert not (machine.state / "job-due").exists()


def test_repeated_failures_are_told_at_the_next_start(machine):
    machine.git("remote", "add", "origin", machine.home / "gone")
    machine.run("sync", code=1)
    assert "systemMessage" not in machine.event("SessionStart")
    machine.run("sync", code=1)
    assert "sync has failed 2 times" in machine.event("SessionStart")["systemMessage"]
