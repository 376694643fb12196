import pytest

from vault_tool.clients.registry import is_in_agents_shell

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    "name",
    [
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CODEX_THREAD_ID",
        "CURSOR_AGENT",
        "GEMINI_CLI",
        "COPILOT_CLI",
        "OPENCODE",
        "AI_AGENT",
    ],
)
def test_an_agents_shell_is_known_by_a_variable_that_is_on(monkeypatch, name):
    for value, is_agents in (("1", True), ("some-id", True), ("0", False), ("", False)):
        monkeypatch.setenv(name, value)
        assert is_in_agents_shell() is is_agents


def test_what_a_persons_own_terminal_may_have_does_not_count(monkeypatch):
    for name in ("CODEX_HOME", "CURSOR_TRACE_ID", "GEMINI_API_KEY", "AGENT"):
        monkeypatch.setenv(name, "1")
    assert not is_in_agents_shell()
