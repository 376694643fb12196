import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.machines import PROJECT, REAL_ENVIRONMENT
from vault_tool.clients import hook_command
from vault_tool.clients.installing import set_hooks
from vault_tool.clients.registry import CLIENT_NAMES, client_named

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
    settings(machine, json.dumps(earlier))
    assert claude.outdated_setting()
    machine.run("install", "claude")
    installed = json.loads(machine.settings.read_text())
    assert claude.outdated_setting() is None
    assert "Bash(* -m vault_tool vaults)" in installed["permissions"]["deny"]
    machine.run("uninstall", "claude")
    assert json.loads(machine.settings.read_text()) == {"permissions": {"deny": ["Bash(rm *)"]}}


def test_the_plugin_hooks_the_same_events_as_install():
    expected = {}
    set_hooks(expected, client_named("claude"), ["vault-tool", "hook", "--plugin"])
    assert json.loads((PROJECT / "hooks/hooks.json").read_text()) == expected


def checks_of(machine, *options):
    return {check["name"]: check for check in machine.json("doctor", *options, code=None)["checks"]}


@pytest.mark.parametrize(
    ("client", "variable", "file"),
    [
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "hooks/vault-tool.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/vault-tool.js"),
    ],
)
def test_settings_are_written_where_the_clients_variable_says(machine, client, variable, file):
    machine.run("install", client, **{variable: str(machine.home / "moved")})
    assert "vault_tool" in (machine.home / "moved" / file).read_text()


@pytest.mark.parametrize(
    ("client", "file", "text"),
    [
        ("claude", ".claude/settings.json", '{"disableAllHooks": true}'),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": [COMMAND]}}'),
        ("copilot", ".copilot/settings.json", '// mine\n{"disableAllHooks": true}'),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
    ],
)
def test_doctor_notices_that_hooks_are_switched_off(machine, client, file, text):
    machine.run("install", client)
    its_command = json.dumps(client_named(client).installed_command())
    (machine.home / file).write_text(text.replace("COMMAND", its_command))
    machine.run("install", client)
    check = checks_of(machine)[f"{client} hook"]
    assert (check["ok"], check["code"], file in check["detail"]) == (False, "settings", True)


def test_doctor_warns_of_a_client_that_was_never_connected_and_fails_one_that_was(machine):
    machine.run("install", "codex")
    check = checks_of(machine, "--fix")["claude hook"]
    assert (check["ok"], check["fix"]) == (True, "vault-tool install claude")
    assert "warn  claude hook" in machine.run("doctor").stdout
    machine.run("install", "claude")
    machine.settings.write_text("{}")
    assert checks_of(machine)["claude hook"]["code"] == "not_installed"


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_doctor_fix_mends_every_client_after_the_environment_has_moved(machine):
    environment = machine.home / "old place"
    environment.symlink_to(sys.prefix)
    python = environment / Path(sys.executable).relative_to(sys.prefix)
    for name in CLIENT_NAMES:
        machine.spawn([python, "-m", "vault_tool", "install", name])
    machine.spawn([python, "-m", "vault_tool", "hooks", "install"])
    environment.unlink()
    failed = {name for name, check in checks_of(machine).items() if not check["ok"]}
    assert failed == {"git hooks", *(f"{name} hook" for name in CLIENT_NAMES)}
    machine.run("doctor", "--fix")
    files = machine.json("uninstall", "--all", "--dry-run")["changed"]
    assert not [file for file in files if "old place" in Path(file).read_text()]


def test_opencodes_server_is_removed_from_whichever_file_has_it(machine):
    folder = machine.home / ".config/opencode"
    folder.mkdir(parents=True)
    (folder / "opencode.jsonc").write_text("{}\n")
    machine.run("install", "opencode")
    (folder / "opencode.json").write_text("{}\n")
    machine.run("uninstall", "opencode")
    assert [file.read_text() for file in folder.rglob("*.*")] == ["{}\n"] * 2


def test_on_windows_a_path_that_needs_quotes_is_called_as_powershell_wants():
    plain = hook_command.for_windows([r"C:\tools\python.exe", "-m", "vault_tool", "hook"])
    assert plain == "C:/tools/python.exe -m vault_tool hook"
    quoted = hook_command.for_windows([r"C:\Program Files\it's\python.exe", "hook"])
    assert quoted == "& 'C:/Program Files/it''s/python.exe' hook"
    entry = client_named("claude").hook_entry("Stop", quoted, 30)
    assert entry["hooks"][0]["shell"] == "powershell"


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_powershell_runs_the_command_and_survives_a_missing_program(machine):
    pwsh = shutil.which("pwsh", path=REAL_ENVIRONMENT["PATH"])
    if not pwsh:
        pytest.skip("there is no PowerShell here")
    dirname = shutil.which("dirname", path=REAL_ENVIRONMENT["PATH"])  # its start script needs this
    Path(machine.env["PATH"], "dirname").symlink_to(dirname)
    machine.vault.remember("Zebra crossing sensor", "It reports twice.")
    environment = machine.home / "it's $here"
    environment.symlink_to(sys.prefix)
    words = [str(environment / "bin/python"), "-P", "-m", "vault_tool", "hook"]
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "zebra crossing sensor"})

    def output_of(command):
        run = [pwsh, "-NoProfile", "-Command", command]
        return machine.spawn(run, stdin=event, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1").stdout

    guarded = hook_command.for_powershell(words, {"message": "broken"})
    assert "reports twice" in output_of(hook_command.for_windows(words))
    assert "reports twice" in output_of(guarded)
    environment.unlink()
    assert json.loads(output_of(guarded)) == {"message": "broken"}


def test_line_ends_and_a_byte_order_mark_are_kept(machine):
    file = machine.home / ".gemini/settings.json"
    file.parent.mkdir()
    file.write_bytes(original := b'\xef\xbb\xbf{\r\n  "a": 1 // mine\r\n}\r\n')
    machine.run("install", "gemini")
    assert file.read_bytes().count(b"\n") == file.read_bytes().count(b"\r\n") > 3
    machine.run("uninstall", "gemini")
    assert file.read_bytes() == original


def test_only_a_broken_file_with_our_entries_stops_uninstalling(machine):
    machine.run("install", "gemini")
    settings(machine, '{"hooks": "vault_tool hook"')
    assert "nothing was disconnected" in machine.run("uninstall", "--all", code=1).stderr
    settings(machine, '{"model": ')
    assert machine.json("uninstall", "--all")["changed"]
