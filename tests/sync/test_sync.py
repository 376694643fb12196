from dataclasses import replace

import pytest

from tests.machines import TOKEN, Machine, sync_all, titles
from vault_tool import Vault, VaultError
from vault_tool.memory.markdown import render
from vault_tool.memory.record import with_derived_id


def bodies(machine):
    return sorted(memory.body for memory in machine.vault.list())


def test_different_memories_merge(pair):
    first, second = pair
    first.vault.remember("Zebra", "a")
    second.vault.remember("Yak", "b")
    sync_all(first, second)
    assert titles(first.vault.search("yak")) == ["Yak"]
    assert first.is_clean()
    assert not second.vault.conflicts()


def test_other_fields_and_paragraphs_of_one_memory_merge(pair):
    first, second = pair
    first.vault.edit("fact", body="ONE\n\ntwo\n\nthree", tags=["a"], privacy="sensitive")
    second.vault.edit("fact", body="one\n\ntwo\n\nTHREE", tags=["b"], description="d")
    sync_all(first, second)
    fact = first.vault.show("fact")
    assert (fact.body, fact.description) == ("ONE\n\ntwo\n\nTHREE", "d")
    assert (sorted(fact.tags), fact.privacy) == (["a", "b"], "sensitive")
    assert not first.vault.conflicts()


RACES = {
    "the same line": lambda vault, text: vault.edit("fact", body=text),
    "the same successor": lambda vault, text: vault.remember("Fact", text),
    "two successors": lambda vault, text: vault.remember(text, text, supersedes=["fact"]),
}


@pytest.mark.parametrize("race", RACES)
@pytest.mark.parametrize("keep", ["current", "other", "both"])
def test_one_version_stays_live_and_the_other_can_be_chosen(pair, race, keep):
    first, second = pair
    RACES[race](first.vault, "left")
    RACES[race](second.vault, "right")
    sync_all(first, second)
    (live,), (conflict,) = bodies(first), first.vault.conflicts()
    (other,) = {"left", "right"} - {live}
    assert f"\n-{live}" in conflict.diff
    assert f"\n+{other}" in conflict.diff
    first.vault.resolve(conflict.id, keep=keep)
    sync_all(first, second)
    assert bodies(second) == [{"current": live, "other": other, "both": f"{live}\n\n{other}"}[keep]]
    assert not second.vault.conflicts()


def test_one_title_added_twice_keeps_both_texts_as_private_as_the_stricter(pair):
    first, second = pair
    first.vault.remember("New", "left", privacy="sensitive")
    second.vault.remember("New", "right")
    sync_all(first, second)
    (conflict,) = first.vault.conflicts()
    assert "privacy: sensitive" in conflict.current
    assert "privacy: sensitive" in conflict.other


def test_a_successor_inherits_privacy_that_was_raised_meanwhile(pair):
    first, second = pair
    first.vault.edit("fact", privacy="sensitive")
    second.vault.remember("Fact", "newer")
    sync_all(first, second)
    assert first.vault.list()[0].privacy == "sensitive"


def test_an_edit_of_a_memory_retired_elsewhere_is_listed(pair):
    first, second = pair
    first.vault.invalidate("fact", "wrong")
    second.vault.edit("fact", body="corrected")
    sync_all(first, second)
    assert bodies(first) == []
    assert "+corrected" in first.vault.conflicts()[0].diff
    first.vault.resolve("fact", keep="other")
    assert bodies(first) == ["corrected"]


def test_forgetting_beats_an_edit(pair):
    first, second = pair
    first.vault.forget("fact")
    second.vault.edit("fact", body="edited")
    sync_all(first, second)
    assert not second.vault.list(all=True)
    assert not second.vault.conflicts()


def test_forgetting_spares_another_machines_own_text_under_that_title(pair):
    first, second = pair
    first.vault.forget(first.vault.remember("New", "left").memory.id)
    second.vault.remember("New", "right")
    sync_all(first, second)
    first.vault.resolve("new", keep="other")
    assert "right" in bodies(first)


@pytest.mark.parametrize("edited", [True, False])
def test_a_deletion_past_the_hooks_loses_nothing(pair, edited):
    first, second = pair
    first.git("rm", first.vault.show("fact").path)
    first.commit("--no-verify")
    first.git("push", "--no-verify")
    if edited:
        second.vault.edit("fact", body="edited")
    sync_all(second, first)
    assert first.vault.show("fact").live == edited


def test_a_bad_file_from_elsewhere_holds_nothing_back(pair):
    first, second = pair
    first.write("memories/global/bad.md", "---\ntitle: [")
    first.commit("--no-verify")
    first.git("push", "--no-verify")
    second.vault.remember("New", "x")
    report = second.vault.sync()
    assert (report.pushed, report.invalid[0].path) == (1, "memories/global/bad.md")


def test_a_bad_file_committed_here_stays_here(pair):
    first, second = pair
    first.write("memories/global/bad.md", "---\ntitle: [")
    first.commit("--no-verify")
    first.vault.remember("New", "x")
    assert first.vault.sync().invalid
    assert not second.vault.sync().invalid
    assert (len(second.vault.list()), first.read("memories/global/bad.md")) == (2, "---\ntitle: [")


def test_both_versions_of_any_other_file_are_kept(pair):
    first, second = pair
    first.write("README.md", "left\n")
    second.write("README.md", "right\n")
    sync_all(first, second)
    assert first.read("README.md") == "right\n"
    first.vault.resolve("README.md", keep="other")
    assert first.read("README.md") == "left\n"


