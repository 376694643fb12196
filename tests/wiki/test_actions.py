"""A browser makes each change on the real server, and git has the commit for it."""

import os

import pytest
from playwright.sync_api import expect

from tests.machines import TOKEN, objects_of
from tests.wiki.browser import last_commit, open_by_key, press, says
from vault_tool import Vault

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX terminal")


def unfold(page, panel):
    page.locator("summary", has_text=panel).last.click()


def test_writing_editing_superseding_and_undoing(machine, vault, open_page):
    page = open_page(machine)
    says(page, "No notes yet")
    open_by_key(page, "n")
    page.locator("#title").fill("Release day")
    page.locator("#body").fill("We ship on **Tuesday**.")
    expect(page.locator("#preview strong")).to_have_text("Tuesday")
    page.get_by_label("Project").fill("shop")
    page.get_by_label("Tags").fill("ship, days")
    page.keyboard.press("Control+Enter")
    says(page, "Remembered.")
    [first] = vault.list()
    assert (first.scope, first.tags, first.origin) == ("local/shop", ("ship", "days"), "owner")
    assert last_commit(machine) == f"Remember {first.id}"

    open_by_key(page, "e")
    page.locator("#body").fill("We ship on Tuesday.\nNever at night.")
    press(page, "Save")
    expect(page.locator(".timeline ins")).to_contain_text("Never at night.")
    assert last_commit(machine) == f"Edit {first.id}"
    assert vault.show(first.id).body == "We ship on Tuesday.\nNever at night."

    open_by_key(page, "s")
    page.locator("#body").fill("We ship on Friday.\nNever at night.")
    press(page, "Save")
    expect(page.locator(".timeline ins mark").first).to_have_text("Friday")
    [second] = vault.list()
    assert (second.supersedes, last_commit(machine)) == ((first.id,), f"Remember {second.id}")

    press(page, "Undo")
    says(page, "Undone")
    assert last_commit(machine) == f"Undo: Remember {second.id}"
    expect(page.locator("article")).to_contain_text("Tuesday")
    assert machine.is_clean()


def test_each_change_on_a_notes_page(machine, vault, open_page):
    note = vault.remember("Smoke test", "It deploys.", scope="shop", paths=["ci/**"]).memory
    page = open_page(machine, f"/m/{note.id}")

    unfold(page, "Cues")
    page.get_by_label("Commands").fill("git")
    press(page, "Save cues")
    expect(page.locator(".panel[open] .refusal")).to_contain_text("every conversation")
    expect(page.get_by_label("Commands")).to_have_value("git")
    page.get_by_label("Commands").fill("git push")
    press(page, "Save cues")
    says(page, "The cues are saved")
    assert last_commit(machine) == f"Set the cues of {note.id}"
    authors = vault.cues(note.id).authors
    assert (authors["commands"], authors["paths"]) == ("owner", "agent")

    unfold(page, "Mute")
    page.get_by_label("Never bring it").fill("blog")
    press(page, "Mute there")
    says(page, "Muted in blog")
    assert (last_commit(machine), vault.muted_in(note.id)) == (f"Mute {note.id}", ["local/blog"])
    press(page, "Unmute")
    says(page, "again")
    assert (last_commit(machine), vault.muted_in(note.id)) == (f"Unmute {note.id}", [])

    page.get_by_role("link", name="Approve…").click()
    press(page, "Approve")
    says(page, "Approved.")
    assert last_commit(machine) == f"Approve {note.id}"
    page.get_by_role("link", name="Smoke test").click()
    press(page, "Withdraw approval")
    says(page, "withdrawn")
    assert last_commit(machine) == f"Withdraw the approval of {note.id}"

    unfold(page, "Privacy")
    page.get_by_label("Level").select_option("sensitive")
    press(page, "Set privacy")
    says(page, "It is sensitive now")
    assert (last_commit(machine), vault.show(note.id).privacy) == (f"Edit {note.id}", "sensitive")

    unfold(page, "Retire")
    page.get_by_label("Why is it").fill("There is no CI.")
    press(page, "Retire this note")
    says(page, "No longer true")
    assert last_commit(machine) == f"Invalidate {note.id}"
    press(page, "Restore")
    says(page, "live again")
    assert last_commit(machine) == f"Restore {note.id}"

    unfold(page, "Project")
    page.get_by_label("Its project").fill("global")
    press(page, "Set project")
    says(page, "Its project is Global now")
    [moved] = vault.list()
    assert (moved.scope, last_commit(machine)) == ("global", f"Edit {note.id}")

    unfold(page, "Forget")
    press(page, "Forget this note")
    says(page, "1 earlier version went with it")
    assert (vault.list(all=True), last_commit(machine)) == ([], f"Forget {moved.id}")
    assert page.goto(f"{page.served.origin}/m/{moved.id}").status == 404


