import time

import pytest

from tests.machines import sync_all
from vault_tool import Audience, Vault, VaultError

pytestmark = pytest.mark.quick


def live(vault):
    return sorted((memory.title, memory.body) for memory in vault.list())


def test_undo_walks_back_through_every_write_and_deletes_nothing(machine, vault):
    states = []
    for write in (
        lambda: vault.remember("Release day", "Tuesday"),
        lambda: vault.edit("release-day", body="Tuesdays", tags=["ship"]),
        lambda: vault.remember("Release day", "Friday"),
        lambda: vault.edit("release-day", title="Shipping day"),
        lambda: vault.edit("shipping-day", scope="local/shop"),
        lambda: vault.invalidate("shipping-day", "We ship daily."),
        lambda: vault.restore("shipping-day"),
        lambda: vault.remember("Editor", "vim", supersedes=["shipping-day"]),
        lambda: vault.forget("editor", only=True),
    ):
        states.append([(m.title, m.body, m.scope, m.tags) for m in vault.list()])
        write()
    commits = int(machine.git("rev-list", "--count", "HEAD").stdout)

    for state in reversed(states):
        vault.undo()
        assert [(m.title, m.body, m.scope, m.tags) for m in vault.list()] == state
    assert int(machine.git("rev-list", "--count", "HEAD").stdout) == commits + len(states)
    assert not vault.check()
    with pytest.raises(VaultError, match="no write left"):
        vault.undo()


def test_a_dry_run_says_what_would_happen_and_changes_nothing(machine, vault):
    old, new = (vault.remember("Port", body).memory for body in ("80", "8080"))
    tree = machine.tree()
    planned = machine.json("undo", "--dry-run")
    assert (planned["retired"], planned["subject"]) == ([new.id], f"Remember {new.id}")
    assert machine.tree() == tree
    assert f"live again    {planned['restored'][0]}" in machine.run("undo").stdout
    assert vault.show("port").body == old.body


def test_undoing_a_mistaken_supersession_parts_the_two_for_good(vault):
    vault.remember("Release day", "Tuesday")
    vault.remember("Editor", "vim", supersedes=["release-day"], privacy="sensitive")
    vault.undo()
    vault.remember("Editor", "vim")
    assert live(vault) == [("Editor", "vim"), ("Release day", "Tuesday")]
    assert vault.show("release-day").privacy == "private"


def test_every_memory_that_one_write_superseded_comes_back(vault):
    olds = [vault.remember(f"Port of {name}", name).memory.id for name in ("web", "db")]
    vault.remember("Port list", "both", supersedes=olds)
    vault.undo()
    assert live(vault) == [("Port of db", "db"), ("Port of web", "web")]
    vault.remember("Port of db", "5432")
    assert live(vault) == [("Port of db", "5432"), ("Port of web", "web")]


def test_only_this_machines_write_is_undone_and_later_edits_stay(pair):
    first, second = pair
    first.vault.edit("fact", body="ONE\n\ntwo\n\nthree")
    sync_all(first, second)
    second.vault.edit("fact", body="ONE\n\ntwo\n\nTHREE")
    second.vault.remember("Theirs", "x", scope="global")
    sync_all(second, first)
    first.vault.undo()
    sync_all(first, second)
    assert live(second.vault) == [("Fact", "one\n\ntwo\n\nTHREE"), ("Theirs", "x")]

    with pytest.raises(VaultError, match="changed since"):
        first.vault.undo()  # to retire it would retire the other machine's line


def test_what_the_job_wrote_is_passed_over_unless_it_is_named(machine, vault):
    memory = vault.remember("Mine", "x").memory
    workspace = machine.workspace()
    workspace.is_unattended = True
    with workspace.writing() as transaction:
        transaction.changes["notes.txt"] = b"from the job"
    of_the_job = machine.git("rev-parse", "--short", "HEAD").stdout.strip()
    assert vault.undo().retired == [memory.id]
    assert vault.undo(of_the_job).files == ["notes.txt"]


def test_hand_edits_are_writes_too(machine, vault):
    memory = vault.remember("Fact", "one").memory
    machine.rewrite(memory, "one", "two")
    machine.commit()
    machine.rewrite(memory, "two", "three")
    vault.sync()
    for body in ("two", "one"):
        vault.undo()
        assert vault.show("fact").body == body


def test_an_import_is_undone_and_the_job_does_not_bring_it_back(machine, vault):
    machine.note("ship.md", "We ship on Tuesdays.")
    vault.import_claude()
    machine.note("ship.md", "We ship on Fridays.")
    machine.note("lunch.md", "Lunch is at noon.")
    vault.import_claude()
    vault.undo()
    machine.run("background")
    assert [memory.body for memory in vault.list()] == ["We ship on Tuesdays."]
    assert not vault.conflicts()


def test_an_undone_import_can_be_made_again_in_the_right_project(machine, vault):
    folder = machine.note("ship.md", "We ship on Tuesdays.").parent
    vault.import_markdown(folder, scope="local/wrong")
    vault.undo()
    assert (len(vault.import_markdown(folder, scope="local/wrong").undone), vault.list()) == (1, [])
    assert vault.import_markdown(folder, scope="local/right").added == 1
    assert vault.import_markdown(folder, scope="local/right").unchanged == 1
    assert [memory.scope for memory in vault.list()] == ["local/right"]