def test_vaults_that_were_created_apart_can_join(pair, remote, tmp_path):
    third = Machine(tmp_path / "third").init()
    third.vault.remember("Own", "x")
    third.init(remote)
    sync_all(third, pair[0])
    assert len(pair[0].vault.list()) == 2


def test_a_remote_that_is_not_a_vault_is_refused(bare, remote):
    code = bare.checkout("code", str(remote))
    bare.git("commit", "--allow-empty", "-m", "x", cwd=code)
    bare.git("push", "origin", "HEAD:refs/heads/master", cwd=code)
    with pytest.raises(VaultError, match="not a vault"):
        Vault.init(bare.root, remote=str(remote))
    assert not bare.root.exists()


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_resolve_finishes_what_a_plain_pull_left(pair, how):
    first, second = pair
    first.vault.edit("fact", body="left")
    first.vault.sync()
    second.vault.edit("fact", body="right")
    second.git("pull", how, code=1)
    second.write("memories/global/draft.md", "---\nunfinished")
    assert second.json("sync", code=1)["error"]["fix"] == "vault-tool resolve"
    second.run("resolve")
    (conflict,) = second.vault.conflicts()
    assert "left" in conflict.diff
    assert "right" in conflict.diff
    assert second.git("status", "--porcelain").stdout == "?? memories/global/draft.md\n"


def test_a_rewritten_remote_stops_the_sync_until_accepted(pair):
    first, second = pair
    second.git("push", "--force", "--no-verify", "origin", "HEAD~1:main")
    first.git("fetch")
    assert first.json("sync", code=1)["error"]["code"] == "rewritten"
    first.run("sync", "--accept-rewrite")
    sync_all(first, second)
    assert second.vault.show("fact").live


def test_a_secret_in_an_unpushed_commit_is_scrubbed(pair, remote):
    first, second = pair
    first.rewrite(first.vault.show("fact"), "two", f"two {TOKEN}")
    first.commit("--no-verify")
    first.vault.remember("Later", "x")
    assert "--scrub" in first.json("sync", code=1)["error"]["fix"]
    assert first.json("sync", "--scrub", code=1)["error"]["code"] == "unconfirmed"
    first.run("sync", "--scrub", "--yes")
    assert TOKEN not in first.git("log", "-p", "--all", cwd=remote).stdout
    second.vault.sync()
    assert bodies(second) == ["one\n\ntwo (redacted GitHub token)\n\nthree", "x"]


def test_merging_projects_retires_imported_twins(machine, vault):
    machine.note("role.md", "Likes tea.", "-home-dev-app")
    machine.note("role.md", "Likes coffee.", "-home-dev-src-app")
    machine.run("import", "claude")
    ids = [memory.id for memory in vault.list()]
    assert len(machine.json("project", "merge", "local/src-app", "local/app")["retired"]) == 1
    assert [memory.id for memory in vault.list(all=True)] == ids
    assert len(vault.list(scope="local/src-app")) == len(vault.conflicts()) == 1
    assert machine.json("project", "list")[0]["aliases"] == ["local/src-app"]
    assert machine.json("import", "claude")["unchanged"] == 2


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("texts", [("left", "right"), ("right", "left")])
def test_editing_the_side_that_git_showed_does_not_erase_the_other(pair, how, texts):
    first, second = pair
    fact = first.vault.edit("fact", body=texts[0])
    first.vault.sync()
    second.vault.edit("fact", body=texts[1])
    second.git("pull", how, code=1)
    second.write(fact.path, second.read(fact.path) + "extra\n")
    second.run("resolve")
    sync_all(second, first)
    kept = first.read(fact.path) + "".join(conflict.other for conflict in first.vault.conflicts())
    assert {"left", "right", "extra"} <= set(kept.split())


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_a_fork_that_a_plain_pull_let_through_is_settled(pair, how):
    first, second = pair
    old = first.vault.show("fact")
    for machine, title in zip(pair, ("Left", "Right"), strict=True):
        new = with_derived_id(replace(old, title=title, supersedes=(old.id,)))
        machine.write(new.path, render(new))
        machine.run("check", "--fix")
        machine.commit()
    first.vault.sync()
    second.git("pull", how, "--no-edit")
    sync_all(second, first)
    assert len(first.vault.list()) == len(first.vault.conflicts()) == 1


@pytest.mark.parametrize("forget", [True, False])
def test_a_retitle_does_not_bring_back_what_was_ended_elsewhere(pair, forget):
    first, second = pair
    first.vault.forget("fact") if forget else first.vault.invalidate("fact", "false")
    second.vault.edit("fact", title="Renamed")
    sync_all(first, second)
    assert not first.vault.list(all=forget)


def test_a_fork_is_seen_when_one_successor_also_replaces_something_else(pair):
    first, second = pair
    first.vault.remember("Other", "x")
    sync_all(first, second)
    first.vault.remember("Both", "left", supersedes=["fact", "other"])
    second.vault.remember("Fact", "right")
    sync_all(first, second)
    assert len(first.vault.list()) == len(first.vault.conflicts()) == 1


def test_the_title_that_lost_a_fork_returns_as_the_winners_successor(pair):
    first, second = pair
    for machine, title in zip(pair, ("Left", "Right"), strict=True):
        machine.vault.remember(title, title, supersedes=["fact"])
    sync_all(first, second)
    loser = first.vault.show(first.vault.conflicts()[0].id)
    first.vault.remember(loser.title, "again")
    assert bodies(first) == ["again"]
