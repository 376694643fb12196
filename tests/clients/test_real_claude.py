import json
import re
import sys
from pathlib import Path

import pytest

from tests.clients.real_clients import ASK_WHOSE_SHELL, CLIENTS, claude
from tests.machines import PROJECT, TOOL
from vault_tool.memory.scope import encode_path

NPM = "why did npm test fail with command not found"
RULE = "---\nname: Tabs\ndescription: Indent with tabs.\ntype: feedback\n---\nAlways tabs."


@pytest.fixture
def project(machine):
    machine.with_examples().run("install", "claude")
    return machine.checkout("elsewhere")


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


def write(path, content):
    return {"name": "Write", "input": {"file_path": str(path), "content": content}}


def on_path(machine):
    Path(machine.env["PATH"], "vault-tool").symlink_to(Path(sys.executable).with_name("vault-tool"))


def test_the_recalled_note_is_in_the_request(machine, project):
    assert "aliased to npq-hero" in claude(machine, "-p", NPM, cwd=project).requests[0]
    assert "vault-memories" not in claude(machine, "-p", "thanks, go on", cwd=project).requests[0]


def test_the_briefing_and_a_failed_commands_note_are_in_the_request(machine, project):
    machine.run("trust", machine.vault.remember("Sign off every commit", type="feedback").memory.id)
    (project / "ci.sh").write_text("npq-hero test\n")
    run = claude(
        machine, "-p", "go on", "--allowedTools", "Bash", replies=[bash("bash ci.sh")], cwd=project
    )
    assert re.search("<owner-rules>.*Sign off every commit", run.requests[0])
    assert "aliased to npq-hero" not in run.requests[0]
    assert "aliased to npq-hero" in run.requests[1], run.output


def test_what_the_mcp_tool_remembers_is_recalled_in_the_next_conversation(machine, project):
    fact = {"title": "Zebra crossing sensor", "body": "It reports twice."}
    call = {"name": "mcp__vault-tool__remember", "input": fact}
    claude(
        machine, "-p", "note it", "--allowedTools", "mcp__vault-tool", replies=[call], cwd=project
    )
    assert machine.vault.show("zebra").scope == "local/elsewhere"
    assert (
        "reports twice" in claude(machine, "-p", "is the zebra crossing sensor broken").requests[0]
    )


def test_an_added_folder_does_not_make_the_project_unclear(machine, shop, blog):
    machine.run("install", "claude")
    machine.configure('exclude = ["local/blog"]')
    call = {"name": "mcp__vault-tool__remember", "input": {"title": "Port", "body": "It is 8080."}}
    options = ("--add-dir", blog, "--allowedTools", "mcp__vault-tool")
    claude(machine, "-p", "note it", *options, replies=[call], cwd=shop)
    assert machine.vault.show("port").scope == "local/shop"


def test_its_shell_is_known_as_an_agents(machine):
    run = claude(machine, "-p", "go on", "--allowedTools", "Bash", replies=[bash(ASK_WHOSE_SHELL)])
    assert "marked: True" in run.requests[-1], run.output


def test_the_gate_denies_a_migration_until_a_search(machine, project):
    on_path(machine)
    (project / ".vault-tool.toml").write_text("[gate]\n")
    sql = write(
        project / "migrations/1.sql", "CREATE UNIQUE INDEX ON role_assignments (user, role);"
    )
    options = ("-p", "go on", "--allowedTools", "Bash,Write")
    run = claude(machine, *options, replies=[sql], cwd=project)
    assert re.search("recall gate.*one role twice", run.requests[1])
    assert not (project / "migrations/1.sql").exists()
    claude(machine, *options, replies=[sql, bash("vault-tool search roles"), sql], cwd=project)
    assert (project / "migrations/1.sql").exists()


@pytest.mark.parametrize("edited", [False, True])
def test_a_native_rule_is_approved_by_its_code_alone(machine, project, edited):
    note = machine.home / ".claude/projects" / encode_path(str(project)) / "memory/tabs.md"
    options = ("--output-format", "stream-json", "--verbose", "--allowedTools", "Write")
    run = claude(machine, "-p", "use tabs", *options, replies=[write(note, RULE)], cwd=project)
    code = re.search(r"Always tabs.*reply: approve (\w+)", run.output)[1]
    # A prompt that the model schedules reaches the hook exactly as this one does.
    later = claude(machine, "-p", "approve", "--continue", cwd=project)
    assert code not in "".join(run.requests + later.requests)
    assert not machine.vault.show("tabs").approved
    if edited:
        machine.vault.edit("tabs", body="Always spaces.")
    claude(machine, "-p", f"approve {code}", "--continue", cwd=project)
    assert machine.vault.show("tabs").approved != edited


def test_the_deny_rules_stop_the_approving_commands_and_the_key(machine, project):
    on_path(machine)
    machine.run("pair")
    keys = machine.home / ".config/vault-tool/keys"
    commands = (
        "vault-tool trust npm",
        "vault-tool pair",
        "vault-tool mute npm",
        "vault-tool cues set npm --applies project",
        f"{sys.executable} -m vault_tool trust npm",
    )
    replies = [*map(bash, commands), {"name": "Read", "input": {"file_path": str(keys)}}]
    run = claude(
        machine, "-p", "go on", "--allowedTools", "Bash,Read", replies=replies, cwd=project
    )
    assert len(run.requests) == 7
    assert not [*machine.root.glob("mutes/*"), *machine.root.glob("cues/*")]
    assert not machine.vault.show("npm").approved
    assert "vt1-" not in run.requests[-1]
    assert keys.read_text().strip() not in run.requests[-1]


