from tests.agents.real_clients import claude


def test_the_recalled_note_is_in_the_request(machine):
    machine.with_examples().run("install", "claude")
    project = machine.checkout("elsewhere")
    run = claude(machine, "-p", "why did npm test fail with command not found", cwd=project)
    assert "aliased to npq-hero" in run.requests[0], run.output
    assert "vault-memories" not in claude(machine, "-p", "thanks, go on", cwd=project).requests[0]
