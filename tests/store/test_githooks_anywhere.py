"""The git hooks work in every worktree, wherever the vault is, and for whatever is pushed."""

import os
import shutil

import pytest

from tests.machines import TOKEN
from vault_tool.store import githooks

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs links and shell scripts")


@pytest.fixture
def synced(bare, remote):
    bare.init(remote).vault.sync()
    return bare


@pytest.fixture
def elsewhere(bare):
    bare.git("init", "-q", "--bare", "elsewhere.git", cwd=bare.home)
    return bare.home / "elsewhere.git"


def add_worktree(machine, name="draft"):
    machine.git("worktree", "add", "-b", name, f"../{name}")
    return machine.root.parent / name


def commit_file(machine, folder, text, *options, code=0):
    (folder / "notes.txt").write_text(text)
    machine.git("add", "-A", cwd=folder)
    return machine.git("commit", "-m", "x", *options, cwd=folder, code=code).text


def new_commit(machine, repository):
    arguments = ("commit-tree", "-p", "HEAD", "-m", "x", "HEAD^{tree}")
    return machine.git(*arguments, cwd=repository).stdout.strip()


def assert_guarded(machine, folder):
    assert "secret: " in commit_file(machine, folder, TOKEN, code=1)
    machine.git("reset", "--hard", cwd=folder)


def users_hooks(machine):
    folder = machine.home / "my hooks"
    folder.mkdir(exist_ok=True)
    for name in ("pre-commit", "commit-msg"):
        (folder / name).write_text(f'#!/bin/sh\necho "the user\'s {name} ran"\n')
        (folder / name).chmod(0o755)
    return folder


def set_global_hooks(machine):
    folder = users_hooks(machine)
    machine.git("config", "--global", "core.hooksPath", folder)


def hooks_folder(machine, folder):
    options = ("--path-format=absolute", "--git-path", "hooks")
    return machine.git("rev-parse", *options, cwd=folder).stdout.strip()


def test_a_worktree_refuses_a_secret_at_the_commit_and_at_the_push(synced, remote):
    draft = add_worktree(synced)
    assert_guarded(synced, draft)
    commit_file(synced, draft, "harmless")
    synced.git("push", "origin", "draft", cwd=draft)
    commit_file(synced, draft, TOKEN, "--no-verify")
    assert "secret: " in synced.git("push", "origin", "draft", cwd=draft, code=1).text
    assert synced.git("show", "draft:notes.txt", cwd=remote).stdout == "harmless"


def test_a_worktree_checks_a_merge_with_the_accepted_config(machine):
    config = machine.read(".pre-commit-config.yaml")
    machine.write(".pre-commit-config.yaml", config.replace("vault rules", "accepted rules"))
    machine.run("hooks", "accept", "--yes")
    draft = add_worktree(machine)
    merge = machine.git("merge", "--no-ff", "-m", "x", new_commit(machine, draft), cwd=draft)
    assert "accepted rules" in merge.text
    assert not list(machine.root.glob(".git/worktrees/*/vault-tool"))


def test_an_unmerged_edit_stops_a_commit_only_in_its_own_worktree(machine):
    draft = add_worktree(machine)
    machine.workspace().tree.save_unmerged_edits({"notes.txt": None})
    commit_file(machine, draft, "harmless")
    assert "need merging" in commit_file(machine, machine.root, "harmless", code=1)


def test_rewriting_a_commit_in_a_worktree_is_quiet(machine):
    draft = add_worktree(machine)
    assert "fix: " not in commit_file(machine, draft, "harmless", "--amend")


@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_vault_runs_its_own_hooks_before_any_sync(machine, relocate):
    set_global_hooks(machine)
    old, machine.root = machine.root, machine.home / 'a [b] "c" \\ #d é' / "vault"
    machine.root.parent.mkdir()
    relocate(old, machine.root)
    for make_folder in (lambda: machine.root, lambda: add_worktree(machine)):
        folder = make_folder()
        assert hooks_folder(machine, folder) == str(machine.root / ".git/hooks")
        assert_guarded(machine, folder)
    if old.exists():
        assert hooks_folder(machine, old) == str(old / ".git/hooks")


def test_a_worktree_keeps_its_hooks_when_the_vault_moves(machine):
    draft = add_worktree(machine)
    machine.root = machine.root.rename(machine.home / "moved")
    machine.git("worktree", "repair")
    assert_guarded(machine, draft)
    assert githooks.problem(machine.workspace().tree)
    machine.run("sync", "--vault", machine.root)
    assert not githooks.problem(machine.workspace().tree)