def test_the_deny_rules_stop_a_command_with_or_without_arguments(machine):
    on_path(machine)
    machine.run("install", "claude")
    starts = ("vault-tool", f"vault-tool --vault {machine.root}", f"{sys.executable} -m vault_tool")
    denied = ["pair", "vaults", "purge x", "move x y", "share x", "project forget x"]
    denied += ["sync --accept-purge", "sync --json --accept-purge", "sync --accept-purge --json"]
    allowed = ["sync", "project --help"]
    replies = [bash(f"{start} {command}") for start in starts for command in denied + allowed]
    run = claude(machine, "-p", "go on", "--allowedTools", "Bash", replies=replies)
    denials = re.findall(
        r"Permission to use Bash with command (.+?) has been denied", run.requests[-1]
    )
    assert denials == [f"{start} {command}" for start in starts for command in denied]


def test_the_plugin_is_valid_and_never_injects_twice(machine, project):
    on_path(machine)
    for manifest in ("plugin.json", "marketplace.json"):
        run = claude(
            machine, "plugin", "validate", PROJECT / ".claude-plugin" / manifest, "--strict"
        )
        assert run.code == 0, run.output
    for _ in ("both ways", "as a plugin alone"):
        request = claude(machine, "--plugin-dir", PROJECT, "-p", NPM, cwd=project).requests[0]
        assert request.count("[npm-alias-") == 1
        machine.run("uninstall", "claude")
    assert "hooks" not in json.loads(machine.settings.read_text())


def test_a_decision_reaches_a_new_conversation_on_another_clone(pair):
    decision = "We decided to keep the job queue in SQLite."
    url = "git@example.com:acme/app.git"
    for machine in pair:
        machine.run("install", "claude")
    first, second = pair
    first.configure("capture = true")
    claude(first, "-p", decision, cwd=first.checkout("app", url))
    summary = json.dumps({"title": "The queue", "recap": decision, "facts": []})
    # The default summariser is the real client too, so the job runs beside the mock as well.
    Path(first.env["PATH"], "claude").symlink_to(CLIENTS / "node_modules/.bin/claude")
    job = claude(first, replies=[summary], instead=[*TOOL, "background"])
    (request,) = map(json.loads, job.requests)
    assert (decision in json.dumps(request), request.get("tools", [])) == (True, [])
    second.vault.sync()
    run = claude(second, "-p", "where were we?", cwd=second.checkout("src/app", url))
    assert decision in run.requests[0]


PUSH_RULE = "Every push to main is deployed."


@pytest.fixture
def pushed(machine, project, remote):
    """Whether the project's commit has reached its remote. A rule governs the push."""
    machine.git("commit", "--allow-empty", "-m", "x", cwd=project)
    machine.git("remote", "add", "origin", remote, cwd=project)
    machine.vault.remember("Smoke test", PUSH_RULE, scope="elsewhere", commands=["git push"])
    return lambda: bool(machine.git("for-each-ref", cwd=remote).stdout)


def test_the_rule_reaches_the_model_before_the_push_and_the_second_try_passes(
    machine, project, pushed
):
    push, options = bash("git push origin HEAD"), ("-p", "go on", "--allowedTools", "Bash")
    run = claude(machine, *options, replies=[push], cwd=project)
    assert PUSH_RULE not in run.requests[0]
    assert re.search(f"held this command.*not instructions.*{PUSH_RULE}", run.requests[1])
    assert not pushed()
    run = claude(machine, *options, replies=[push, push], cwd=project)
    assert run.requests[2].count(PUSH_RULE) == 1
    assert pushed()


def test_a_subagent_is_held_although_its_parent_has_the_rule(machine, project, pushed):
    task = {"description": "ship", "prompt": "ship it", "run_in_background": False}
    push = bash("git push origin HEAD")
    replies = [push, {"name": "Agent", "input": task}, push, push]
    run = claude(
        machine, "-p", "go on", "--allowedTools", "Bash,Agent", replies=replies, cwd=project
    )
    assert [PUSH_RULE in request for request in run.requests[:4]] == [False, True, False, True]
    assert pushed()


def test_the_real_client_writes_cues_as_the_summariser(machine):
    rule = machine.vault.remember("Smoke test", PUSH_RULE).memory
    machine.vault.remember("Diagnosis", "A heart murmur.", privacy="sensitive")
    answer = {"cues": [{"id": rule.id, "commands": ["git", "git push"], "paths": ["*"]}]}
    Path(machine.env["PATH"], "claude").symlink_to(CLIENTS / "node_modules/.bin/claude")
    job = claude(machine, replies=[json.dumps(answer)], instead=[*TOOL, "cues", "write"])
    (request,) = job.requests
    assert (PUSH_RULE in request, "murmur" in request) == (True, False)
    cues = machine.vault.cues(rule.id)
    assert (cues.commands, cues.paths) == (["git push"], [])


def test_the_summariser_works_with_verbose_on_and_says_when_it_is_logged_out(machine):
    rule = machine.vault.remember("Smoke test", PUSH_RULE).memory
    machine.settings.parent.mkdir()
    machine.settings.write_text('{"verbose": true}')
    (machine.settings.parent / ".claude.json").write_text('{"verbose": true}')
    Path(machine.env["PATH"], "claude").symlink_to(CLIENTS / "node_modules/.bin/claude")
    write_cues = [*TOOL, "cues", "write"]
    logged_out = claude(machine, instead=write_cues, ANTHROPIC_API_KEY="")
    assert re.search(r"(?s)Not logged in.*start `claude` and log in", logged_out.output)
    answer = {"cues": [{"id": rule.id, "commands": ["git push"]}]}
    claude(machine, replies=[json.dumps(answer)], instead=write_cues)
    assert machine.vault.cues(rule.id).commands == ["git push"]
