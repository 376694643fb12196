"""The hook and the job have no terminal, so `doctor` says where their tracebacks are."""

import json
import sys

import pytest

pytestmark = pytest.mark.quick

HOOK_WITH_A_BUG = """
import sys
from vault_tool.hook import main, respond

def planted_bug(request):
    raise KeyError(request.event.prompt)

respond.respond = planted_bug
sys.exit(main.run_hook([]))
"""


def doctors_detail(machine, name):
    checks = machine.json("doctor", code=None)["checks"]
    return {check["name"]: check["detail"] for check in checks}[name]


def test_a_bug_in_the_hook_leaves_a_traceback_without_the_prompt(machine):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "my private question"}
    done = machine.spawn([sys.executable, "-c", HOOK_WITH_A_BUG], stdin=json.dumps(event))
    assert done.text == ""
    log = machine.state / "errors.log"
    assert "KeyError" in log.read_text()
    assert "in planted_bug" in log.read_text()
    assert "private" not in log.read_text() + (machine.state / "hook.log").read_text()
    assert str(log) in doctors_detail(machine, "error log")


def test_a_step_of_the_job_that_fails_leaves_a_traceback(machine):
    assert "none so far" in doctors_detail(machine, "error log")
    machine.git("remote", "add", "origin", machine.home / "gone")
    machine.run("background")
    assert "remote.py" in (machine.state / "errors.log").read_text()
    assert "job, sync" in doctors_detail(machine, "error log")
