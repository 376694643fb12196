"""What a command finds from the baseline is what it would find by reading every file."""

import sqlite3
from contextlib import closing

import pytest

from tests.machines import titles
from vault_tool import Vault, VaultError
from vault_tool.memory.vault_rules import all_faults
from vault_tool.store.transaction import current_snapshot


@pytest.fixture
def notes(machine, vault):
    """Enough memories for the baseline to outlast a few writes."""
    for number in range(80):
        machine.note(f"{number}.md", f"---\nname: Note {number}\n---\nText {number}.")
    vault.import_claude()
    return vault.list()


def read_afresh(machine):
    snapshot = current_snapshot(machine.workspace().tree)
    return snapshot, snapshot.contents


def all_that_is_known(machine):
    snapshot, contents = read_afresh(machine)
    return (
        snapshot.files,
        list(contents.memories.items()),
        dict(contents.inherited),
        dict(contents.successors),
        list(contents.tombstones),
        all_faults(contents),
    )


def forget_the_baseline(machine):
    for file in machine.state.glob("verdicts-*"):
        file.unlink()


def test_a_write_reads_few_of_the_files(machine, notes):
    Vault().remember("One more", "x")
    snapshot, contents = read_afresh(machine)
    assert (len(snapshot.files.changed_keys()), len(contents.memories)) == (1, 81)
    assert len(contents.files.loaded) < 10


def test_every_kind_of_change_is_seen_and_indexed(machine, notes):
    one, two, three, four, five = notes[:5]
    changes = (
        lambda: Vault().remember("Own", "x", commands=["make ship"]),
        lambda: Vault().set_cues(one.id, commands=["git push"]),
        lambda: Vault().remember("Next", "y", supersedes=[one.id], privacy="sensitive"),
        lambda: Vault().invalidate(two.id, "No more."),
        lambda: machine.rewrite(three, "Text", "Edited"),
        lambda: machine.git("checkout", "--", three.path),
        lambda: machine.rewrite(four, "title:", "title: ["),
        lambda: machine.git("rm", "-q", "--cached", five.path),
        lambda: machine.git("reset", "-q", "--hard", "HEAD~1"),
        lambda: Vault().forget(five.id),
        lambda: machine.policy("hold = false"),
    )
    for change in changes:
        change()
        machine.workspace().index.refresh()
        assert machine.workspace().index.changes_behind() == 0
        from_the_baseline = all_that_is_known(machine)
        saved = {file: file.read_bytes() for file in machine.state.glob("verdicts-*")}
        forget_the_baseline(machine)
        assert from_the_baseline == all_that_is_known(machine)
        for file, data in saved.items():
            file.write_bytes(data)


def test_a_title_in_the_baseline_is_superseded_and_never_doubled(machine, vault):
    first = vault.remember("Port", "It is 80.", scope="global").memory
    for number in range(12):
        vault.remember(f"Other {number}", "x")
    assert first.id in read_afresh(machine)[0].baseline.plain.memories
    other = Vault().remember("Spare", "x", scope="global").memory
    with pytest.raises(VaultError, match="has that title"):
        Vault().edit(other.id, title="port")
    assert Vault().remember("Port", "It is 443.", scope="global").memory.supersedes == (first.id,)


def test_a_damaged_baseline_or_a_lost_commit_only_costs_time(machine, notes):
    before = all_that_is_known(machine)
    [file] = machine.state.glob("verdicts-*")
    with closing(sqlite3.connect(file)) as database, database:
        [(data,)] = database.execute("SELECT data FROM baseline")
        database.execute("UPDATE baseline SET data = ?", [data.replace(b"100644", b"120000")])
    assert all_that_is_known(machine) == before

    Vault().search("text")  # this saves a new one
    machine.git("commit", "--amend", "--no-verify", "-m", "Another commit")
    machine.git("reflog", "expire", "--expire=now", "--all")
    machine.git("gc", "-q", "--prune=now")
    assert all_that_is_known(machine) == before
    assert titles(Vault().search("Note 7"))[0] == "Note 7"


def test_a_commits_memory_is_read_as_committed_whatever_is_in_its_place(machine, vault):
    memory = vault.remember("Port", "It is 80.").memory
    file = machine.root / memory.path
    committed, snapshot = file.read_bytes(), machine.workspace().tree.committed_snapshot()
    assert snapshot.read(memory.path) == committed
    file.write_bytes(committed.replace(b"80", b"81"))
    assert snapshot.read(memory.path) == committed
    file.unlink()
    file.mkdir()
    assert snapshot.read(memory.path) == committed
