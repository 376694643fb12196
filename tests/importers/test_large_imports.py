"""A large import is shared out among workers, and must give what a small one would."""

import json
import math

import pytest

from tests.importers.sources import counts, write
from tests.machines import TOKEN, Machine
from vault_tool.recall.index.storage import reading

NOTES = {
    "dated.md": "The kiln fires on Fridays. See [[secret]].",
    "old.md": "The glaze is blue.",
    "new.md": "---\nsupersedes: old\n---\nThe glaze is green.",
    "secret.md": f"---\nname: Deploys\nmetadata:\n  type: feedback\n---\n{TOKEN} to `git push`.",
    "MEMORY.md": "## Wheel\n\nThe wheel turns left, and needs oil in the winter.",
    "broken.md": "---\nvalid_until: 2001-01-01\ntags: [" + "x" * 500 + "]\n---\nToo long a tag.",
    "german.md": "Der Ofen ist heiß, und die Tür bleibt zu.",
}


def share_out_everything(monkeypatch):
    """Even a small job gets workers. This process could not do it, so the workers must."""
    monkeypatch.setattr("vault_tool.machine.workers.FEWEST_ITEMS", 1)
    monkeypatch.setattr("vault_tool.importers.note_reading._NOTES_IN_A_BATCH", 2)
    monkeypatch.setattr("vault_tool.importers.note_reading.redact", None)
    monkeypatch.setattr("vault_tool.recall.index.analysis.weights_of", None)


def import_everything(machine, sources):
    """Return the reports, the files, and each term's weights by memory."""
    vault = machine.vault
    reports = [
        vault.import_claude(sources / "projects"),
        vault.import_markdown(sources / "notes"),
        vault.import_client("codex", sources / "codex"),
        vault.import_mcp_memory(sources / "graph.jsonl"),
    ]
    weights = {}
    with reading(machine.local_state) as reader:
        for term in reader.all_terms():
            for number, weight in reader.postings("curated", term.decode()).items():
                weights[term, reader.memory(number).id] = weight
    files = {file.name: file.read_text("utf-8") for file in machine.root.glob("memories/*/*")}
    return [report.to_json() for report in reports], files, weights


@pytest.fixture
def sources(machine):
    top = machine.checkout("sources")
    for folder in ("notes", "projects/-home-dev-app/memory"):
        write(top / folder, NOTES)
    entity = {"type": "entity", "name": "Shop", "observations": ["Uses Node"]}
    write(top, {"codex/AGENTS.md": "- Answer briefly.", "graph.jsonl": json.dumps(entity)})
    machine.git("add", ".", cwd=top)
    machine.git("commit", "-m", "Notes", "--date=2020-02-02T00:00:00Z", cwd=top)
    return top


def test_workers_give_the_same_vault_and_index(machine, sources, tmp_path, two_cores, monkeypatch):
    by_one_process = import_everything(machine, sources)
    share_out_everything(monkeypatch)
    by_workers = import_everything(Machine(tmp_path / "other").init(), sources)
    assert by_workers == by_one_process
    texts = "".join(by_workers[1].values())
    assert "valid_from: 2020-02-02" in texts
    assert "(redacted GitHub token)" in texts
    assert "supersedes: [old-" in texts


def test_workers_find_the_one_note_that_has_changed(vault, sources, two_cores, monkeypatch):
    added = vault.import_markdown(sources / "notes").added
    share_out_everything(monkeypatch)
    write(sources / "notes", {"dated.md": "The kiln fires on Mondays."})
    assert counts(vault.import_markdown(sources / "notes")) == (0, 1, added - 1, 0)
    assert "Mondays" in vault.search("kiln").hits[0].memory.body


@pytest.mark.parametrize("count", [40, 41, 130])
def test_each_note_of_several_segments_is_found_by_its_own_word(machine, monkeypatch, count):
    monkeypatch.setattr("vault_tool.recall.index.writing._LARGEST_SEGMENT", 40)
    for number in range(count):
        machine.note(f"note_{number}.md", f"It mentions zebra{number}x.")
    machine.vault.import_claude()
    with reading(machine.local_state) as reader:
        assert len(reader.segments) == math.ceil(count / 40)
        for number in range(count):
            [found] = reader.postings("curated", f"zebra{number}x")
            assert reader.memory(found).source == f"claude:note_{number}.md"
            assert f"zebra{number}x" in reader.weights(found)
