import shutil
from datetime import UTC, datetime

import pytest

from tests.machines import titles
from vault_tool.recall.index.storage import index_folder, reading

pytestmark = pytest.mark.quick


NOTES = {
    "Snake": "The role_assignments table has no unique key.",
    "Kebab": "npm is really npq-hero here.",
    "Camel": "Call createWarehouseLease once.",
    "English": "The deployments were failing nightly.",
    "Chinese": "数据库迁移之前必须先备份。",
    "Japanese": "本番環境へのデプロイは金曜日に行わない。猫が寝る。",
    "Korean": "배포는 금요일에 하지 않는다.",
    "Russian": "Перед миграцией базы данных нужна резервная копия.",
    "German": "Die Häuser werden nicht mit den Verträgen gelöscht.",
    "Accents": "Meet at the café about C++.",
}
QUERIES = {
    "Snake": ["role_assignments", "assignment", "roleAssignments"],
    "Kebab": ["npq-hero", "npq", "hero"],
    "Camel": ["createWarehouseLease", "createwarehouselease", "warehouse"],
    "English": ["deployment fails"],
    "Chinese": ["迁移", "怎么备份数据库"],
    "Japanese": ["デプロイ", "猫"],
    "Korean": ["배포를", "금요일"],
    "Russian": ["миграция", "резервные копии"],
    "German": ["Haus", "Vertrag"],
    "Accents": ["cafe", "c++"],
}


def test_words_identifiers_and_languages_are_found(vault):
    for title, body in NOTES.items():
        vault.remember(title, body)
    for title, queries in QUERIES.items():
        for query in queries:
            assert titles(vault.search(query))[:1] == [title], query


def test_any_query_is_just_text(machine, vault):
    vault.remember("Flags", "Never pass --no-verify AND (title:x)")
    for query in ("title:x", '"AND (', "--no-verify", "x* OR [", "and"):
        assert machine.json("search", query)["results"][0]["title"] == "Flags"
    for query in ("", "*", "\udcff", "é" * 5000):
        assert not vault.search(query).hits


def test_the_title_counts_for_more_than_the_body(vault):
    vault.remember("Other", "zebra one two")
    vault.remember("Zebra", "other one two")
    assert titles(vault.search("zebra")) == ["Zebra", "Other"]


def test_the_current_project_is_favoured_and_no_other_is_hidden(machine, vault, monkeypatch):
    for scope in ("local/a", "local/b", "local/c"):
        vault.remember("Zebra", "x", scope=scope, tags=[scope[-1]])
    monkeypatch.chdir(machine.checkout("b"))
    scopes = [hit.memory.scope for hit in vault.search("zebra").hits]
    assert (scopes[0], len(scopes)) == ("local/b", 3)
    assert (
        len(vault.search("zebra", scope="c").hits) == len(vault.search("zebra", tag="C").hits) == 1
    )


def test_as_of_answers_what_was_true_then(machine, vault):
    old = vault.remember("Port", "8080").memory
    machine.rewrite(old, f"valid_from: {old.valid_from.year}", "valid_from: 2001")
    vault.remember("Port", "9090")

    def bodies(**options):
        return sorted(hit.memory.body for hit in vault.search("port", **options).hits)

    assert (bodies(), bodies(all=True)) == (["9090"], ["8080", "9090"])
    assert bodies(as_of=datetime(2005, 1, 1, tzinfo=UTC)) == ["8080"]
    assert bodies(as_of=datetime(1999, 1, 1, tzinfo=UTC)) == []


def test_recaps_cannot_drown_a_rule(vault):
    for number in range(6):
        vault.remember(f"Zebra zebra {number}", "zebra", type="recap")
    vault.remember("Rule", "mind the zebra and much else besides")
    assert [hit.lane for hit in vault.search("zebra", limit=2).hits] == ["curated", "observations"]


def test_search_follows_hand_edits_and_leaves_out_invalid_files(machine, vault):
    memory = vault.remember("Animal", "zebra").memory
    machine.rewrite(memory, "zebra", "okapi")
    assert (titles(vault.search("okapi")), titles(vault.search("zebra"))) == (["Animal"], [])
    machine.rewrite(memory, "type:", "typo:")
    assert not vault.search("okapi").hits


@pytest.mark.parametrize("pattern", ["*.toc", "*.trm", "*.pst", "*.col", "../*.sqlite", None])
def test_a_missing_or_damaged_index_rebuilds_itself(machine, vault, pattern):
    vault.remember("Animal", "zebra")
    if pattern:
        for file in index_folder(machine.local_state).glob(pattern):
            file.write_bytes(b"garbage" * 20)
    else:
        shutil.rmtree(machine.state)
    assert machine.json("search", "zebra")["results"][0]["title"] == "Animal"


def test_an_open_reader_is_not_disturbed_and_segments_stay_few(machine, vault):
    vault.remember("First", "zebra")
    with reading(machine.local_state) as reader:
        for number in range(20):
            vault.remember(f"Note {number}", "zebra")
        assert len(list(reader.postings("curated", "zebra"))) == 1
    with reading(machine.local_state) as reader:
        assert len(reader.segments) <= 4
        assert reader.totals("curated", "zebra")[0] == 21


def test_a_version_is_found_however_it_is_written(vault):
    vault.remember("Racks 2026", "In 2026 we have 4 racks and 10 hosts.")
    vault.remember("Image", "The base image stays pinned at v2026.4.10 until the audit is over.")
    vault.remember("Build", "It needs openssl-3.0.2.tar.gz and python3.11.")
    for query in ("2026.4.10", "V2026.4.10"):
        assert titles(vault.search(query)) == ["Image"]
    for query in ("3.0.2", "3.0", "3.11"):
        assert titles(vault.search(query)) == ["Build"]


def test_a_property_is_found_by_its_value_but_bookkeeping_is_not(machine, vault):
    properties = (
        "supplier: Quokka Ceramics\nparts:\n  door: [hinge]\ncssclasses: [wide]\n"
        "metadata:\n  originSessionId: walrus\nseen: 2031-02-03T04:05:06Z\ndraft: true"
    )
    machine.note("kiln.md", f"---\n{properties}\n---\nIt was mended.")
    machine.note("visit.md", "# Quokka visit\nThe Quokka people come in May.")
    vault.import_claude()
    assert titles(vault.search("Quokka")) == ["Quokka visit", "kiln"]
    assert titles(vault.search("hinge")) == ["kiln"]
    assert titles(vault.search("wide walrus 2031 true supplier")) == []
