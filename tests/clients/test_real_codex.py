from tests.clients.real_clients import ASK_WHOSE_SHELL, codex


def test_prompt_recall_and_an_mcp_call(machine):
    machine.with_examples().run("install", "codex")
    call = {"namespace": "mcp__vault_tool", "name": "search", "input": {"query": "roof sensor"}}
    run = codex(machine, "why did npm test fail with command not found", [call])
    assert "aliased to npq-hero" in run.requests[0], run.output
    assert "kitchen vent" not in run.requests[0]
    assert "kitchen vent" in run.requests[1], run.output


def test_a_governed_command_is_held_once(machine):
    machine.vault.remember("Flags", "A flag wakes the night shift.", commands=["touch flag"])
    machine.run("install", "codex")
    calls = [{"name": "exec_command", "input": {"cmd": "touch flag"}} for _ in range(2)]
    run = codex(machine, "go on", calls)
    assert ["night shift" in request for request in run.requests[:2]] == [False, True], run.output
    assert run.requests[2].count("held this command") == 1


def test_its_shell_is_known_as_an_agents(machine):
    machine.run("install", "codex")
    run = codex(machine, "go on", [{"name": "exec_command", "input": {"cmd": ASK_WHOSE_SHELL}}])
    assert "marked: True" in run.requests[-1], run.output
