"""A machine that nobody sits at, that may soon be gone, or that may only read."""

import json
import os
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.machines import PROJECT, REAL_ENVIRONMENT, TOOL, Machine, new_remote
from vault_tool.clients.json_text import loads_with_comments

pytestmark = pytest.mark.skipif(os.name == "nt", reason="containers run Linux")
ZEBRA = "is the zebra crossing sensor broken"
SSH_WITH_A_READ_ONLY_KEY = """#!/bin/sh
for last; do :; done
case $last in git-upload-pack*) exec sh -c "git ${last#git-}" ;; esac
echo "ERROR: The key you are authenticating with has been marked as read only." >&2
exit 1
"""


@pytest.fixture
def laptop(machine, remote):
    machine.init(remote).vault.remember("Zebra crossing sensor", "It reports twice.")
    machine.run("trust", machine.vault.remember("Sign off", type="feedback").memory.id)
    machine.vault.sync()
    return machine


@pytest.fixture
def box(tmp_path):
    return Machine(tmp_path / "box")


def titles_after_a_sync(laptop):
    laptop.vault.sync()
    return {memory.title for memory in laptop.vault.list()}


@pytest.mark.parametrize("way", ["options", "environment"])
def test_setup_needs_no_question_answered(laptop, box, remote, tmp_path, way):
    work, team = new_remote(tmp_path / "work.git"), new_remote(tmp_path / "team.git")
    box.note("launch.md", "The launch is in May.", "-home-dev-secret")
    choices = {
        "remote": [remote],
        "client": ["codex", "opencode"],
        "exclude": ["local/secret", "example.com/other"],
        "pair": [laptop.json("pair")["code"]],
        "add-vault": [f"work={work},example.com/employer,example.com/client"],
        "team-vault": [f"platform={team},example.com/employer/platform"],
    }
    options, env = ["--no-embed"], {}
    for name, values in choices.items():
        options += [f"--{name}={value}" for value in values]
        env[f"VAULT_TOOL_{name.upper().replace('-', '_')}"] = " ".join(map(str, values))
    for _ in ("the first start", "a restart"):
        if way == "options":
            steps = box.json("setup", *options)
        else:
            steps = box.json("setup", VAULT_TOOL_NO_EMBED="1", **env)
        assert (steps["installed"], steps["import"]["added"]) == (["codex", "opencode"], 0)
    assert box.json("show", "sign-off")["approved"]
    assert not box.settings.exists()
    assert not (box.state / "setup-model").exists()
    listed = [(vault["name"], vault["team"]) for vault in box.json("vaults", "list")]
    assert listed[1:] == [("work", False), ("platform", True)]


@pytest.mark.parametrize(
    ("option", "code"),
    [
        ("--client=clippy", "usage"),
        ("--pair=vt1-typo", "bad_code"),
        ("--add-vault=work", "usage"),
        ("--exclude=a,,b", "usage"),
    ],
)
def test_a_wrong_option_changes_nothing(box, option, code):
    assert box.json("setup", option, code=None)["error"]["code"] == code
    assert not box.root.exists()


def test_an_agent_cannot_pair_through_setup(laptop, box):
    code = laptop.json("pair")["code"]
    assert "agent" in box.run("setup", VAULT_TOOL_PAIR=code, CLAUDECODE="1", code=1).stderr


def test_setup_that_finds_no_client_says_so(box):
    del box.env["CLAUDE_CONFIG_DIR"]
    assert "warn  clients: no client was found" in box.run("setup").stdout
    steps = box.json("setup")
    assert "no_client" in [check["code"] for check in steps["doctor"]["checks"]]


@pytest.mark.parametrize("sign", ["VAULT_TOOL_SHORT_LIVED", "CODESPACES"])
def test_a_short_lived_machine_has_pushed_when_a_turn_ends(laptop, box, remote, sign):
    box.run("setup", "--remote", remote, **{sign: "true"})
    for _ in range(2):  # a turn with nothing new must not leave a shortcut past the push
        assert box.event("Stop", session_id="s") == {}
    box.run("remember", "--title", "Port")
    box.note("kiln.md", "# Kiln\nIt fires at cone six.")
    box.event("Stop", session_id="s")
    assert {"Port", "Kiln"} <= titles_after_a_sync(laptop)

    box.run("remember", "--title", "Interrupted")
    box.event("SessionEnd", session_id="s")
    assert "Interrupted" in titles_after_a_sync(laptop)

    shutil.rmtree(remote)
    box.run("remember", "--title", "Stranded")
    assert "cannot be reached" in box.event("Stop", session_id="s")["systemMessage"]


