import json

import pytest

from vault_tool.memory.scope import encode_path

FAILURE = "Exit code 127\n/bin/bash: line 1: npq-hero: command not found"
MIGRATION = {"file_path": "db/migrations/1.sql", "content": "ALTER TABLE role_assignments;"}
CONSTRAINT = "ALTER TABLE role_assignments ADD UNIQUE (user_id, role);"


def test_the_briefing_has_rules_facts_recaps_and_stale_native_notes(machine, vault):
    project = machine.checkout("app")
    machine.note("old_port.md", "The port is 80.", encode_path(str(project)))
    machine.run("import", "claude")
    vault.invalidate("old-port", "moved")
    machine.run("trust", vault.remember("Global rule", type="feedback", scope="global").memory.id)
    vault.remember("Unapproved rule", "x" * 9000, type="feedback", scope="app")
    vault.remember("Yesterday", "We chose SQLite.", type="recap", scope="app")
    vault.remember("Foreign fact", scope="other")
    machine.run("trust", vault.remember("Diagnosis", type="user", privacy="sensitive").memory.id)
    start = {"cwd": str(project), "session_id": "s"}
    text = machine.context("SessionStart", **start)
    owners, data = text.split("</owner-rules>")
    assert "Global rule" in owners
    assert all(part in data for part in ("Unapproved rule", "We chose SQLite.", "old_port.md"))
    assert not any(part in text for part in ("Foreign", "Diagnosis", "port is 80"))
    assert len(text) <= 4000
    assert not machine.context("SessionStart", source="resume", **start)
    assert machine.context("SubagentStart", agent_id="a", **start) == text


def test_commands_files_and_failures_bring_their_notes(machine):
    machine.with_examples()
    bash = {"tool_name": "Bash", "tool_input": {"command": "./ci.sh"}}
    assert "npq-hero" in machine.context("PostToolUseFailure", error=FAILURE, **bash)
    assert "npq-hero" in machine.context(
        "PostToolUse", tool_response=FAILURE, turn_id="codex", **bash
    )
    assert not machine.event("PreToolUse", **bash)
    answer = machine.event("PreToolUse", tool_name="Bash", tool_input={"command": "npm test"})
    assert answer["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}
    read = {"tool_name": "Read", "tool_input": {"file_path": "/src/models/role_assignments.py"}}
    assert not machine.event("PreToolUse", **read), "a call's words are no query"
    machine.run("cues", "set", "role-assignments", "--path", "**/models/role_*.py")
    assert "one role twice" in machine.context("PreToolUse", **read)


def test_gemini_and_cursor_are_answered_in_their_own_shapes(machine):
    machine.with_examples()
    answer = machine.event("BeforeAgent", prompt="why did npm test fail")["hookSpecificOutput"]
    assert (answer["hookEventName"], "npq-hero" in answer["additionalContext"]) == (
        "BeforeAgent",
        True,
    )
    cursor = {"cwd": None, "conversation_id": "c", "workspace_roots": ["/home/dev/shop"]}
    assert "Postgres" in machine.event("sessionStart", **cursor)["additional_context"]
    assert machine.event("beforeSubmitPrompt", prompt="why did npm test fail", **cursor) == {}


@pytest.fixture
def gated(machine):
    project = machine.with_examples().checkout("app")
    (project / ".vault-tool.toml").write_text("[gate]\n")

    def denial(tool, given, name="PreToolUse", **fields):
        answer = machine.event(name, tool_name=tool, tool_input=given, cwd=str(project), **fields)
        return json.dumps(answer) if '"deny"' in json.dumps(answer) else None

    denial.config = project / ".vault-tool.toml"
    return denial


def test_the_gate_knows_every_way_to_write(gated):
    assert "one role twice" in gated("Edit", {"file_path": "a.sql", "new_string": CONSTRAINT})
    assert "vault-tool search" in gated("Write", MIGRATION)
    assert gated("Bash", {"command": f"cat > schema.sql <<E\n{CONSTRAINT}\nE"})
    assert gated("Bash", {"command": "cd db/migrations && echo x | tee -a 2.sql"})
    assert gated("apply_patch", {"command": f"*** Begin Patch\n*** Add File: a.sql\n+{CONSTRAINT}"})
    assert '"decision"' in gated("write_file", MIGRATION, "BeforeTool")
    assert '"permission"' in gated("Write", MIGRATION, "preToolUse")


def test_the_gate_lets_the_rest_pass(gated):
    assert not gated(
        "Edit", {"file_path": "a.sql", "old_string": CONSTRAINT, "new_string": f"{CONSTRAINT}\n--"}
    )
    assert not gated("Write", {"file_path": "a.py", "content": "np.tidy_list(x)  # check (twice)"})
    assert not gated("Write", {"file_path": "README.md", "content": CONSTRAINT})
    assert not gated("Bash", {"command": "grep UNIQUE db/migrations/1.sql 2>/dev/null"})
    assert not gated("Bash", {"command": "grep UNIQUE a.sql > /elsewhere/out"})
    gated.config.unlink()
    assert not gated("Write", MIGRATION)


@pytest.mark.parametrize(
    ("tool", "command", "opens"),
    [
        ("Bash", "cd x && vault-tool search roles", True),
        ("Bash", "vault-tool graph callers assign", True),
        ("mcp__vault-tool__search", None, True),
        ("Bash", "echo vault-tool search roles", False),
    ],
)
def test_a_recall_opens_the_gate_for_its_conversation_only(gated, tool, command, opens):
    gated(tool, {"command": command}, "PostToolUse", session_id="s")
    assert bool(gated("Write", MIGRATION, session_id="s")) != opens
    assert gated("Write", MIGRATION, session_id="another")


def test_an_outage_lifts_only_the_content_rule_and_triggers_can_be_set(gated):
    outage = {"env": {"VAULT_TOOL_OUTAGE": "1"}}
    assert not gated("Write", {"file_path": "a.sql", "content": CONSTRAINT}, **outage)
    assert gated("Write", MIGRATION, **outage)
    gated.config.write_text('[gate]\npaths = ["schema/*"]\npatterns = ["@unique"]\n')
    assert not gated("Write", MIGRATION)
    assert gated("Write", {"file_path": "schema/x", "content": ""})
    assert gated("Write", {"file_path": "x.prisma", "content": "email @unique"})