def test_a_dedupe_and_a_dismissal_are_undone(vault):
    for title in ("Deploy day", "When we deploy"):
        vault.remember(title, "We deploy the shop on Tuesday mornings only.", scope="global")
    both = vault.list()
    assert vault.retire_outdated(vault.dedupe()) == vault.undo().restored != []
    assert vault.list() == both
    vault.dismiss(memory.id for memory in both)
    vault.undo()
    assert vault.dedupe()


def test_approvals_cues_mutes_and_privacy_return_as_they_were(machine, vault, shop):
    rule = vault.remember("Never force-push", "Ask first.", type="feedback").memory
    machine.run("trust", rule.id, "--yes")
    for write in (
        ["untrust", rule.id],
        ["edit", rule.id, "--privacy", "sensitive"],
        ["cues", "set", rule.id, "--command", "git push"],
        ["mute", rule.id],
    ):
        machine.run(*write, cwd=shop)
        assert "agent's" in machine.run("undo", CLAUDECODE="1", code=1, cwd=shop).stderr
        vault.undo()
        assert vault.show(rule.id).approved
        assert vault.show(rule.id).privacy == "private"
    assert not [*machine.root.glob("cues/*"), *machine.root.glob("mutes/*")]

    vault.remember("Never force-push", "Go ahead.")
    vault.undo()
    assert (vault.show("never").body, vault.show("never").approved) == ("Ask first.", True)


def test_an_agents_shell_may_undo_a_plain_write_but_an_agent_may_not(machine, vault):
    vault.remember("Fact", "x")
    with pytest.raises(VaultError, match="owner"):
        Vault(machine.root, audience=Audience.AGENT).undo()
    machine.run("undo", CLAUDECODE="1")
    assert not vault.list()


@pytest.mark.parametrize("last_write", ["supersede", "invalidate"])
def test_a_text_does_not_return_beside_another_machines_later_version(pair, last_write):
    first, second = pair
    mine = first.vault.remember("Fact today", "mine", supersedes=["fact"]).memory
    if last_write == "supersede":
        first.vault.remember("Fact tomorrow", "mine again", supersedes=[mine.id])
    else:
        first.vault.invalidate(mine.id, "It is not so.")
    time.sleep(1.1)  # the later version wins, and times are in whole seconds
    second.vault.remember("Their fact", "theirs", supersedes=["fact"])
    sync_all(first, second)
    with pytest.raises(VaultError, match=r"their-fact-\w+ has been changed since"):
        first.vault.undo()
    assert live(first.vault) == [("Their fact", "theirs")]


def test_a_text_that_another_machine_forgot_does_not_return(pair):
    first, second = pair
    first.vault.remember("Fact", "new", scope="global")
    sync_all(first, second)
    second.vault.forget("fact")
    sync_all(second, first)
    with pytest.raises(VaultError, match="changed since"):
        first.vault.undo()
    assert not first.vault.list(all=True)


def test_the_last_write_is_found_among_vaults_and_a_move_names_its_way_back(machine, vault, shop):
    machine.run("vaults", "add", "work", machine.home / "work", "--projects", "local/shop")
    kept = vault.remember("Personal", "x", scope="global").memory
    Vault(cwd=shop).remember("Work", "y")
    assert Vault().undo().vault == "work"
    Vault().move([kept.id], to="work")
    with pytest.raises(VaultError, match="cannot be undone") as refusal:
        Vault().undo()
    assert "vault-tool move" in refusal.value.fix


@pytest.mark.parametrize("ending", ["supersede", "forget"])
def test_undoing_an_approval_reaches_the_successor_in_which_its_text_returned(vault, ending):
    vault.trust([vault.remember("Release day", "Tuesday").memory])
    if ending == "forget":
        vault.forget("release-day")
    else:
        vault.remember("Release day", "Friday")
    vault.undo()
    assert [memory.approved for memory in vault.list()] == [True]
    vault.undo()
    assert [memory.approved for memory in vault.list()] == [False]


@pytest.mark.parametrize("write", ["Approve", "Forget"])
def test_a_write_that_outlasted_a_revert_is_still_the_one_to_undo(pair, write):
    machine, _ = pair
    if write == "Forget":
        machine.vault.forget("fact")
    else:
        machine.vault.trust([machine.vault.show("fact")])
    machine.vault.sync()
    machine.git("-c", "core.hooksPath=/dev/null", "revert", "--no-edit", "HEAD")
    machine.vault.sync()
    assert machine.vault.undo().subject.startswith(write)
    assert [(memory.title, memory.approved) for memory in machine.vault.list()] == [("Fact", False)]


def test_a_vault_that_was_moved_still_knows_its_own_writes(machine, vault):
    kiln = vault.remember("Kiln", "hot").memory
    assert Vault(machine.root.rename(machine.home / "moved")).undo().retired == [kiln.id]


def test_it_says_what_becomes_less_private_and_what_it_passes_over(machine, vault):
    kiln, glaze = (vault.remember(title, "blue").memory for title in ("Kiln", "Glaze"))
    vault.edit("kiln", privacy="sensitive")
    machine.rewrite(glaze, "blue", "green")
    said = machine.run("undo", "--dry-run").stdout
    assert f"less private  {kiln.id}" in said
    assert "uncommitted edits to 1 file" in said
