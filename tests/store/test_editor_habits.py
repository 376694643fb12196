"""What people do to the vault's folder in Obsidian or a file manager."""

import sys

import pytest

from tests.machines import TOOL, sync_all, titles

pytestmark = pytest.mark.quick
PICTURE = b"\x89PNG\r\n\x1a\n\0" + bytes(range(256))


def move(machine, memory, path):
    machine.write(path, machine.read(memory.path))
    (machine.root / memory.path).unlink()


def test_a_renamed_file_stays_in_recall_and_its_name_becomes_an_alias(machine, vault):
    memory = vault.remember("Release day", "Tuesday", scope="global").memory
    move(machine, memory, "memories/global/Shipping calendar.md")
    assert titles(vault.search("tuesday")) == ["Release day"]
    assert "Shipping calendar.md was put back as" in machine.run("sync").stdout
    assert vault.show(memory.id).aliases == ("Shipping calendar",)
    assert machine.is_clean()


def test_status_tells_what_the_jobs_sync_put_back_and_left_out(machine, vault):
    move(machine, vault.remember("Fact", "x").memory, "memories/Nicer.md")
    machine.write("Glaze ideas.md", "Celadon")
    machine.workspace().sync()
    put_back, left_out = vault.status().warnings
    assert put_back.startswith("memories/Nicer.md was put back")
    assert "Glaze ideas.md" in left_out
    assert vault.sync().notices == [put_back]
    assert vault.status().warnings == [left_out]


def test_a_file_moved_to_a_projects_folder_joins_that_project(machine, vault):
    vault.remember("Other", "x", scope="local/blog")
    machine.note("ship.md", "We ship on Tuesdays.")
    vault.import_claude()
    move(machine, vault.show("ship"), f"memories/local-blog/{vault.show('ship').id}.md")
    assert "in the project local/blog" in vault.sync().notices[0]
    vault.import_claude()
    assert [memory.scope for memory in vault.list()] == ["local/blog"] * 2


@pytest.mark.parametrize("is_a_successor", [False, True])
def test_a_file_moved_to_a_project_that_has_its_title_is_put_back(machine, vault, is_a_successor):
    olds = [vault.remember("Old", "x").memory.id] if is_a_successor else []
    memory = vault.remember("Port", "It is 80.", supersedes=olds).memory
    vault.remember("Port", "It is 8080.", scope="local/blog")
    before = vault.list()
    move(machine, memory, "memories/local-blog/A nicer name.md")
    assert "was put back" in vault.sync().notices[0]
    assert vault.list() == before
    assert machine.is_clean()


@pytest.mark.parametrize("folder", ["memories/unknown", "archive", "."])
def test_a_file_moved_anywhere_else_is_put_back_aloud(machine, vault, folder):
    memory = vault.remember("Fact", "x").memory
    move(machine, memory, f"{folder}/{memory.id}.md")
    assert "was put back" in vault.sync().notices[0]
    assert vault.list() == [memory]


def test_a_linked_image_syncs_and_every_other_file_is_named(pair):
    first, second = pair
    body = "![[Pasted image 1.png|300]] and ![plan](img/floor%20plan.jpg), not photo.png"
    first.vault.remember("Wiring", body, scope="global")
    linked = ["Pasted image 1.png", "memories/global/img/floor plan.jpg"]
    others = ["Glaze ideas.md", "image 1.png", "memories/global/photo.png"]
    for path in (*linked, *others, ".obsidian/app.json", "memories/.swap"):
        first.write(path, PICTURE)
    report = first.vault.sync()
    assert (report.committed, report.left_out) == (linked, others)
    assert "Neither synced nor recalled: Glaze ideas.md" in first.run("sync").stdout
    second.vault.sync()
    assert all((second.root / path).read_bytes() == PICTURE for path in linked)


@pytest.mark.parametrize(
    "lines",
    [
        "cssclasses: [wide]",
        "cssclasses:\n  - wide\npublish: true\ncreated: 2026-01-02\nstatus:",
        "score: 3\nseason: winter\nvalidated: true\ntag: kiln",
        "source: https://example.com/kilns",
    ],
)
def test_a_property_never_takes_a_memory_out_of_recall(machine, vault, lines):
    memory = vault.remember("Kiln", "Fire at cone six.").memory
    for _ in range(2):  # once the keys are under `extra`, Obsidian can add them again
        machine.rewrite(memory, "\ntype:", f"\n{lines}\ntype:", still=False)
        vault.sync()
        assert titles(vault.search("cone")) == ["Kiln"]
        machine.write(memory.path, machine.read(memory.path))
        assert vault.sync().invalid == []
        assert vault.list()[0].id == memory.id
    machine.rewrite(memory, "\ntype:", f"\n{lines}\ntype:", still=False)
    assert lines.partition(":")[0] in vault.edit("kiln", body="Cone five.").extra


def test_the_hook_brings_a_memory_before_and_after_its_new_property_is_indexed(machine, vault):
    memory = vault.remember("Fire the kiln at cone six", "Slowly.", scope="global").memory
    machine.rewrite(memory, "type:", "cssclasses:\n  - wide\ntype:", still=False)
    for _ in range(2):
        assert "Slowly." in machine.prompt("at which cone do I fire the kiln")
        vault.sync()
    machine.rewrite(memory, "type:", "privacy: sensitive\ntype:", still=False)
    assert machine.prompt("at which cone do I fire the kiln") == ""


def test_a_property_that_was_pushed_past_the_hooks_is_recalled_and_repaired(pair):
    first, second = pair
    first.rewrite(first.vault.show("fact"), "type:", "cssclasses: [wide]\ntype:")
    first.commit("--no-verify")
    first.git("push", "--no-verify")
    second.vault.sync()
    assert titles(second.vault.search("three")) == ["Fact"]
    sync_all(first, second)


def test_a_misspelt_privacy_keeps_a_memory_out_of_recall(machine, vault):
    machine.rewrite(vault.remember("Salary", "x").memory, "type:", "privcy: sensitive\ntype:")
    assert vault.list() == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_a_huge_file_is_named_and_never_read_whole(machine, vault):
    vault.remember("Fact", "x", scope="global")
    with open(machine.root / "memories/global/dump.md", "wb") as file:
        file.truncate(2**31)
    limited = ["sh", "-c", 'ulimit -v 1500000; exec "$@"', "sh", *TOOL]
    assert "dump.md" in machine.spawn([*limited, "check", "--fix"], code=1).stdout
    assert "Fact" in machine.spawn([*limited, "list"]).stdout
    assert "dump.md" in machine.spawn([*limited, "sync"]).stdout
    assert (machine.root / "memories/global/dump.md").stat().st_size == 2**31


def test_a_file_that_was_just_renamed_is_not_called_deleted(machine, vault):
    memory = vault.remember("Release day", "Tuesday").memory
    machine.write("memories/global/Shipping.md", machine.read(memory.path), still=False)
    (machine.root / memory.path).unlink()
    assert "forget" not in machine.run("sync").stdout + machine.commit(code=1).text


def test_a_pulled_tombstone_silences_only_the_notices_about_that_memory(pair):
    machine, other = pair
    kept = machine.vault.remember("Kept", "x", scope="global").memory
    sync_all(machine, other)
    forgotten = other.vault.forget("fact")
    other.vault.sync()
    for memory in (kept, machine.vault.show(forgotten.id)):
        machine.write(f"memories/nowhere/{memory.title}.md", machine.read(memory.path))
        (machine.root / memory.path).unlink()
    [notice] = machine.vault.sync().notices
    assert f"was put back as {kept.path}" in notice
