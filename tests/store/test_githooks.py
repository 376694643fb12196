import os
import shutil
from dataclasses import replace

import pytest
from pre_commit.clientlib import load_manifest

from tests.machines import PROJECT, TOKEN, Machine, titles
from vault_tool.memory.markdown import render
from vault_tool.memory.record import with_derived_id

posix = pytest.mark.skipif(os.name == "nt", reason="needs links and shell scripts")


@pytest.fixture
def memory(vault):
    return vault.remember("Port", "It is 8080.").memory


def script(path, line):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def put(machine, memory, **fields):
    other = with_derived_id(replace(memory, **fields))
    machine.write(other.path, render(other))
    return other


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("type:", "valid_untill: 2030-01-01\ntype:", ":4: schema: unknown key `valid_untill`"),
        ("type:", "description: a: b\ntype:", ":4: schema: not valid YAML"),
        ("type:", "title: Again\ntype:", "schema: the key `title` appears twice"),
        ("type:", "tags: &a [x]\naliases: *a\ntype:", "schema: YAML aliases"),
        ("type:", "description: PR #50 broke\ntype:", "schema: YAML cuts this value short"),
        ("type:", "valid_until: 2026-02-30\ntype:", "schema: `valid_until`"),
        ("type: project", "type: rumour", "schema: `type` must be one of"),
        ("It is", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", "schema: git conflict markers"),
        pytest.param("It is", "x " * 140_000, "schema: the file is over 256 KiB", id="large"),
        ("title: Port", "title: Harbour", ":2: id: ids are derived"),
        ("type:", "valid_until: 2001-01-01\ntype:", "superseded: `valid_until` is before"),
        ("It is", TOKEN, "secret: this looks like a credential"),
    ],
)
def test_a_faulty_file_is_refused_at_commit(machine, memory, old, new, said):
    machine.rewrite(memory, old, new)
    text = machine.commit(code=1).text
    assert memory.path in text
    assert said in text
    assert "fix: " in text


def test_faults_across_files_are_all_reported_at_once(machine, vault, memory):
    doomed, retired = vault.remember("Doomed", "x").memory, vault.remember("Old", "x").memory
    vault.invalidate(retired.id, "gone")
    (machine.root / doomed.path).unlink()
    put(machine, memory, title="Successor", supersedes=(memory.id,))
    put(machine, memory, title="Orphan", supersedes=("nothing",))
    vault.remember("Twin", "x")
    put(
        machine,
        memory,
        title="twin",
        supersedes=(retired.id,),
        valid_from=vault.show("twin").valid_from,
    )
    text = machine.commit(code=1).text
    for said in ("deleted: ", "needs a `valid_until`", "names nothing", "duplicate: "):
        assert said in text


@posix
def test_a_symlink_is_refused(machine, memory):
    (machine.root / "memories/global/link.md").symlink_to(machine.root / memory.path)
    assert "symbolic links" in machine.commit(code=1).text


def test_a_valid_commit_passes_through_the_framework_without_a_stash(machine, memory):
    machine.rewrite(memory, "8080", "9090")
    machine.git("add", "-A")
    machine.write(memory.path, "unstaged and invalid")
    text = machine.git("commit", "-m", "x").text
    assert "vault rules" in text
    assert "Stashing" not in text
    assert machine.read(memory.path) == "unstaged and invalid"


def test_the_staged_content_is_judged(machine, memory):
    good = machine.read(memory.path)
    machine.rewrite(memory, "8080", TOKEN)
    machine.git("add", "-A")
    machine.write(memory.path, good)
    machine.git("commit", "-m", "x", code=1)


def test_an_old_fault_blocks_nobody(machine, vault, memory):
    machine.write("memories/global/bad.md", "---\ntitle: [")
    machine.commit("--no-verify")
    machine.rewrite(memory, "8080", "9090")
    machine.commit()
    assert vault.remember("Other", "x").created
    assert machine.json("status")["invalid"][0]["path"] == "memories/global/bad.md"


def test_a_false_alarm_can_be_allowed(machine, vault, memory):
    machine.rewrite(memory, "8080", TOKEN)
    machine.run("check", "--allow", vault.check()[0].fingerprint)
    machine.commit()


@posix
@pytest.mark.parametrize("where", ["global", "local"])
def test_the_hooks_that_the_user_had_keep_running(bare, where):
    bare.init().run("uninstall", "--all")
    folder = bare.home / "hooks" if where == "global" else bare.root / ".git/hooks"
    for name in ("pre-commit", "commit-msg"):
        script(folder / name, f"touch '{bare.home}/{name}-ran'")
    if where == "global":
        bare.git("config", "--global", "core.hooksPath", folder)
    bare.run("init")
    bare.write("memories/global/bad.md", "no frontmatter")
    bare.commit(code=1)
    bare.run("check", "--fix")
    bare.git("commit", "-m", "x")
    assert len(list(bare.home.glob("*-ran"))) == 2
    bare.run("uninstall", "--all")
    assert "touch" in (folder / "pre-commit").read_text()
    bare.write("memories/global/bad.md", "no frontmatter")
    bare.commit()


