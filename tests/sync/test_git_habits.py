"""Plain git in the vault does what its user meant, or the next sync says what happened instead."""

import pytest

from tests.machines import sync_all
from vault_tool import Vault, VaultError
from vault_tool.mcp.tools import Tools

pytestmark = pytest.mark.quick


def live(machine):
    return sorted((memory.title, memory.body) for memory in machine.vault.list())


def revert(machine, *commits):
    machine.git("-c", "core.hooksPath=/dev/null", "revert", "--no-edit", *commits)


@pytest.mark.parametrize("title", ["Fact", "Fact, retitled", "Editor"])
def test_reverting_a_supersession_makes_the_earlier_text_live_everywhere(pair, title):
    first, second = pair
    earlier = live(first)
    first.vault.remember(title, "wrong", supersedes=["fact"])
    sync_all(first, second)
    revert(first, "HEAD")
    assert "was retired, not deleted" in first.vault.sync().notices[0]
    sync_all(first, second)
    assert live(second) == earlier
    assert "wrong" in [memory.body for memory in second.vault.list(all=True)]


def test_a_revert_of_several_versions_or_one_pushed_by_hand_counts_too(pair):
    first, second = pair
    earlier = live(first)
    for body in ("second", "third"):
        first.vault.remember("Fact", body, scope="global")
    sync_all(first, second)
    revert(first, "HEAD", "HEAD~1")
    first.git("push", "--no-verify")
    sync_all(second, first)
    assert live(first) == earlier


def test_a_revert_that_is_not_committed_is_adopted_like_any_edit(machine, vault):
    for body in ("right", "wrong"):
        vault.remember("Fact", body)
    machine.git("revert", "--no-commit", "HEAD")
    assert "is live again" in vault.sync().notices[0]
    assert live(machine) == [("Fact", "right")]


def test_reverting_a_large_import_is_no_accident(pair):
    first, _ = pair
    for number in range(12):
        first.note(f"{number}.md", f"Note {number}")
    first.vault.import_claude()
    first.vault.sync()
    revert(first, "HEAD")
    first.vault.sync()
    assert [title for title, _ in live(first)] == ["Fact"]


def test_a_reverted_approval_is_put_back_aloud(pair):
    first, _ = pair
    first.run("trust", "fact", "--yes")
    first.vault.sync()
    revert(first, "HEAD")
    assert "untrust" in first.run("sync").stdout


def test_nothing_is_written_while_a_revert_waits_at_a_conflict(machine, vault):
    for body in ("one", "two", "three"):
        vault.remember("Fact", body)
    machine.git("revert", "--no-edit", "HEAD~1", code=1)
    with pytest.raises(VaultError, match="revert has stopped"):
        vault.sync()
    machine.git("revert", "--abort")
    vault.sync()
    assert live(machine) == [("Fact", "three")]


@pytest.mark.parametrize("by", ["sync", "pull"])
def test_an_amended_line_replaces_the_one_that_was_pushed(pair, by):
    first, second = pair
    fact = first.vault.show("fact")
    first.rewrite(fact, "three", "three\nThe timeout is 30 seconds.")
    first.commit()
    sync_all(first, second)
    second.vault.edit("fact", body=second.vault.show("fact").body.replace("one", "ONE"))
    second.vault.sync()
    first.rewrite(fact, "30 seconds", "60 seconds")
    first.commit("--amend")
    if by == "pull":
        first.git("pull", "--no-rebase", code=1)
        first.vault.finish_merge()
    else:
        assert "amended" in first.vault.sync().notices[0]
    sync_all(first, second)
    assert live(second) == [("Fact", "ONE\n\ntwo\n\nthree\nThe timeout is 60 seconds.")]
    assert not second.vault.conflicts()


def test_what_a_reset_dropped_comes_back_aloud_and_a_rival_line_is_a_conflict(pair):
    first, _ = pair
    first.vault.remember("Other", "x", scope="global")
    first.vault.edit("fact", body="one\n\ntwo\n\nthree\n30 seconds")
    first.vault.sync()
    first.git("reset", "--hard", "HEAD~2")
    first.vault.edit("fact", body="one\n\ntwo\n\nthree\n60 seconds")
    assert "git reset" in first.vault.sync().notices[0]
    assert first.vault.show("other").live
    (conflict,) = first.vault.conflicts()
    assert conflict.current.count("seconds") == conflict.other.count("seconds") == 1


def test_a_write_on_another_branch_gets_a_warning_until_it_is_merged(machine, vault):
    vault.remember("Fact", "one")
    machine.git("checkout", "-b", "experiment")
    assert "on the branch experiment" in machine.run("remember", "--title", "Other").stdout
    assert "on the branch experiment" in Tools(None).edit("fact", "one", "two")
    assert "switch main" in vault.status().warnings[-1]
    machine.git("checkout", "main")
    assert "git merge experiment" in vault.status().warnings[0]
    assert "git merge experiment" in machine.run("sync").stdout
    machine.git("merge", "experiment")
    assert (vault.sync().warnings, vault.show("fact").body) == ([], "two")


def test_check_in_a_worktree_mends_that_worktree(machine, vault):
    draft = machine.home / "draft"
    machine.git("worktree", "add", "-b", "draft", draft)
    (draft / "memories").mkdir()
    (draft / "memories/Idea.md").write_text("Glaze twice.")
    machine.run("check", cwd=draft, code=1)
    machine.run("check", "--fix", cwd=draft)
    machine.git("add", "-A", cwd=draft)
    machine.git("commit", "-m", "An idea", cwd=draft)
    assert not vault.list()
    assert "branch draft" in vault.sync().warnings[0]
    with pytest.raises(VaultError, match="is a worktree of the vault"):
        Vault(draft)


def test_a_sha_256_repository_is_refused_by_name(bare):
    remote = bare.home / "remote.git"
    bare.git("init", "--bare", "--object-format=sha256", remote, cwd=bare.home)
    bare.git("init", "-b", "main", "--object-format=sha256", bare.root, cwd=bare.home)
    bare.write("vault.toml", "format = 1\n")
    bare.commit()
    assert "SHA-256" in bare.run("init", bare.root, code=1).stderr
    bare.git("push", remote, "main")
    with pytest.raises(VaultError, match="SHA-256"):
        Vault.init(bare.home / "other", remote=str(remote))


def test_the_repository_is_packed_with_the_job_off(machine, vault):
    stream = "".join(f"blob\ndata 5\n{number:05}\n" for number in range(3000))
    machine.git("-c", "fastimport.unpackLimit=9999", "fast-import", "--quiet", stdin=stream)
    vault.remember("Fact", "x")
    assert list(machine.root.glob(".git/objects/pack/*.pack"))


@pytest.mark.parametrize(("theirs", "conflicts"), [("three", 0), ("two", 1)])
def test_a_stash_that_git_cannot_pop_is_merged_by_the_next_sync(pair, theirs, conflicts):
    first, second = pair
    first.rewrite(first.vault.show("fact"), "two", "stashed")
    first.git("stash")
    second.vault.replace_passage("fact", theirs, "synced")
    sync_all(second, first)
    first.git("stash", "pop", code=1)
    assert "could not apply" in first.vault.sync().notices[0]
    sync_all(first, second)
    kept_aside = [conflict.other for conflict in second.vault.conflicts()]
    everything = second.vault.show("fact").body + "".join(kept_aside)
    assert ("stashed" in everything, "synced" in everything) == (True, True)
    assert (len(kept_aside), first.is_clean()) == (conflicts, True)
