"""Moving memories between vaults, and taking them out of git's history."""

import pytest

from tests.across_vaults.helpers import APP, BODY, EMPLOYER, QUESTION, TITLE, files_with, note_for
from tests.machines import collect_garbage, objects_of
from vault_tool import Vault, VaultError


@pytest.fixture
def misplaced(personal, app, work_remote):
    """The employer's rule, in two versions, on the personal remote. Then a work vault is added."""
    vault = Vault(cwd=app)
    vault.remember(TITLE, "An early zanzibar draft.")
    rule = vault.remember(TITLE, BODY, type="feedback", prompts=[QUESTION]).memory
    vault.set_cues(rule.id, commands=["git push"])
    vault.trust([rule])
    vault.remember("Tea", "Oolong.", scope="global")
    vault.sync()
    Vault.add_vault("work", personal.home / "work", remote=work_remote, projects=[EMPLOYER])
    return rule


def has_no_trace(repository):
    if repository.name != ".git":
        collect_garbage(repository)
    text = objects_of(repository).lower()
    return "quokka" not in text and "zanzibar" not in text


def test_a_move_takes_versions_cues_and_approval_along(personal, app, misplaced):
    assert "belongs in work" in personal.run("status").stdout
    said = personal.run("move", "--project", APP, "--to", "work").stdout
    assert f"vault-tool purge --project {APP} --vault default" in said

    assert [version.memory.vault for version in Vault().history(misplaced.id)] == ["work"] * 2
    assert Vault().cues(misplaced.id).prompts == [QUESTION]
    held = personal.shell("git push", app)
    assert (held.held, "<owner-rules>" in held.text) == (True, True)
    assert [memory.title for memory in Vault("default").list(all=True)] == ["Tea"]
    assert Vault().status().warnings == []


def test_a_memory_can_move_back_and_forth(personal, work):
    memory = Vault().remember(TITLE, BODY, scope="global", privacy="sensitive").memory
    Vault().set_cues(memory.id, commands=["git push"])
    Vault().trust([memory])
    for name in ("work", "default", "work", "default"):
        (new_id,) = Vault().move([memory.id], to=name).ids.values()
        memory = Vault().show(new_id)
        assert (memory.vault, memory.body, memory.privacy) == (name, BODY, "sensitive")
        assert (memory.live, memory.approved) == (True, True)
        assert Vault().cues(new_id).commands == ["git push"]


def test_a_move_keeps_both_texts_if_the_new_vault_has_that_title(personal, app, misplaced):
    Vault(cwd=app).remember(TITLE, "Written since.")
    Vault().move(project=APP, to="work")
    Vault().sync()
    everything = " ".join(file.read_text() for file in (personal.home / "work").rglob("*.md"))
    assert BODY in everything
    assert "Written since." in everything
    assert not Vault("work").check()


def test_a_move_to_a_vault_that_excludes_the_project_is_refused(app, work):
    Vault(cwd=app).remember(TITLE, BODY)
    with pytest.raises(VaultError, match="excluded"):
        Vault().move(["quokka"], to="default")


def test_an_imported_note_is_followed_in_its_new_home(personal, app, work_remote):
    file = note_for(personal, app)
    Vault().import_claude()
    Vault.add_vault("work", personal.home / "work", projects=[EMPLOYER])
    Vault().move(project=APP, to="work")
    assert Vault().import_claude().unchanged == 1
    file.write_text(file.read_text() + "And at noon.\n")
    assert Vault().import_claude().updated == 1
    assert "noon" in Vault("work").show("ledger").body


def test_project_forget_shows_what_goes_and_asks(personal, misplaced):
    assert TITLE in personal.run("project", "forget", APP, code=1).stdout
    assert len(personal.json("project", "forget", APP, "--yes")["forgotten"]) == 2
    assert [memory.title for memory in Vault().list(all=True)] == ["Tea"]


def test_a_purge_after_a_move_clears_the_vault_that_was_left(personal, app, remote, misplaced):
    assert personal.prompt(QUESTION, cwd=str(app))
    Vault().move(project=APP, to="work")
    Vault().sync()
    plan = personal.run("purge", "--project", APP, code=1).stdout
    for part in (TITLE, "force-pushes it", "caches", "older version", "refuses force-pushes"):
        assert part in plan
    assert not has_no_trace(remote)

    personal.run("purge", "--project", APP, "--yes")
    assert has_no_trace(remote)
    assert has_no_trace(personal.root / ".git")
    assert not files_with("quokka", personal.root) + files_with("zanzibar", personal.root)
    assert "Oolong" in objects_of(remote)
    personal.run("purge", "--project", APP, "--yes", code=2)  # it must not go on to the new home
    assert Vault().show(misplaced.id).approved


def test_another_machine_stops_then_follows_and_keeps_its_own_work(personal, second, remote, shop):
    file = note_for(personal, shop, name="quokka.md")
    Vault().import_claude()
    Vault().sync()
    second.run("sync")
    second.run("remember", "--title", "Unpushed", "--body", "Mine.")
    second.run("edit", "quokka", "--body", f"{BODY}\nA line of my own.")
    second.write("README.md", "Edited by hand.\n")

    assert "claude:quokka.md" in " ".join(Vault().purge(["quokka"]).cannot_reach)
    for flags in ([], ["--accept-rewrite"]):
        assert second.json("sync", *flags, code=1)["error"]["code"] == "purged"
    second.git("push", "--force", "origin", "main", code=1)
    said = second.run("sync", "--accept-purge").stdout
    assert "lines that you had added" in said
    assert files_with("A line of my own.", second.state / "rescued")

    file.write_text(file.read_text() + "And at noon.\n")
    assert Vault().import_claude().added == 0
    Vault().sync()
    assert [memory.title for memory in Vault().list()] == ["Unpushed"]
    assert personal.read("README.md") == "Edited by hand.\n"
    for repository in (remote, personal.root / ".git", second.root / ".git"):
        assert has_no_trace(repository)
    assert not files_with("zanzibar", second.root)
    assert Vault().remember(TITLE, "Anew.", scope="local/shop").created