def test_a_refused_save_names_the_rule_beside_its_field_and_keeps_the_text(
    machine, vault, open_page
):
    vault.remember("Taken", "x", scope="global")
    machine.configure('exclude = ["local/employer"]')
    before = last_commit(machine)
    page = open_page(machine, "/new")
    good = {"title": "Deploy key", "description": "", "body": "Ask for it.", "scope": "global"}
    for field, text, rule in (
        ("body", f"It is {TOKEN}", "secret"),
        ("description", f"It is {TOKEN}", "secret"),
        ("title", "taken", "duplicate"),
        ("title", "   ", "schema"),
        ("title", "long " * 200, "schema"),
        ("scope", "employer", "excluded"),
        ("scope", "../up", "usage"),
    ):
        typed = good | {field: text}
        for name, value in typed.items():
            page.locator(f"#{name}").fill(value)
        with page.expect_navigation():
            press(page, "Save")
        expect(page.locator(f".field.{field} .refusal .badge")).to_have_text(rule)
        assert {name: page.locator(f"#{name}").input_value() for name in typed} == typed
    assert last_commit(machine) == before


def test_an_edit_to_a_note_that_changed_meanwhile_is_merged_or_shown(machine, vault, open_page):
    note = vault.remember("Fact", "one\n\ntwo\n\nthree", scope="global").memory
    page = open_page(machine, f"/m/{note.id}/edit")
    page.locator("#body").fill("mine\n\ntwo\n\nthree")
    vault.remember("Fact", "one\n\ntwo\n\ntheirs", scope="global", tags=["new"])
    expect(page.locator("#changed")).to_be_visible()
    press(page, "Save")
    says(page, "Both changes are kept")
    assert [(each.body, each.tags) for each in vault.list()] == [
        ("mine\n\ntwo\n\ntheirs", ("new",))
    ]

    open_by_key(page, "e")
    page.locator("#body").fill("mine\n\nmy two\n\ntheirs")
    theirs = vault.edit("fact", body="mine\n\ntheir two\n\ntheirs", description="Counted.")
    press(page, "Save")
    expect(page.locator(".diff").last).to_contain_text("their two")
    expect(page.locator("#body")).to_have_value("mine\n\nmy two\n\ntheirs")
    assert vault.show(theirs.id) == theirs
    press(page, "Save")
    says(page, "Saved.")
    assert [(m.body, m.description) for m in vault.list()] == [
        ("mine\n\nmy two\n\ntheirs", "Counted.")
    ]

    open_by_key(page, "e")
    page.locator("#body").fill("all that I typed")
    vault.forget(theirs.id)
    press(page, "Save")
    says(page, "while you were editing")
    press(page, "Save")
    says(page, "Remembered.")
    assert [each.body for each in vault.list()] == ["all that I typed"]


