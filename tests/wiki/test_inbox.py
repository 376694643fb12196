"""Each kind of thing in the inbox is settled in place, by one key or by the mouse."""

import os

import pytest
from playwright.sync_api import expect

from tests.machines import sync_all
from tests.upkeep.projects import Project
from tests.wiki.browser import last_commit, press, says

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX terminal")


def settle(page, keys):
    """Press keys with no pause, and wait until each has been answered."""
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("[aria-busy]")).to_have_count(0)


def approved(vault):
    return sorted(memory.title for memory in vault.list() if memory.approved)


def test_approvals_by_key_and_by_the_page(machine, vault, open_page):
    for number in range(34):
        machine.note(f"{number:02}.md", f"---\nname: Rule {number:02}\n---\nText {number}.")
    machine.note("05.md", "---\nname: Rule 05\n---\nHidden\u200b text.")
    vault.import_claude()
    page = open_page(machine, "/inbox/approvals")
    expect(page.locator("[data-item]")).to_have_count(30)
    says(page, "Hidden\\u200b text.")

    settle(page, "aajr")
    assert approved(vault) == ["Rule 00", "Rule 01"]
    assert last_commit(machine).startswith("Invalidate 03-")
    expect(page.locator("[data-count=all]")).to_have_text("31")
    page.keyboard.press("u")
    says(page, "Undone")
    assert vault.show("03-").live

    vault.edit("02-", body="Changed while it was on the screen.")
    settle(page, "a")
    expect(page.locator("[data-item] .refusal")).to_contain_text("changed after it was shown")
    page.locator("[data-item]", has_text="Rule 04").get_by_role("checkbox").uncheck()
    press(page, "Approve all that are ticked on this page")
    says(page, "Approved 27 notes")
    assert last_commit(machine) == "Approve memories"
    waiting = [pending.memory.title for pending in vault.review().waiting]
    assert waiting == ["Rule 02", "Rule 04", "Rule 05", "Rule 32", "Rule 33"]


def test_a_key_that_is_held_down_approves_one_note_and_a_lapse_is_accepted(
    machine, vault, open_page
):
    one, *_ = (vault.remember(title, "x", scope="global").memory for title in "ABC")
    page = open_page(machine, "/inbox/approvals")
    for _ in range(3):
        page.keyboard.down("a")
    settle(page, "")
    assert approved(vault) == ["A"]

    vault.invalidate(one.id, "No more.")
    page.reload()
    says(page, "You approved this, and it was")
    settle(page, "t")
    assert last_commit(machine) == f"Withdraw the approval of {one.id}"


def test_conflicts_of_a_note_and_of_a_file(pair, open_page):
    first, second = pair
    for machine, word in ((first, "left"), (second, "right")):
        machine.vault.edit("fact", body=word)
        machine.write("README.md", f"{word}\n")
    sync_all(first, second)
    before = first.vault.show("fact").body
    page = open_page(first, "/inbox")
    expect(page.locator("[data-item]")).to_have_count(2)
    settle(page, "ob")
    says(page, "That was the last one")
    assert {before, first.vault.show("fact").body} == {"left", "right"}
    assert sorted(first.read("README.md").split()) == ["left", "right"]
    assert last_commit(first) == "Resolve the conflict of README.md"


def test_lookalikes(machine, vault, open_page):
    for title, body in (
        ("Staging version", "The staging database is Postgres 14."),
        ("Staging database", "The staging database is Postgres 16."),
        ("Kiln", "The kiln must cool overnight before it is opened."),
        ("Cooling", "The kiln must cool overnight before it is opened."),
    ):
        vault.remember(title, body, scope="global")
    page = open_page(machine, "/inbox/lookalikes")
    expect(page.locator(".tabs [aria-current] .count")).to_have_text("2")
    settle(page, "b")
    assert last_commit(machine) == "Dismiss look-alikes"
    first_title = page.locator("[data-item]:not(.settled) h3 a").first.inner_text()
    settle(page, "1")
    [retired] = [memory for memory in vault.list(all=True) if not memory.live]
    assert (retired.title, last_commit(machine)) == (first_title, f"Retire {retired.id}")
    page.keyboard.press("Enter")
    says(page, "No look-alikes")


def test_stale_notes(machine, vault, open_page):
    project = Project(machine)
    project.commit(1, add=["src/a.ts", "src/gone.ts"])
    project.note(2, "Totals are in `src/a.ts`.")
    kept = project.note(2, "Rates are in `src/gone.ts`.")
    project.commit(3, move={"src/a.ts": "src/b.ts"}, remove=["src/gone.ts"])
    page = open_page(machine, "/inbox/stale")
    press(page, "Check now")
    says(page, "src/a.ts moved to src/b.ts")
    settle(page, "f")
    assert last_commit(machine) == "Follow files that moved"
    assert vault.show("note-1").body == "Totals are in `src/b.ts`."
    settle(page, "t")
    assert (last_commit(machine), vault.stale().notes) == (f"Confirm {kept.id}", ())


def test_invalid_files(machine, vault, open_page):
    machine.write("memories/global/a plain note.md", "Just text.", still=False)
    machine.write("memories/global/broken.md", "---\ntitle: [oops\n---\nKept text.")
    page = open_page(machine, "/inbox")
    settle(page, "f")
    assert [memory.body for memory in vault.list()] == ["Just text."]
    assert last_commit(machine) == "Adopt hand edits"
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.insert_text("---\ntitle: Mended\n---\nKept text.")
    page.keyboard.press("Control+Enter")
    says(page, "Every file is valid")
    assert (vault.show("mended").body, machine.is_clean()) == ("Kept text.", True)


def test_leaving_waits_for_the_keys_and_the_editor_leads_back(machine, vault, open_page):
    for title in "ABCDEF":
        vault.remember(title, "x", scope="global", type="feedback")
    page = open_page(machine, "/inbox/approvals")
    page.goto(f"{page.served.origin}/inbox/approvals?type=feedback")
    for key in "aaaaae":
        page.keyboard.press(key)
    page.locator("#body").fill("y")
    assert len(approved(vault)) == 5
    press(page, "Save")
    says(page, "Saved.")
    assert page.url.endswith("/inbox/approvals?type=feedback")
