import json

import pytest

from tests.machines import PROJECT, Machine, sync_all

SKILLMEM = PROJECT / ".venv-peer/bin/skillmem"


@pytest.mark.skipif(not SKILLMEM.exists(), reason="skillmem is not installed; .ci/run installs it")
def test_a_database_that_the_real_skillmem_made(machine, vault):
    home = machine.home / "skillmem"
    long = "\n".join(f"Line {number} of a long text." for number in range(2000))

    def skillmem(*arguments):
        machine.spawn([SKILLMEM, *arguments], SKILLMEM_HOME=str(home))

    skillmem(
        "write", "--slug", "tabs", "--title", "Use tabs", "--kind", "feedback", "--body", "Yes: #1"
    )
    skillmem("write", "--slug", "manual", "--title", "Manual", "--project", "App", "--body", long)
    before = {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}
    assert machine.json("import", "skillmem", SKILLMEM_HOME=str(home))["added"] == 2
    assert before == {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}
    assert (vault.show("tabs").type, vault.show("tabs").body) == ("feedback", "Yes: #1")
    assert (vault.show("manual").scope, vault.show("manual").body) == ("local/app", long)
    assert machine.json("import", "skillmem", home / "memory.db")["unchanged"] == 2


def test_a_file_that_is_not_skillmems_is_refused(machine):
    assert (
        machine.json("import", "skillmem", machine.root / "README.md", code=1)["error"]["code"]
        == "unreadable"
    )


def test_an_mcp_knowledge_graph_and_a_damaged_line(machine, vault):
    records = [
        {"type": "entity", "name": "Shop", "entityType": "project", "observations": ["Uses Node"]},
        {"name": "Warehouse", "observations": []},
        {"type": "relation", "from": "Shop", "to": "Warehouse", "relationType": "depends_on"},
    ]
    file = machine.home / "memory.jsonl"
    file.write_text("\n".join(map(json.dumps, records)))
    assert machine.json("import", "mcp-memory", file)["added"] == 2
    link = f"[[{vault.show('warehouse').id}|Warehouse]]"
    assert vault.show("shop").body == f"- Uses Node\n- depends_on {link}"
    file.write_text(file.read_text().replace('"Warehouse", "obs', '"Warehouse" "obs'))
    report = machine.json("import", "mcp-memory", file)
    assert (report["retired"], report["skipped"][0]["path"]) == (0, f"{file}:2")


def test_an_export_imports_back_whole(pair, tmp_path):
    first, second = pair
    first.vault.edit("fact", body="left")
    second.vault.edit("fact", body="right")
    sync_all(first, second)
    vault = first.with_examples().vault
    vault.forget(vault.remember("Port", "80\x1b[2J").memory.id)
    vault.remember("Port", "90 ✓", privacy="sensitive")
    first.run("trust", "npm")
    first.run("grade", "npm", "worked")
    first.run("project", "merge", "local/shop", "example.com/acme/shop")
    (file := tmp_path / "vault.jsonl").write_text(first.run("export").stdout)
    third = Machine(tmp_path / "third").init()
    assert third.json("import", "jsonl", file, "--dry-run")["added"] == 9
    assert not third.vault.list()
    third.run("import", "jsonl", file)
    assert third.tree() == first.tree()
    file.write_text(file.read_text() + '{"file": "memories/../../x.md", "text": ""}\n[]')
    report = third.json("import", "jsonl", file)
    assert (report["unchanged"], len(report["skipped"]), third.tree()) == (9, 2, first.tree())


def test_the_pointer_index_fits_what_a_client_loads(machine, vault):
    for number in range(260):
        machine.write(f"memories/global/n{number}.md", "x")
    vault.sync()
    vault.remember("Diagnosis", privacy="sensitive")
    text = machine.run("export", "--format", "index").stdout
    assert (len(text.splitlines()) <= 200, len(text.encode()) <= 25_000) == (True, True)
    assert f"- {260 - text.count('](')} more" in text
    assert "Diagnosis" not in text