def test_a_merge_commit_is_checked(machine, vault, memory):
    machine.git("switch", "-c", "side")
    put(machine, memory, title="Successor", supersedes=(memory.id,))
    machine.commit("--no-verify")
    machine.git("switch", "main")
    vault.remember("Other", "x")
    machine.git("merge", "side", "-m", "A fault of one parent is not new")
    machine.git("switch", "-c", "twin", "HEAD~1")
    old = vault.remember("Old", "x").memory
    vault.remember("Twin", "y", supersedes=[old.id])
    machine.git("switch", "main")
    vault.remember("Twin", "x")
    assert "duplicate: " in machine.git("merge", "twin", "-m", "x", code=1).text


def test_a_push_is_checked_for_secrets_in_every_commit(pair):
    machine, _ = pair
    fact = machine.vault.show("fact")
    machine.rewrite(fact, "two", TOKEN)
    machine.commit("--no-verify")
    machine.rewrite(fact, TOKEN, "two again")
    machine.commit()
    assert "secret: commit " in machine.git("push", code=1).text


def test_recall_follows_a_plain_pull(pair):
    first, second = pair
    first.vault.remember("Zebra crossing sensor", "It reports twice.")
    first.git("push")
    second.git("pull")
    assert "reports twice" in second.prompt("the zebra crossing sensor")
    assert titles(second.vault.search("zebra")) == ["Zebra crossing sensor"]


def test_init_on_a_plain_clone_installs_the_hooks(pair, remote, tmp_path):
    third = Machine(tmp_path / "third")
    third.git("clone", remote, third.root, cwd=third.home)
    third.run("init")
    third.write("memories/global/bad.md", "no frontmatter")
    third.commit(code=1)


@posix
def test_a_synced_config_runs_only_once_accepted(pair):
    first, second = pair
    config = first.read(".pre-commit-config.yaml")
    first.write(".pre-commit-config.yaml", config.replace("git vault-check", "touch .git/ran"))
    first.vault.sync()
    second.vault.sync()
    second.commit("--allow-empty")
    assert "+        entry: touch" in second.run("hooks", "accept", code=1).text
    assert not (second.root / ".git/ran").exists()
    second.run("hooks", "accept", "--yes")
    second.commit("--allow-empty")
    assert (second.root / ".git/ran").exists()


@posix
def test_a_file_that_is_saved_during_the_check_does_not_fail_the_commit(machine, memory):
    check = machine.git("config", "alias.vault-check").stdout.strip().removeprefix("!")
    machine.git("config", "alias.vault-check", f"!echo Saved. >> {memory.path}; {check}")
    assert "Passed" in machine.commit("--allow-empty").text
    assert machine.read(memory.path).endswith("Saved.\n")


@posix
def test_a_check_that_the_user_has_added_sees_what_is_staged(machine, memory):
    config = machine.read(".pre-commit-config.yaml")
    listing = "sh -c 'git ls-files > .git/seen'"
    machine.write(".pre-commit-config.yaml", config.replace("git vault-check", listing))
    machine.run("hooks", "accept", "--yes")
    machine.commit()
    assert memory.path in machine.read(".git/seen").split()


def test_a_server_refuses_faults_and_force_pushes(pair, remote):
    first, second = pair
    first.run("hooks", "install", "--server", remote)
    first.write("memories/global/bad.md", "no frontmatter")
    first.commit("--no-verify")
    assert "bad.md:1: schema" in first.git("push", "--no-verify", code=1).text
    assert "drop commits" in second.git("push", "-f", "origin", "HEAD~1:main", code=1).text
    second.vault.remember("Fine", "x")
    assert second.vault.sync().pushed == 1


def test_the_ci_command_checks_a_range(machine, memory):
    (machine.root / memory.path).unlink()
    machine.commit("--no-verify")
    assert "deleted" in machine.run("check", "--since", "HEAD~1", cwd=machine.root, code=1).text


def test_the_published_hook_checks_any_repository(bare):
    manifest = PROJECT / ".pre-commit-hooks.yaml"
    (hook,) = load_manifest(str(manifest))
    repository = bare.checkout("notes")
    shutil.copytree(PROJECT / "examples/projects", repository / "memories")
    bare.git("add", "-A", cwd=repository)
    assert "schema" in bare.run(*hook["entry"].split()[1:], cwd=repository, code=1).text
