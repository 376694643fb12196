"""Machines upgrade one at a time: the released commit and this code share a vault."""

import io
import json
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from tests.machines import PROJECT, TOOL, Machine
from vault_tool import Vault
from vault_tool.memory.layout import _SUFFIX_AND_KIND_BY_FOLDER, kind_of

RELEASED = "293d184"


@pytest.fixture(scope="session")
def released_source(tmp_path_factory):
    git = ["git", "-c", "safe.directory=*", "-C", PROJECT, "archive", RELEASED]
    archive = subprocess.run(git, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy of the project does not have the commit {RELEASED}")
    source = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(source, filter="data")
    return source


@pytest.fixture
def released(released_source, tmp_path):
    """The command of an environment that has the released code, and this one's dependencies."""
    environment = tmp_path / "venv"
    venv.create(environment)
    folders = {"base": str(environment), "platbase": str(environment)}
    packages, scripts = (
        Path(sysconfig.get_path(n, "venv", folders)) for n in ("purelib", "scripts")
    )
    (packages / "released.pth").write_text(f"{released_source}\n{sysconfig.get_path('purelib')}\n")
    return [scripts / ("python.exe" if sys.platform == "win32" else "python"), *TOOL[1:]]


@pytest.fixture
def old(released, remote, tmp_path):
    machine = Machine(tmp_path / "old", released)
    machine.run("init", "--remote", remote)
    assert "No such command" in machine.run("why", code=2).text
    return machine


def sync(*machines):
    for machine in machines * 2:
        assert machine.json("sync")["invalid"] == []
    assert len({machine.tree() for machine in machines}) == 1
    for machine in machines:
        assert machine.json("check")["ok"]
        assert (machine.json("conflicts"), machine.is_clean()) == ([], True)


def test_neither_release_loses_or_refuses_what_the_other_writes(old, bare, remote):
    new = bare.init(remote)
    shop = new.checkout("shop")
    rule = new.vault.remember("Smoke test", "Run it.", scope="shop", commands=["git push"]).memory
    new.vault.remember("Diary", scope="shop", prompts=["a private matter"])
    new.run("cues", "set", rule.id, "--path", "ship/*")
    new.run("mute", "diary", cwd=shop)
    new.policy('hold = true\nannounce = true\nlanguages = ["de"]')
    old.run("remember", "--title", "Old fact", "--body", "Still here.")
    sync(new, old)
    assert len(old.json("list")) == 3

    # Both write before either syncs, so that each release has to merge.
    old.run("remember", "--title", "Smoke test", "--body", "Run it twice.", "--scope", "shop")
    old.run("forget", "diary")
    old.run("project", "merge", "local/shop", "example.com/acme/shop")
    old.write("README.md", "Edited by hand.\n")
    old.commit()
    new.run("cues", "load", "-", stdin=json.dumps({"id": "old-fact", "commands": ["git tag"]}))
    sync(new, old)
    assert "twice" in new.shell("git push", shop).text
    assert new.vault.cues("old-fact").commands == ["git tag"]
    assert "announce = true" in old.read("vault.toml")
    assert not [*old.root.glob("cues/diary*"), *old.root.glob("mutes/*")]
    assert "twice" in old.prompt("do I run the smoke test")


def test_the_release_accepts_an_undo_a_revert_and_an_image(old, bare, remote):
    new = bare.init(remote)
    new.vault.remember("Release day", "Tuesday ![[plan.png]]", scope="global")
    new.write("plan.png", b"\0")
    new.vault.remember("Editor", "vim", supersedes=["release-day"])
    new.vault.undo()
    new.vault.remember("Editor", "emacs", scope="global")
    new.vault.remember("Editor", "nano", scope="global")
    new.vault.sync()
    new.git("revert", "--no-edit", "HEAD~1")  # the last commit has added the image
    old.run("remember", "--title", "Old fact", "--body", "Here.")
    sync(new, old)
    bodies = sorted(memory["body"] for memory in old.json("list"))
    assert bodies == ["Here.", "Tuesday ![[plan.png]]", "emacs"]
    assert (old.root / "plan.png").exists()


def test_the_release_carries_every_kind_of_record_through_a_merge(old, bare, remote):
    new = bare.init(remote)
    shop = new.checkout("shop")
    (shop / "a.py").write_text("pass\n")
    new.git("add", "-A", cwd=shop)
    new.git("commit", "-m", "x", cwd=shop)
    (new.home / ".gemini").mkdir()
    (new.home / ".gemini/GEMINI.md").write_text("- I am in Oslo.")
    for title in ("Kiln", "Oven", "Gone"):
        new.vault.remember(title, "See `a.py`.", scope="shop", commands=["fire"])
    for command in (
        "import gemini",
        "trust kiln",
        "grade kiln worked",
        "mute oven",
        "confirm kiln",
        "dedupe --dismiss kiln oven",
        "forget gone",
    ):
        new.run(*command.split(), cwd=shop)
    written = new.git("ls-tree", "-r", "HEAD").stdout.splitlines()
    kinds = {kind_of(line.partition("\t")[2]) for line in written}
    assert kinds >= {kind for _, kind in _SUFFIX_AND_KIND_BY_FOLDER.values()} - {"conflict"}

    new.vault.sync()
    old.run("remember", "--title", "Old fact")
    sync(old, new)
    assert set(written) < set(old.git("ls-tree", "-r", "HEAD").stdout.splitlines())
    assert "Oslo" in old.run("search", "Oslo").stdout


def test_an_upgraded_machine_is_whole_after_doctor_fix(old):
    old.run("remember", "--title", "Never push without asking", "--type", "feedback")
    old.run("install", "claude")
    old.run("sync")
    old.tool = TOOL
    assert "FAIL" in old.run("doctor", code=1).stdout
    old.run("doctor", "--fix")
    assert "Bash(vault-tool cues set *)" in old.settings.read_text()
    assert old.shell("git push", old.home).held


def test_what_the_release_installed_works_after_an_upgrade_with_no_other_step(old, tmp_path):
    old.run("remember", "--title", "Staging runs Postgres 16", "--body", "Production is on 14.")
    for client in ("claude", "codex", "cursor", "gemini"):
        old.run("install", client)
    (paths,) = tmp_path.glob("venv/**/released.pth")
    paths.write_text(f"{PROJECT}\n{sysconfig.get_path('purelib')}\n")
    old.run("why")  # which the release does not have

    question = {"prompt": "which postgres does staging run", "cwd": str(old.home)}
    for file, event, fields in (
        (".claude/settings.json", "UserPromptSubmit", {"session_id": "a"}),
        (".codex/hooks.json", "UserPromptSubmit", {"session_id": "b", "turn_id": "1"}),
        (".gemini/settings.json", "BeforeAgent", {"session_id": "c"}),
        (".cursor/hooks.json", "sessionStart", {"conversation_id": "d", "cursor_version": "2"}),
    ):
        (entry,) = json.loads((old.home / file).read_text())["hooks"][event]
        command = entry.get("command") or entry["hooks"][0]["command"]
        stdin = json.dumps({"hook_event_name": event} | question | fields)
        assert "Staging runs Postgres 16" in old.spawn(command, stdin=stdin).stdout, file

    server = json.loads((old.home / ".claude/.claude.json").read_text())["mcpServers"]["vault-tool"]
    assert old.spawn([server["command"], *server["args"]]).stdout == ""

    old.write("memories/global/bad.md", "---\ntitle: No id\n---\n")
    assert "schema" in old.commit(code=1).text
    old.run("check", "--fix")
    old.commit()
    old.git("push", "origin", "main")


NEWLY_CAUGHT = "DB_PASS=" + "tk8Vq2" * 2
ONCE_A_FALSE_ALARM = "The password is argon2id-hashed before it is stored."


def test_a_secret_that_only_the_new_check_finds_hides_nothing_and_stops_no_sync(old, bare, remote):
    old.run("remember", "--title", "Database", "--body", NEWLY_CAUGHT, "--scope", "global")
    new = bare.init(remote)
    Vault.install_server_hook(remote)
    sync(old, new)
    assert new.vault.show("database").body == NEWLY_CAUGHT
    assert "looks like a credential" in new.run("status").stdout
    assert "warning: " in new.run("check").stdout

    new.vault.edit("database", tags=["db"])
    new.rewrite(new.vault.show("database"), NEWLY_CAUGHT, f"{NEWLY_CAUGHT}\nBy hand.")
    new.commit()
    new.vault.remember("Database", "It has moved.", scope="global")
    sync(new, old)

    another = NEWLY_CAUGHT.replace("8", "9")
    assert (
        new.json("remember", "--title", "T", "--body", another, code=1)["error"]["code"] == "secret"
    )
    new.rewrite(new.vault.list()[0], "It has moved.", another)
    assert new.vault.sync().invalid
    new.commit(code=1)
    new.commit("--no-verify")
    assert new.json("sync", code=1)["error"]["code"] == "secret"


def test_what_only_the_old_check_objects_to_stays_valid_there(old, bare, remote):
    new = bare.init(remote)
    new.vault.remember("Hashing", ONCE_A_FALSE_ALARM)
    by_hand = "The token is base64url-encoded."
    new.write("memories/tokens.md", f"---\ntitle: Tokens\n---\n{by_hand}\n")
    sync(new, old)
    assert {memory["body"] for memory in old.json("list")} == {ONCE_A_FALSE_ALARM, by_hand}


@pytest.mark.parametrize("first", ["old", "new"])
def test_both_releases_know_a_note_that_they_redact_differently(old, bare, remote, first):
    machines = [old, bare.init(remote)]
    if first == "new":
        machines.reverse()
    for machine, added in zip(machines, (1, 0), strict=True):
        machine.note("db.md", f"{NEWLY_CAUGHT}\n\n{ONCE_A_FALSE_ALARM}")
        report = machine.json("import", "claude")
        assert (report["added"], report["unchanged"]) == (added, 1 - added)
        sync(*machines)


def test_the_released_version_syncs_through_exclusions_and_moves_and_stops_at_a_purge(
    old, bare, remote
):
    new = bare.init(remote)
    for title in ("Moved", "Purged", "Kept"):
        new.vault.remember(title, f"{title} text.", scope="global")
    Vault.add_vault("work", new.home / "work", projects=["git.example.com/employer"])
    Vault().move(["moved"], to="work")
    sync(new, old)
    assert [memory["title"] for memory in old.json("list")] == ["Kept", "Purged"]

    Vault().purge(["purged"])
    assert old.json("sync", code=1)["error"]["code"] == "rewritten"
    old.root.rename(old.home / "aside")
    old.run("init", "--remote", remote)
    sync(new, old)
    assert [memory["title"] for memory in old.json("list")] == ["Kept"]
