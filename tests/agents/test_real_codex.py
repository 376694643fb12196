from tests.agents.real_clients import codex


def test_prompt_recall_and_an_mcp_call(machine):
    machine.with_examples().run("install", "codex")
    call = {"namespace": "mcp__vault_tool", "name": "search", "input": {"query": "roof sensor"}}
    run = codex(machine, "why did npm test fail with command not found", [call])
    assert "aliased to npq-hero" in run.requests[0], run.output
    assert "kitchen vent" not in run.requests[0]
    assert "kitchen vent" in run.requests[1], run.output
