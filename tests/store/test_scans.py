"""A scan that starts before the vault lock is taken saves time, and loses nothing."""

import math
import sys

import pytest

from vault_tool.store import scans

pytestmark = pytest.mark.quick

TOOL_WITH_LASTING_SCANS = """
from vault_tool.__main__ import main_and_exit
from vault_tool.store import scans
scans._SECONDS_AN_EARLY_SCAN_LASTS = float("inf")
main_and_exit()
"""


@pytest.fixture(autouse=True)
def however_slow_the_machine(monkeypatch):
    monkeypatch.setattr(scans, "_SECONDS_AN_EARLY_SCAN_LASTS", math.inf)


def finish_an_early_scan(machine):
    """Start one, and wait until git has seen the folder. What it prints stays in its pipe."""
    scans.start_early_scan(machine.root)
    scans._early_scans[machine.root].process.wait()


def take(machine):
    return scans.take_early_scan(machine.workspace().tree.git)


def test_an_early_scan_that_found_no_edit_is_used_once(machine):
    (machine.root / "draft.txt").write_text("Of no known kind.")
    finish_an_early_scan(machine)
    assert take(machine) == scans.Scan(edited={}, unknown=["draft.txt"])
    assert take(machine) is None


def test_an_early_scan_that_found_an_edit_is_not_used(machine, vault):
    (machine.root / vault.remember("Fact", "one").memory.path).unlink()
    finish_an_early_scan(machine)
    assert take(machine) is None


def test_an_early_scan_is_not_used_after_another_process_has_written(machine):
    finish_an_early_scan(machine)
    machine.run("remember", "--title", "Fact", "--body", "one")
    assert take(machine) is None


def test_an_early_scan_that_failed_is_not_used(machine):
    (machine.root / ".git/index").write_text("damaged")
    finish_an_early_scan(machine)
    assert take(machine) is None


def test_a_sync_that_had_to_wait_commits_an_edit_saved_meanwhile(machine, vault, monkeypatch):
    path = vault.remember("Fact", "one").memory.path
    finish_an_early_scan(machine)
    with (machine.root / path).open("a") as file:
        file.write("two\n")
    monkeypatch.setattr(scans, "_SECONDS_AN_EARLY_SCAN_LASTS", 0)
    assert vault.sync().committed == [path]


def test_an_edit_saved_after_the_early_scan_survives_a_sync_of_its_file(pair):
    first, second = pair
    (fact,) = first.vault.list()
    second.vault.edit(fact.id, body="ONE\n\ntwo\n\nthree")
    second.run("sync")
    finish_an_early_scan(first)
    file = first.root / fact.path
    file.write_text(file.read_text().replace("three", "THREE"))
    first.vault.sync()
    assert not scans._early_scans
    assert "THREE" in file.read_text()
    first.run("check", "--fix")
    assert "ONE\n\ntwo\n\nTHREE" in file.read_text()


@pytest.mark.parametrize("command", [["sync"], ["remember", "--title", "Fact", "--body", "one"]])
def test_a_frequent_write_scans_a_clean_vault_once(machine, tmp_path, command):
    trace = tmp_path / "trace"
    tool = [sys.executable, "-c", TOOL_WITH_LASTING_SCANS]
    machine.spawn([*tool, "--vault", machine.root, *command], GIT_TRACE=str(trace))
    assert trace.read_text().count("built-in: git status") == 1


def test_a_large_write_leaves_git_a_record_of_each_folders_tree(machine, many_notes):
    assert b"TREE" in (machine.root / ".git/index").read_bytes()
    assert machine.git("write-tree").stdout == machine.tree()
