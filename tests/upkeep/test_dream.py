from datetime import UTC, datetime, timedelta

from tests.machines import sync_all
from vault_tool import Memory
from vault_tool.upkeep.dream import dream

START = datetime(2025, 1, 1, 12, tzinfo=UTC)


def recaps(machine, days, **fields):
    with machine.workspace().writing() as change:
        for day in days:
            body = f"Tidied module{day}. We decided on option{day}."
            values = {"title": f"Day {day}", "type": "recap", "scope": "local/app", "body": body}
            change.add(Memory(**values | fields, valid_from=START + timedelta(days=day)))


def dream_on(machine, day, **options):
    return dream(machine.workspace(lambda: START + timedelta(days=day)), **options)


def test_half_a_year_of_daily_recaps_ends_with_few_live_and_none_lost(machine, vault):
    for first in range(0, 184, 4):
        recaps(machine, range(first, first + 4))
        dream_on(machine, first + 3)
        assert len(vault.list()) <= 25
    reached = {version.memory.title for live in vault.list() for version in vault.history(live.id)}
    assert {f"Day {day}" for day in range(184)} <= reached
    assert "option3" in vault.search("option3").hits[0].memory.body
    assert dream_on(machine, 183).eligible == 0
    assert not vault.check()


def test_curated_and_sensitive_memories_are_left_alone_and_a_run_is_capped(machine, vault):
    recaps(machine, [0], type="project")
    recaps(machine, [1], privacy="sensitive")
    recaps(machine, range(2, 7))
    report = dream_on(machine, 14, limit=3)
    assert (report.read, report.eligible, report.capped) == (6, 5, 2)
    dream_on(machine, 14)
    assert sorted(memory.type for memory in vault.list()) == ["project", "recap", "reflection"]


def test_two_machines_converge(pair):
    first, second = pair
    recaps(first, range(3))
    sync_all(first, second)
    assert dream_on(first, 10).reflections == dream_on(second, 11).reflections
    recaps(first, [3])
    recaps(second, [4])
    for expected in (2, 1):
        for machine in pair:
            dream_on(machine, 14)
        sync_all(first, second)
        assert len(first.vault.list(scope="app")) == expected
    assert not first.vault.conflicts()