def test_moving_and_sharing_among_vaults(personal, app, work, team, team_remote, open_page):
    note = personal.vault.remember("Review first", "Two eyes.", scope="global").memory
    Vault(cwd=app).remember("Badge colour", "Orange.")
    page = open_page(personal)
    says(page, "Badge colour")
    page.get_by_role("link", name="Review first").click()
    unfold(page, "Move")
    press(page, "Move there")
    says(page, "Moved to the vault work")
    assert last_commit(personal, work) == "Move memories here from another vault"
    assert Vault().show(note.id).vault == "work"

    unfold(page, "Share")
    press(page, "See what would leave")
    says(page, "Two eyes.")
    assert "Two eyes." not in objects_of(team_remote)
    press(page, "Share this")
    says(page, "Shared with the team vault team")
    assert last_commit(personal, team).startswith("Share ")
    assert "Two eyes." in objects_of(team_remote)

    page.locator(".notice").get_by_role("link", name="Review first").click()
    says(page, "This is the team's copy")
    open_by_key(page, "e")
    page.locator("#body").fill("Four eyes.")
    press(page, "Save")
    says(page, "Saved.")
    bodies = [Vault(name).show("review-first").body for name in ("work", "team")]
    assert bodies == ["Two eyes.", "Four eyes."]


def test_a_conversation_shows_what_it_got_and_a_note_is_muted_there(
    machine, vault, shop, open_page
):
    rule = vault.remember("Smoke test", "It deploys.", scope="shop", commands=["git push"]).memory
    assert machine.shell("git push", shop).held
    log = (machine.state / "hook.log").read_text()

    page = open_page(machine, "/activity/try")
    page.get_by_label("What you would type").fill("git push origin main")
    page.get_by_label("It is a").select_option("command")
    page.get_by_label("In the project").fill("shop")
    press(page, "Try it")
    says(page, "The command would be held once")
    assert (machine.state / "hook.log").read_text() == log

    page.get_by_role("link", name="Conversations").click()
    expect(page.locator(".rows li")).to_have_count(1)
    says(page, "held the command")
    says(page, "governs git push")
    press(page, "Not useful here")
    says(page, "Muted in shop")
    assert last_commit(machine) == f"Mute {rule.id}"
    assert not machine.shell("git push", shop, session_id="next").held

    page.go_back()
    says(page, "The hook would stay silent")
    page.get_by_role("link", name="Over time").click()
    expect(page.locator("rect.held")).to_have_count(1)
    says(page, "Most recalled")
    page.get_by_role("link", name="Writes").click()
    press(page, "Undo")
    says(page, "Undone")
    assert (last_commit(machine), vault.muted_in(rule.id)) == (f"Undo: Mute {rule.id}", [])


def test_health_syncs_repairs_and_pairs(pair, open_page):
    machine, other = pair
    with other.active():
        other.vault.trust([other.vault.show("fact")])
        other.vault.sync()
        code = Vault.pairing_code()
    (machine.root / ".git/hooks/pre-commit").unlink()
    page = open_page(machine, "/health")
    expect(page.locator(".checks li").first).to_contain_text("git hooks")
    press(page, "Make the safe repairs")
    expect(page.locator(".notice.good").first).to_be_visible()
    assert (machine.root / ".git/hooks/pre-commit").exists()
    press(page, "Sync now")
    says(page, "Synced:")
    page.get_by_label("The other machine").fill("mistyped")
    press(page, "Pair")
    says(page, "not a pairing code")
    page.get_by_label("The other machine").fill(code)
    press(page, "Pair")
    says(page, "Paired.")
    assert Vault().show("fact").approved


def test_a_new_version_has_just_what_the_form_said_or_is_refused(machine, vault, open_page):
    note = vault.remember("Day", "Tuesday.", description="When", tags=["ship"]).memory
    page = open_page(machine, f"/m/{note.id}/supersede")
    for field, text in (("body", "Friday."), ("description", ""), ("tags", "")):
        page.locator(f"#{field}").fill(text)
    page.locator("#privacy").select_option("public")
    press(page, "Save")
    expect(page.locator(".field.privacy .refusal")).to_contain_text("at least the privacy")
    assert vault.list() == [note]
    page.locator("#privacy").select_option("private")
    press(page, "Save")
    says(page, "Saved.")
    [new] = vault.list()
    assert (new.body, new.description, new.tags, new.origin) == ("Friday.", None, (), "owner")