def test_a_vault_behind_a_link_has_hooks_in_its_worktrees(bare):
    (bare.home / "real").mkdir()
    (bare.home / "link").symlink_to("real")
    bare.root = bare.home / "link/vault"
    set_global_hooks(bare.init())
    assert_guarded(bare, add_worktree(bare))


@pytest.mark.parametrize("file", [".gitconfig", ".config/git/config", "memory-vault/.git/config"])
def test_a_hooks_path_set_later_runs_after_ours(machine, file):
    draft = add_worktree(machine)
    (machine.home / ".gitconfig").touch()
    (machine.home / file).parent.mkdir(parents=True, exist_ok=True)
    folder = users_hooks(machine)
    machine.git("config", "--file", machine.home / file, "core.hooksPath", folder)
    assert_guarded(machine, draft)
    machine.vault.sync()
    for worktree in (machine.root, draft):
        assert commit_file(machine, worktree, "harmless").count("the user's") == 2


def test_a_sync_puts_our_hooks_back_in_front_of_a_later_include(machine):
    folder = users_hooks(machine)
    machine.git("config", "--file", machine.home / "more", "core.hooksPath", folder)
    machine.git("config", "--add", "include.path", machine.home / "more")
    machine.vault.sync()
    assert_guarded(machine, machine.root)
    assert commit_file(machine, machine.root, "harmless").count("the user's") == 2


@pytest.mark.parametrize("had_hooks", [False, True])
def test_a_sync_upgrades_the_hooks_of_an_earlier_release_and_uninstall_restores(machine, had_hooks):
    machine.run("uninstall", "--all")
    folder = users_hooks(machine)
    if had_hooks:
        machine.git("config", "core.hooksPath", folder)
    before = machine.read(".git/config")
    if had_hooks:
        machine.git("config", "vault-tool.previousHooksPath", folder)
    machine.git("config", "core.hooksPath", ".git/hooks")
    machine.git("config", "alias.vault-check", "!true")
    draft = add_worktree(machine)
    machine.vault.sync()
    assert_guarded(machine, draft)
    assert ("the user's" in commit_file(machine, draft, "harmless")) == had_hooks
    machine.run("uninstall", "--all")
    assert machine.read(".git/config") == before
    assert not (machine.root / ".git/vault-tool-hooks").exists()
    commit_file(machine, draft, TOKEN)


def test_a_secret_in_an_earlier_commit_stops_the_push_of_any_ref(synced, remote, elsewhere):
    synced.git("switch", "--detach")
    commit_file(synced, synced.root, TOKEN, "--no-verify")
    commit_file(synced, synced.root, "gone again", "--no-verify")
    synced.git("tag", "light")
    synced.git("tag", "-m", "x", "annotated")
    for target, source in (
        ("origin", "HEAD:refs/heads/new"),
        ("origin", "HEAD@{0 days ago}:refs/heads/new"),
        ("origin", "light"),
        ("origin", "annotated"),
        (elsewhere, "HEAD:refs/heads/main"),
    ):
        assert "secret: commit " in synced.git("push", target, source, code=1).text
    from_inside = synced.git("push", "origin", "light", cwd=synced.root / ".git", code=1)
    assert "secret: commit " in from_inside.text


def test_a_secret_that_origin_has_goes_nowhere_else(synced, remote, elsewhere):
    commit_file(synced, synced.root, TOKEN, "--no-verify")
    synced.git("push", "--no-verify", "origin", "main")
    synced.git("update-ref", "refs/heads/not-fetched", new_commit(synced, remote), cwd=remote)
    synced.git("push", "origin", "main:new")
    synced.git("push", "origin", ":new")
    assert "secret: " in synced.git("push", elsewhere, "main", code=1).text
    synced.git("remote", "set-url", "origin", elsewhere)
    assert "secret: " in synced.git("push", "origin", "main", code=1).text


def test_a_secret_outside_the_files_of_a_branch_stops_a_push(synced):
    blob = synced.git("hash-object", "-w", "--stdin", stdin=TOKEN).stdout.strip()
    tree = synced.git("mktree", stdin=f"100644 blob {blob}\tnotes.txt\n").stdout.strip()
    synced.git("tag", "-m", TOKEN, "message")
    synced.git("tag", "-m", "x", "nested", "message")
    synced.git("tag", "file", blob)
    synced.git("tag", "-m", "x", "folder", tree)
    synced.git("notes", "add", "-m", TOKEN)
    for ref in ("message", "nested", "file", "folder", "refs/notes/commits"):
        assert "secret: " in synced.git("push", "origin", ref, code=1).text
    synced.git("tag", "-m", "harmless", "fine")
    synced.git("push", "origin", "fine")
