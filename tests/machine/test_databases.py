import sqlite3

import pytest

from vault_tool.machine.databases import Database

pytestmark = pytest.mark.quick

PAGE = 4096
DAMAGE = {
    "another kind of file": lambda data: b"not a database" * 100,
    "cut short": lambda data: data[: PAGE + 100],
    "garbled after its header": lambda data: data[:PAGE] + b"\xff" * (len(data) - PAGE),
}


def words_in(file):
    return Database(file, ["words (word)"], wait=0)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_starts_again_empty(tmp_path, damage):
    file = tmp_path / "words.sqlite"
    database = words_in(file)
    database.write({"INSERT INTO words VALUES (?)": [("x" * 100,)] * 500})
    database.close()
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert database.rows("SELECT word FROM words") == []
    database.write({"INSERT INTO words VALUES (?)": [("new",)]})
    assert database.rows("SELECT word FROM words") == [("new",)]
    database.close()


def test_a_busy_file_and_a_wrong_query_are_not_damage(tmp_path):
    file = tmp_path / "words.sqlite"
    database = words_in(file)
    database.write({"INSERT INTO words VALUES (?)": [("kept",)]})
    other = sqlite3.connect(file)
    other.execute("BEGIN EXCLUSIVE")
    with pytest.raises(sqlite3.OperationalError, match="locked"):
        database.rows("SELECT word FROM words")
    other.close()
    with pytest.raises(sqlite3.OperationalError, match="syntax error"):
        database.rows("SELECT FROM words")
    assert database.rows("SELECT word FROM words") == [("kept",)]
    database.close()


@pytest.mark.parametrize("damage", DAMAGE)
def test_commands_go_on_when_every_database_of_a_vault_is_damaged(machine, damage):
    machine.with_examples()
    files = list(machine.state.glob("*.sqlite"))
    assert len(files) >= 2
    for file in files:
        file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert machine.json("import", "claude")["unchanged"] == 7
    assert machine.json("check")["ok"]
