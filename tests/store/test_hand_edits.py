import shutil

import pytest

from tests.machines import TOKEN, sync_all

pytestmark = pytest.mark.quick


def test_fix_makes_a_memory_of_a_note_without_frontmatter(machine, vault):
    vault.remember("Other", "x", scope="github.com/acme/app")
    machine.write("memories/acme-app/My note.md", "# Use tabs\n\nAlways.")
    machine.run("check", "--fix")
    memory = vault.show("use-tabs")
    assert (memory.scope, memory.body) == ("github.com/acme/app", "# Use tabs\n\nAlways.")
    assert not (machine.root / "memories/acme-app/My note.md").exists()
    machine.commit()


def test_fix_closes_what_a_hand_written_note_supersedes(machine, vault):
    old = vault.remember("Old", "x").memory
    machine.write("memories/n.md", f"---\ntitle: New\nsupersedes: {old.id}\n---\ny", still=False)
    machine.run("check", "--fix")
    assert vault.show(old.id).valid_until == vault.show("new").valid_from


@pytest.mark.parametrize("by", ["fix", "sync"])
def test_a_retitle_becomes_a_supersession_and_a_deletion_a_retirement(machine, vault, by):
    renamed, deleted, moved = (vault.remember(title, "x").memory for title in ("A", "B", "C"))
    machine.rewrite(renamed, "title: A", "title: Z")
    (machine.root / deleted.path).unlink()
    machine.write("memories/Nicer name.md", machine.read(moved.path))
    (machine.root / moved.path).unlink()
    machine.run("check", "--fix") if by == "fix" else vault.sync()
    assert vault.show("z-").supersedes == (renamed.id,)
    assert "deleted by hand" in vault.show(deleted.id).reason
    assert vault.show(moved.id) == moved
    assert not vault.check()
    assert machine.is_clean() == (by == "sync")


def test_a_copied_memory_is_a_new_note(machine, vault):
    template = vault.remember("Template", "x").memory
    machine.write("memories/copy.md", machine.read(template.path).replace("Template", "Own"))
    vault.sync()
    assert [memory.title for memory in vault.list()] == ["Own", "Template"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "---\ntitle: half",
        "---\nvalid_untill: 2020-01-01\n---\nx",
        "---\ntitle: PR #5\n---\nx",
        TOKEN,
    ],
)
def test_sync_leaves_an_unfit_file_untouched_and_commits_the_rest(pair, text):
    first, second = pair
    first.write("memories/global/draft.md", text)
    first.rewrite(first.vault.show("fact"), "two", "2")
    assert first.vault.sync().invalid[0].path == "memories/global/draft.md"
    assert first.read("memories/global/draft.md") == text
    second.vault.sync()
    assert [memory.body for memory in second.vault.list()] == ["one\n\n2\n\nthree"]


def test_a_note_that_is_still_being_typed_is_not_moved(machine, vault):
    file = machine.write("memories/global/new.md", "Typing", still=False)
    assert vault.sync().waiting == ["memories/global/new.md"]
    assert file.exists()


def test_files_that_the_tool_does_not_know_are_left_alone(machine, vault):
    for path in ("Inbox.md", "memories/global/photo.png", "memories/global/.#swap.md"):
        machine.write(path, "x")
    assert (vault.sync().committed, vault.check()) == ([], [])


def test_a_half_written_edit_is_merged_later_with_what_sync_brought(pair):
    first, second = pair
    fact = first.vault.edit("fact", body="ONE\n\ntwo\n\nthree")
    first.vault.sync()
    draft = second.read(fact.path).replace("three", "THREE")
    second.write(fact.path, draft.replace("type:", "type"))
    second.vault.sync()
    assert "type project" in second.read(fact.path)
    second.write(fact.path, draft)
    assert "a sync changed this file" in second.commit(code=1).text
    sync_all(second, first)
    assert first.vault.show("fact").body == "ONE\n\ntwo\n\nTHREE"


def test_wiping_the_folder_retires_nothing(machine, vault):
    for number in range(12):
        machine.write(f"memories/global/note {number}.md", "x")
    vault.sync()
    shutil.rmtree(machine.root / "memories")
    vault.sync()
    assert len(vault.list()) == 12


def test_crlf_checkouts_and_edits_change_no_id(pair):
    first, second = pair
    second.git("config", "core.autocrlf", "true")
    fact = second.vault.show("fact")
    second.write(fact.path, second.read(fact.path).replace("two", "2").replace("\n", "\r\n"))
    sync_all(second, first)
    assert first.vault.show(fact.id).body == "one\n\n2\n\nthree"
    assert second.is_clean()


def test_a_fault_that_fix_cannot_mend_does_not_advise_it(machine, vault):
    machine.write("memories/Untitled.md", "")
    assert vault.check()[0].fix.startswith("by hand: the file is empty")
