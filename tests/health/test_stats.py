import pytest

from tests.machines import sync_all

pytestmark = pytest.mark.quick


def test_stats_count_what_the_hook_did_and_judge_the_targets(pair):
    first, second = pair
    zebra = first.vault.remember("Zebra crossing sensor", "It reports twice.", scope="roads").memory
    first.write("vault.toml", "format = 1\n[targets]\nmin_recalls = 2\nmax_silent = 0\nspeed = 1\n")
    sync_all(first, second)
    for prompt in ("the zebra crossing sensor", "zebra crossing sensor again", "thanks"):
        second.prompt(prompt)
    second.note("new.md", "not imported yet")
    stats = second.json("stats")
    assert [stats[key] for key in ("runs", "injected", "silent", "failed")] == [3, 2, 1, 0]
    assert (stats["from_other_project"], stats["from_other_machine"]) == (2, 2)
    assert stats["most_recalled"] == [{"id": zebra.id, "count": 2}]
    assert stats["never_recalled"] == [second.vault.show("fact").id]
    assert (stats["import_coverage"], stats["duplicates"]) == (0, 0)
    assert [target["status"] for target in stats["targets"]] == ["met", "missed", "unknown target"]
    assert "max_silent = 0: missed" in second.run("stats").stdout
    assert first.json("stats")["runs"] == 0
