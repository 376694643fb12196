import json
import os
import sys

import pytest

from tests.machines import PROJECT
from vault_tool.clients.installing import IF_BROKEN, set_hooks
from vault_tool.clients.registry import client_named

pytestmark = pytest.mark.quick


OWN = {
    "model": "opus",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
}


def settings(machine, text):
    machine.settings.parent.mkdir(exist_ok=True)
    machine.settings.write_text(text)


def command(machine):
    return json.loads(machine.settings.read_text())["hooks"]["UserPromptSubmit"][0]["hooks"][0][
        "command"
    ]


def test_install_can_be_repeated_and_undone_and_keeps_other_settings(machine):
    settings(machine, original := json.dumps(OWN, indent=4) + "\n")
    assert "+" in machine.run("install", "claude", "--dry-run").stdout
    assert machine.settings.read_text() == original
    machine.run("install", "claude")
    assert json.loads(machine.settings.read_text())["hooks"]["Stop"][0] == OWN["hooks"]["Stop"][0]
    assert machine.json("install", "claude")["changed"] == []
    machine.run("uninstall", "claude")
    assert machine.settings.read_text() == original


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": {"Stop": "x"}}'])
def test_settings_that_do_not_parse_are_left_alone(machine, text):
    settings(machine, text)
    assert machine.json("install", "claude", code=1)["error"]["code"] == "settings"
    assert machine.settings.read_text() == text


@pytest.mark.skipif(os.name == "nt", reason="needs links and sh")
def test_linked_settings_stay_linked_and_a_broken_install_says_so(machine):
    machine.settings.parent.mkdir()
    machine.settings.symlink_to(machine.home / "dotfiles.json")
    machine.run("install", "claude")
    assert machine.settings.is_symlink()
    done = machine.spawn(command(machine).replace(sys.executable, "/gone/python"))
    assert "broken" in json.loads(done.stdout)["systemMessage"]


def test_the_hook_does_not_import_from_the_project_it_runs_in(machine):
    machine.vault.remember("Zebra crossing sensor", "It reports twice.")
    machine.run("install", "claude")
    (machine.home / "json.py").write_text("raise SystemExit(2)")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "zebra crossing sensor"})
    assert "reports twice" in machine.spawn(command(machine), stdin=event).stdout


@pytest.mark.parametrize(
    ("client", "files"),
    [
        (
            "codex",
            {"hooks.json": '{"hooks": {"Stop": []}}', "config.toml": '# mine\nmodel = "x"\n'},
        ),
        ("cursor", {"hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "x"}]}}'}),
        ("gemini", {"settings.json": '{"mcpServers": {"own": {"command": "x"}}}'}),
    ],
)
def test_other_clients_get_hooks_and_mcp_and_keep_their_settings(machine, client, files):
    machine.vault.remember("Zebra crossing sensor", "It reports twice.")
    (folder := machine.home / f".{client}").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    machine.run("install", client)
    assert '"mcp"' in "".join(file.read_text() for file in folder.iterdir())
    assert machine.json("install", client)["changed"] == []
    checks = {check["name"]: check for check in machine.json("doctor", code=None)["checks"]}
    assert "canary prompt recalled" in checks[f"{client} hook"]["detail"]
    machine.run("uninstall", "--all")
    after = "".join(file.read_text() for file in folder.iterdir())
    assert "vault" not in after
    assert '"x"' in after


def test_earlier_deny_rules_are_noticed_completed_and_removed(machine):
    claude = client_named("claude")
    earlier = {"permissions": {"deny": ["Bash(rm *)", "Bash(* -m vault_tool trust *)"]}}
    assert claude.outdated_setting(earlier)
    settings(machine, json.dumps(earlier))
    machine.run("install", "claude")
    installed = json.loads(machine.settings.read_text())
    assert claude.outdated_setting(installed) is None
    assert "Bash(* -m vault_tool vaults)" in installed["permissions"]["deny"]
    machine.run("uninstall", "claude")
    assert json.loads(machine.settings.read_text()) == {"permissions": {"deny": ["Bash(rm *)"]}}


def test_the_plugin_hooks_the_same_events_as_install():
    expected = {}
    set_hooks(expected, client_named("claude"), "vault-tool hook --plugin" + IF_BROKEN)
    assert json.loads((PROJECT / "hooks/hooks.json").read_text()) == expected
