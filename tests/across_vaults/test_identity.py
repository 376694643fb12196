"""A project stays the same when it is renamed, and two projects are never taken for one."""

import pytest

from tests.across_vaults.helpers import BODY, NOTE, QUESTION, TITLE, note_for, rename_project
from vault_tool import Audience, Vault

HIDINGS = {
    "sensitive": lambda vault: vault.edit("ledger", privacy="sensitive"),
    "forgotten": lambda vault: vault.forget("ledger"),
    "retired": lambda vault: vault.invalidate("ledger", "It is no longer so."),
}


def what_agents_see():
    return Vault(audience=Audience.AGENT).list()


@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize("is_repository", [True, False])
def test_a_hidden_note_stays_hidden_when_its_folder_is_renamed(personal, hiding, is_repository):
    shop = personal.checkout("shop") if is_repository else personal.home / "shop"
    shop.mkdir(exist_ok=True)
    note_for(personal, shop)
    Vault().import_claude()
    HIDINGS[hiding](Vault())

    store = rename_project(personal, shop, "store")
    note_for(personal, store, NOTE + "One more line, about something else.\n")
    Vault().import_claude()
    assert not what_agents_see()


@pytest.mark.parametrize("hiding", HIDINGS)
def test_a_hidden_note_stays_hidden_under_another_remote(personal, second, hiding):
    note_for(personal, personal.checkout("shop", "https://git.example.com/old-owner/shop"))
    Vault().import_claude()
    HIDINGS[hiding](Vault())
    Vault().sync()

    shop = second.checkout("shop", "https://git.example.com/acme/shop")
    note_for(second, shop, NOTE + "One more line, about something else.\n")
    with second.active():
        Vault().sync()
        Vault().import_claude()
        assert not what_agents_see()
    assert "zanzibar" not in second.prompt(QUESTION, cwd=str(shop))


@pytest.mark.parametrize("hiding", HIDINGS)
def test_another_projects_note_of_the_same_name_is_not_hidden(personal, hiding):
    note_for(personal, personal.checkout("shop"))
    Vault().import_claude()
    HIDINGS[hiding](Vault())
    note_for(personal, personal.checkout("blog"), "Receipts are kept in a spreadsheet.")
    Vault().import_claude()
    assert [memory.scope for memory in what_agents_see()] == ["local/blog"]


@pytest.mark.parametrize(
    "folders", [("code/商店", "code/博客"), ("code/a-b", "code/a/b"), ("A", "a")]
)
def test_two_folders_never_share_a_scope(personal, folders):
    checkouts = [personal.checkout(folder) for folder in folders]
    for checkout in checkouts * 2:
        Vault(cwd=checkout).remember("Database", f"It is in {checkout}.")
    assert len({memory.scope for memory in Vault().list()}) == len(Vault().list(all=True)) == 2


@pytest.mark.parametrize("change", ["folder", "remote added", "remote renamed"])
def test_a_renamed_project_keeps_its_memories_and_rules(personal, change):
    url = "https://git.example.com/old/shop" if change == "remote renamed" else None
    shop = personal.checkout("shop", url)
    rule = Vault(cwd=shop).remember("Smoke test", "Run it first.", commands=["git push"]).memory
    Vault().trust([rule])
    Vault(cwd=shop).remember("Database", "Postgres 15.")

    if change == "folder":
        shop = shop.rename(shop.with_name("store"))
    else:
        verb = "set-url" if url else "add"
        personal.git("remote", verb, "origin", "https://git.example.com/new/store", cwd=shop)
    assert "<owner-rules>" in personal.shell("git push", shop).text
    Vault(cwd=shop).remember("Database", "Postgres 16.")
    assert sorted(memory.body for memory in Vault().list()) == ["Postgres 16.", "Run it first."]
    assert len(Vault().projects()) == 1


def test_another_checkout_in_a_folder_that_was_vacated_is_another_project(personal):
    first = personal.checkout("shop")
    Vault(cwd=first).remember("Database", "Postgres.")
    moved = first.rename(first.with_name("store"))
    Vault(cwd=moved).remember("Cache", "Redis.")
    Vault(cwd=personal.checkout("shop")).remember("Database", "SQLite.")
    assert len(Vault().list()) == 3


@pytest.mark.parametrize("change", ["deleted", "edited"])
def test_an_equal_note_of_another_project_does_not_change_this_ones(personal, second, change):
    note_for(personal, personal.checkout("shop"), name="testing.md")
    Vault().import_claude()
    Vault().sync()

    file = note_for(second, second.checkout("blog"), name="testing.md")
    with second.active():
        Vault().sync()
        Vault().import_claude()
        if change == "deleted":
            file.unlink()
        else:
            file.write_text("The blog has no tests.")
        Vault().import_claude()
        assert [memory.body for memory in Vault().list(scope="local/shop")] == [BODY]


def test_an_approved_rule_binds_only_its_own_project(personal, shop, blog):
    rule = Vault(cwd=shop).remember(TITLE, BODY, type="feedback").memory
    Vault().trust([rule])
    assert "<owner-rules>" in personal.prompt(QUESTION, cwd=str(shop))
    assert "<owner-rules>" not in personal.prompt(QUESTION, cwd=str(blog))