def test_any_other_machines_hook_leaves_the_network_alone(laptop, box, remote):
    box.run("setup", "--remote", remote, "--long-lived", CODESPACES="true")
    box.run("remember", "--title", "Port")
    box.event("Stop")
    assert "Port" not in titles_after_a_sync(laptop)


def test_a_read_only_key_gives_recall_and_no_error(laptop, box, remote):
    ssh = box.home / "ssh"
    ssh.write_text(SSH_WITH_A_READ_ONLY_KEY)
    ssh.chmod(0o755)
    box.env |= {"GIT_SSH_COMMAND": str(ssh), "GIT_SSH_VARIANT": "ssh"}
    box.note("kiln.md", "# Kiln\nIt fires at cone six.")
    said = box.run("setup", "--yes", "--remote", f"git@example.invalid:{remote}").text
    assert ("warn  sync: the remote is read-only" in said, "FAIL" in said) == (True, False)

    laptop.vault.remember("Glaze recipe", "Celadon needs iron.")
    laptop.vault.sync()
    for _ in range(2):
        box.run("background")
    assert "Celadon" in box.prompt("what is the glaze recipe")
    assert "systemMessage" not in box.event("SessionStart")
    assert not (box.state / "errors.log").exists()
    assert box.json("doctor")["ok"]
    assert box.json("sync", code=1)["error"]["code"] == "read_only"


@contextmanager
def read_only(root, box):
    """Yield with a vault that the box cannot write, even if its user is root."""
    if os.geteuid() == 0:
        setpriv = shutil.which("setpriv", path=REAL_ENVIRONMENT["PATH"])
        if not setpriv:
            pytest.skip("permissions would not bind this user")
        box.tool = [setpriv, "--bounding-set=-dac_override", "--inh-caps=-dac_override", *TOOL]
    paths = [root, *root.rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        yield
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | 0o200)


@pytest.mark.parametrize("has_an_index", [True, False])
def test_a_read_only_vault_gives_recall_and_no_error(laptop, box, has_an_index):
    laptop.vault.remember("Smoke test", "It deploys.", commands=["git push"])
    code = laptop.json("pair")["code"]
    if not has_an_index:
        shutil.rmtree(laptop.state)
    box.configure(f'vault = "{laptop.root}"\ncapture = true')
    with read_only(laptop.root, box):
        assert "FAIL" not in box.run("setup", "--short-lived", "--pair", code).text
        assert "systemMessage" not in box.event("SessionStart", session_id="s")
        assert "<owner-rules>" in box.context("SessionStart")
        assert "reports twice" in box.prompt(ZEBRA, session_id="s")
        assert not box.prompt(ZEBRA, session_id="s")
        assert [box.shell("git push", box.home).held for _ in range(2)] == [True, False]
        assert box.event("Stop", session_id="s") == {}
        assert "permissions" in box.run("remember", "--title", "New", code=1).stderr

    laptop.vault.remember("Glaze recipe", "Celadon needs iron.")
    with read_only(laptop.root, box):
        box.run("background")
        assert "Celadon" in box.prompt("what is the glaze recipe")
        assert box.json("status")["warnings"] == []
        assert box.json("doctor")["ok"]
        box.run("uninstall", "--all")
    assert not list(box.home.rglob("errors.log"))


def test_the_devcontainer_sets_itself_up(laptop, box, remote):
    """Its settings and its start command run here. `.ci/installs` runs its install command."""
    example = loads_with_comments((PROJECT / "examples/devcontainer/devcontainer.json").read_text())
    host = {"VAULT_TOOL_REMOTE": str(remote), "VAULT_TOOL_PAIR": laptop.json("pair")["code"]}
    env = json.dumps(example["containerEnv"] | example["remoteEnv"])
    env = json.loads(re.sub(r"\$\{localEnv:(\w+)\}", lambda name: host.get(name[1], ""), env))
    Path(box.env["PATH"], "vault-tool").symlink_to(Path(sys.executable).with_name("vault-tool"))
    box.spawn(example["postStartCommand"], **env)
    assert re.search("(?s)<owner-rules>.*Sign off", box.context("SessionStart"))
    box.run("remember", "--title", "Port")
    box.event("Stop")
    assert "Port" in titles_after_a_sync(laptop)
