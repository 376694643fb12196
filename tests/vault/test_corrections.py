"""Small slips, and the ways to put them right."""

from datetime import UTC, datetime

import pytest

from tests.machines import sync_all
from vault_tool import Audience, Vault, VaultError

pytestmark = pytest.mark.quick


def live_titles(vault):
    return sorted(memory.title for memory in vault.list())


def test_restoring_two_unrelated_memories_in_turn_leaves_both_live(pair):
    first, second = pair
    fact = first.vault.show("fact")
    editor = first.vault.remember("Editor", "vim", supersedes=[fact.id]).memory
    assert f"It supersedes {editor.id}" in first.run("restore", fact.id).stdout
    assert "stays live" in first.run("restore", editor.id).stdout
    second.vault.remember("Other", "x")
    sync_all(first, second)
    second.vault.remember("Editor", "emacs", scope="global")
    assert live_titles(second.vault) == ["Editor", "Fact", "Other"]


def test_versions_of_one_fact_replace_each_other_unless_restored_beside(vault):
    old = vault.remember("Staging runs Postgres 15", "x").memory
    new = vault.remember("Staging runs Postgres 16", "y", supersedes=[old.id]).memory
    vault.restore(old.id)
    vault.restore(new.id)
    assert live_titles(vault) == [new.title]
    vault.restore(old.id, beside=True)
    assert live_titles(vault) == [old.title, new.title]
    vault.forget(vault.list()[0].id)
    assert live_titles(vault) == [new.title]
    assert not vault.check()


def test_a_change_of_project_keeps_the_text(machine, vault):
    old = vault.remember("Release day", "Tuesday", tags=["ship"], scope="global").memory
    moved = vault.remember("Release day", scope="local/shop", supersedes=[old.id]).memory
    assert (moved.body, moved.tags, moved.scope) == ("Tuesday", ("ship",), "local/shop")
    again = machine.json("edit", "release-day", "--scope", "local/blog")
    assert (again["body"], again["supersedes"]) == ("Tuesday", [moved.id])
    assert [memory.scope for memory in vault.list()] == ["local/blog"]


def test_a_prefix_means_the_latest_version_but_never_one_of_two_facts(vault):
    for body in ("Tuesday", "Friday"):
        vault.remember("Release day", body)
    assert vault.show("release-day").body == "Friday"
    vault.invalidate(vault.remember("Release notes", "x").memory.id, "No more.")
    with pytest.raises(VaultError, match="3 ids"):
        vault.show("release")


@pytest.mark.parametrize("is_retired_first", [False, True])
def test_a_mistyped_year_does_not_pass_to_the_successor(machine, vault, is_retired_first):
    vault.remember("Fact", "zero")
    memory = vault.remember("Fact", "one").memory
    machine.rewrite(memory, f"valid_from: {memory.valid_from.year}", "valid_from: 2206")
    vault.sync()
    assert "starts on 2206" in vault.status().warnings[0]
    if is_retired_first:
        assert vault.invalidate("fact", "No more.").valid_until <= datetime.now(UTC)
    assert vault.remember("Fact", "two").memory.valid_from <= datetime.now(UTC)
    assert not vault.check()


def test_an_agent_replaces_one_passage_and_never_guesses_which(machine, vault):
    body = "The port is 80.\nThe host is\nweb. The port of the db is 5432."
    memory = vault.remember("Hosts", body, description="The port is 80.").memory
    agent = Vault(machine.root, audience=Audience.AGENT)
    edited = agent.replace_passage("hosts", "is 80", r"is \1 8080")
    assert (edited.id, edited.description) == (memory.id, r"The port is \1 8080.")
    assert "host is app. The" in agent.replace_passage("hosts", "is web", "is app").body
    for old, refusal in (("The port", "2 times"), ("absent", "does not have"), (" ", "empty")):
        with pytest.raises(VaultError, match=refusal):
            agent.replace_passage("hosts", old, "x")
    vault.edit("hosts", privacy="sensitive")
    with pytest.raises(VaultError, match="no such id"):
        agent.replace_passage("hosts", "5432", "x")