def test_a_purge_covers_forgotten_versions_branches_tags_and_mentions(personal, remote):
    memory = Vault().remember(TITLE, BODY, scope="global").memory
    Vault().remember("Index", f"See {memory.id} for more.", scope="global")
    Vault().sync()
    personal.git("push", "origin", "main:refs/heads/backup", "main:refs/tags/v1")
    Vault().forget(memory.id)
    Vault().purge(["quokka"])
    assert has_no_trace(remote)
    assert Vault().show("index").body == "See (purged) for more."


def test_a_server_that_refuses_the_force_push_leaves_all_as_it_was(personal, remote):
    Vault().remember(TITLE, BODY, scope="global")
    Vault().sync()
    Vault.install_server_hook(remote)
    with pytest.raises(VaultError) as refusal:
        Vault().purge(["quokka"])
    assert refusal.value.code == "force_refused"
    assert Vault().show("quokka").live
    assert Vault().sync().pushed == 0


def test_a_purge_does_not_overwrite_a_push_that_came_meanwhile(personal, second, remote):
    Vault().remember(TITLE, BODY, scope="global")
    Vault().sync()
    second.run("sync")
    second.run("remember", "--title", "Raced")
    personal.git("fetch", second.root, "main:raced", cwd=remote)
    personal.git("update-ref", "refs/hidden/raced", "raced", cwd=remote)
    personal.git("branch", "-D", "raced", cwd=remote)
    race = personal.home / "receive-pack"
    race.write_text(
        f"#!/bin/sh\ngit --git-dir={remote} update-ref refs/heads/main refs/hidden/raced\n"
        'exec git receive-pack "$@"\n'
    )
    race.chmod(0o755)
    personal.git("config", "remote.origin.receivepack", race)

    with pytest.raises(VaultError) as refusal:
        Vault().purge(["quokka"])
    assert refusal.value.code == "push_race"
    assert "raced" in personal.git("ls-tree", "-r", "main", cwd=remote).stdout


def test_a_vault_without_a_remote_is_purged_too(machine):
    Vault().remember(TITLE, BODY, scope="global")
    assert Vault().purge(["quokka"]).remote is None
    assert has_no_trace(machine.root / ".git")


@pytest.mark.parametrize("first_to_sync", ["mover", "editor"])
@pytest.mark.parametrize("change", ["edit", "forget"])
def test_a_change_that_crosses_with_a_move_follows_it(
    personal, work, second, work_remote, change, first_to_sync
):
    Vault().remember(TITLE, BODY, scope="global")
    Vault().sync()
    Vault().move(["quokka"], to="work")
    with second.active():
        Vault.add_vault("work", second.home / "work", remote=work_remote, projects=[EMPLOYER])
        Vault().sync()
        if change == "edit":
            Vault().edit("quokka", body="It is weekly now.", privacy="sensitive")
        else:
            Vault().forget("quokka")
    if first_to_sync == "mover":
        Vault().sync()
    for machine in (second, personal, second):
        with machine.active():
            Vault().sync()

    for machine in (personal, second):
        with machine.active():
            left = [(memory.body, memory.privacy) for memory in Vault("work").list()]
            assert left == ([("It is weekly now.", "sensitive")] if change == "edit" else [])
            assert not Vault("default").list(all=True)


def test_a_move_from_a_vault_that_is_not_listed_names_it_by_its_path(personal):
    old = Vault.init(personal.home / "old")
    old.remember(TITLE, BODY, scope="global")
    assert old.move(["quokka"], to="default").notices[0].endswith(f"--vault {old.path}")


def test_a_purge_takes_only_what_it_has_listed(personal):
    ids = [Vault().remember(title, scope="global").memory.id for title in ("Alpha", "Beta")]
    Vault().remember("Gamma", supersedes=ids)
    assert Vault().purge(["alpha"], dry_run=True).titles == Vault().purge(["alpha"]).titles
    assert [memory.title for memory in Vault().list(all=True)] == ["Beta"]


def test_an_unpushed_successor_keeps_nothing_of_a_purged_memory(personal, second, remote):
    Vault().remember(TITLE, "One.", description=BODY, tags=["zanzibar"], scope="global")
    Vault().sync()
    with second.active():
        Vault().sync()
        Vault().edit("quokka", title="Another title", body="Two.")
    Vault().purge(["quokka"])
    second.run("sync", "--accept-purge")
    assert has_no_trace(remote)
    assert "Another title" in objects_of(remote)


def test_a_purge_of_a_note_that_was_kept_back_leaves_nothing(personal, app):
    Vault(cwd=app).remember(TITLE, BODY)
    Vault().exclude([EMPLOYER])
    assert Vault().sync().kept_back
    Vault().purge(["quokka"])
    assert not files_with("zanzibar", personal.root)


def test_a_title_that_only_a_tombstone_has_can_be_purged(personal, second, remote):
    Vault().remember("Other", scope="global")
    Vault().sync()
    with second.active():
        Vault().sync()
        Vault().forget(Vault().remember(TITLE, BODY, scope="global").memory.id)
    Vault().purge(["other"])
    with second.active():
        Vault().sync(accept_purge=True)  # which squashes the unpushed commits
        assert "zanzibar" not in objects_of(remote)
        Vault().purge(["quokka"])
    assert has_no_trace(remote)
