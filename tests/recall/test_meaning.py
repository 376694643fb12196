import sys
from contextlib import closing

import pytest

from tests.machines import titles
from vault_tool import Memory
from vault_tool.machine.config import Config
from vault_tool.recall.semantic import note_vectors
from vault_tool.recall.semantic.embedded import older_vectors_file, vectors_file
from vault_tool.recall.semantic.model import Model
from vault_tool.recall.semantic.vector_store import VectorStore

FILLER = "Quarterly invoices go to the finance team, who reconcile them with the ledger.\n" * 60


def test_a_paraphrase_is_found_even_at_the_end_of_a_long_note(with_model, machine, vault):
    machine.with_examples()
    vault.remember("Office life", f"{FILLER}\nThe cat is asleep on the keyboard again.")
    results = vault.search("feline resting on computer")
    assert results.adapter == "recall=whoosh+minilm [available]"
    assert titles(results)[0] == "Office life"
    assert not vault.search("medieval falconry").hits


def test_the_hook_finds_meaning_without_loading_a_model(with_model, machine, vault):
    machine.with_examples()
    prompt = "when do I stop working each day"
    assert not machine.prompt(prompt)
    vault.reindex()
    assert "Daily schedule" in machine.prompt(prompt)
    (hit, *_) = machine.json("search", prompt, "--explain")["results"]
    assert ("day", False) in {(word["word"], word["exact"]) for word in hit["explain"]["words"]}
    assert hit["explain"]["hook"]["injected"]
    assert "day~daili" in machine.run("search", prompt, "--explain").stdout


def test_embedding_is_cached_by_content_and_resumes(with_model, machine, vault, monkeypatch):
    for number in range(70):
        machine.write(f"memories/global/note {number}.md", f"Fact number {number}.")
    vault.sync()
    assert "70 memories are not embedded yet" in vault.search("fact").adapter
    totals = []

    def progress(what, done, total):
        if what == "Embedding":
            totals.append(total)
            if len(totals) == 1:
                raise KeyboardInterrupt

    workspace = machine.workspace()
    with pytest.raises(KeyboardInterrupt):
        workspace.embed(progress)
    workspace.embed(progress)
    vault.invalidate("note-1-", "its text is the same, so nothing is embedded again")
    vault.edit("note-2-", body="Changed.")
    workspace.index.rebuild()
    assert "available" in workspace.embed(progress)
    assert totals == [70, 38, 38, 1]


def test_without_the_model_search_is_degraded_and_fetches_nothing(machine, vault):
    vault.remember("Zebra", "x")
    results = vault.search("zebra")
    assert "DEGRADED: the model has not been fetched; fix: vault-tool reindex" in results.adapter
    assert titles(results) == ["Zebra"]
    assert not (machine.home / ".cache").exists()
    assert "could not be fetched" in machine.json("reindex")["adapter"]


def test_without_the_extra_the_banner_says_so(vault, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "the semantic extra is not installed" in vault.search("x").adapter


def test_a_folder_can_be_the_model(with_model, machine, vault):
    machine.configure(f"model = '{Model(Config().model).folder.resolve()}'")
    vault.remember("The cat sleeps on the keyboard")
    assert vault.search("feline resting on computer").hits
    machine.configure("model = '~/nothing'")
    assert "DEGRADED" in vault.search("cat").adapter


def test_damaged_embeddings_are_built_again(with_model, machine, vault):
    vault.remember("The cat sleeps on the keyboard")
    vault.reindex()
    for file in (*machine.state.glob("vectors-*.sqlite"), machine.state / "neighbours.sqlite"):
        file.write_bytes(b"garbage" * 1000)
    assert machine.prompt("the cat sleeps on the keyboard")
    assert "available" in machine.json("reindex")["adapter"]


def test_doctor_notices_a_wrong_distance(with_model, machine, monkeypatch):
    def is_ok():
        return next(c.ok for c in machine.vault.doctor() if c.name == "meaning")

    assert is_ok()
    right = note_vectors.nearness
    monkeypatch.setattr(
        note_vectors, "nearness", lambda *given: [n._make(1 - c for c in n) for n in right(*given)]
    )
    assert not is_ok()


def test_live_curated_notes_are_embedded_first_and_are_searched_meanwhile(
    with_model, machine, vault
):
    with machine.workspace().writing() as transaction:
        for number in range(70):
            recap = Memory(
                title=f"Day {number}", type="recap", scope="global", valid_from=transaction.now
            )
            transaction.add(recap)
    for number in range(30):
        machine.note(f"{number}.md", f"Fact number {number}.")
    machine.note("car.md", "The automobile is parked in the garage.")
    vault.import_claude()

    def stop_after_one_batch(what, done, total):
        if what == "Embedding":
            assert vault.status().embedding == {"done": 32, "total": 101}
            assert "embedding: 32 of 101" in machine.run("status").stdout
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        machine.workspace().embed(stop_after_one_batch)
    results = vault.search("where is my vehicle", explain=True)
    assert "whoosh+minilm [DEGRADED: 69 memories are not embedded yet" in results.adapter
    assert (results.hits[0].memory.source, vault.status().embedding) == ("claude:car.md", None)
    assert results.hits[0].explain["cosine"] > 0.3
    assert vault.search("day 7", explain=True, type="recap").hits[0].explain["cosine"] is None


def test_the_embeddings_of_an_earlier_release_are_taken_over(with_model, machine, vault):
    for number in range(30):
        machine.note(f"{number}.md", f"The automobile number {number} is in the garage.")
    vault.import_claude()
    vault.embed()
    before = vault.search("vehicle 7", explain=True).hits[0].explain
    state, model = machine.local_state, machine.workspace().model
    new = VectorStore(vectors_file(state, model), "int8")
    with closing(VectorStore(older_vectors_file(state, model))) as older:
        older.put({key: rows / 127 for key, rows in new.read().items()})
    new.discard()
    assert "[available]" in vault.status().adapter
    assert vault.search("vehicle 7", explain=True).hits[0].explain == before
    assert not older_vectors_file(state, model).exists()


def test_setup_leaves_the_embedding_to_the_job(with_model, bare):
    for number in range(30):
        bare.note(f"{number}.md", f"Fact number {number}.")
    assert "vault-tool reindex" in bare.run("setup", "--yes").stdout  # the job is off here
    assert "30 memories are not embedded yet" in bare.json("status")["adapter"]
    bare.run("background")
    status = bare.json("status")
    assert ("[available]" in status["adapter"], status["embedding"]) == (True, None)
