import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.machines import REAL_ENVIRONMENT, TOOL, titles
from vault_tool import Vault

GITS_FILES = ("index", "HEAD", "refs/heads/main", "refs/remotes/origin/main")


def empty(file):
    file.write_bytes(b"")


def garble(file):
    data = file.read_bytes()
    kept = min(4096, len(data) // 2)
    file.write_bytes(data[:kept] + b"\xfe" * (len(data) - kept))


def failures(checks):
    return [(check.name, check.detail) for check in checks if not check.ok]


@pytest.mark.parametrize("damage", [empty, garble, os.remove])
def test_fix_repairs_every_local_file_and_keeps_a_hand_edit(pair, damage):
    machine, _ = pair
    machine.note("ship.md", "We ship on Tuesdays.")
    machine.vault.import_claude()
    machine.vault.edit("ship", privacy="sensitive")
    machine.vault.sync()
    machine.rewrite(machine.vault.show("fact"), "two", "typed by hand")
    git_dir = machine.root / ".git"
    files = [git_dir / name for name in GITS_FILES]
    files += [*git_dir.glob("refs/vault-tool/seen/*"), *machine.state.rglob("*")]
    for file in filter(os.path.isfile, files):
        damage(file)
    for lock in ("index.lock", "config.lock", "refs/heads/main.lock"):
        machine.write(f".git/{lock}", "")

    assert "local state" in dict(failures(Vault().doctor()))
    checks = Vault().doctor(fix=True)
    assert set(dict(failures(checks))) <= {"claude"}, failures(checks)
    vault = Vault()
    vault.remember("After", "x")
    assert vault.import_claude().unchanged == 1
    assert vault.sync().pushed == 2
    assert titles(vault.search("typed")) == ["Fact"]
    assert vault.show("ship").privacy == "sensitive"


def test_a_command_that_meets_a_damaged_file_names_the_fix(machine, vault):
    empty(machine.root / ".git/index")
    assert "doctor --fix" in machine.run("remember", "--title", "Fact", code=1).stderr
    machine.run("doctor", "--fix", code=None)
    machine.run("remember", "--title", "Fact")


def test_a_read_only_vault_is_searched_in_the_index_that_it_has(machine, vault):
    command = TOOL
    if os.name == "nt" or os.geteuid() == 0:
        setpriv = shutil.which("setpriv", path=REAL_ENVIRONMENT["PATH"])
        if not setpriv:
            pytest.skip("permissions would not bind this user")
        command = [setpriv, "--bounding-set=-dac_override", "--inh-caps=-dac_override", *TOOL]
    for number in range(20):
        machine.note(f"{number}.md", f"Kiln {number} fires at cone six.")
    vault.import_claude()
    paths = [machine.root, *machine.root.rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        for arguments in (["search", "cone", "--limit", "20"], ["list"], ["status"]):
            machine.spawn([*command, *arguments], CLAUDECODE="1")
        assert "Kiln" in machine.spawn([*command, "search", "cone"]).stdout
        refusal = machine.spawn([*command, "remember", "--title", "New"], code=1).stderr
        assert "permissions" in refusal
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | 0o200)


def test_fix_brings_an_old_copy_of_gits_index_up_to_date_and_keeps_what_is_only_staged(machine):
    fact, draft = (machine.vault.remember(title, "one").memory for title in ("Fact", "Draft"))
    machine.rewrite(draft, "\none", "\nonly staged")
    machine.git("add", "-A")
    machine.rewrite(draft, "only staged", "one")
    old = (machine.root / ".git/index").read_bytes()
    machine.vault.remember("Later", "x")
    machine.vault.forget(fact.id)
    (machine.root / ".git/index").write_bytes(old)
    assert "local state" in dict(failures(Vault().doctor()))
    Vault().doctor(fix=True)
    assert machine.git("status", "--porcelain").stdout == f"MM {draft.path}\n"


def test_fix_repairs_a_file_in_place_of_a_folder_and_tables_of_another_shape(machine, vault):
    machine.note("ship.md", "We ship on Tuesdays.")
    vault.import_claude()
    [index] = machine.state.glob("index-*")
    shutil.rmtree(index)
    index.touch()
    for file in machine.state.glob("*.sqlite"):
        with closing(sqlite3.connect(file)) as database:
            for (table,) in database.execute("SELECT tbl_name FROM sqlite_master").fetchall():
                database.executescript(f"DROP TABLE {table}; CREATE TABLE {table} (other)")
    assert set(dict(failures(Vault().doctor(fix=True)))) <= {"claude"}
    assert Vault().import_claude().unchanged == 1
    assert len(Vault().search("Tuesdays").hits) == 1
