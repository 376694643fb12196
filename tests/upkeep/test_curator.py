import json
import sys

import pytest

from tests.machines import sync_all, titles
from vault_tool import VaultError
from vault_tool.machine.background import last_outcome
from vault_tool.store.grades import grade, nudges


def test_a_digest_never_repeats_and_waits_out_a_failed_notification(machine, vault):
    vault.remember("Fact")
    vault.remember("Rule", type="feedback")
    vault.remember("Diagnosis", privacy="sensitive")
    assert [memory["title"] for memory in machine.json("digest", "--limit", "1")] == ["Rule"]
    machine.configure('notify = ["no-such-program"]')
    machine.run("digest", code=1)
    command = [sys.executable, "-c", "import sys; open('note', 'w').write(sys.stdin.read())"]
    machine.configure(f"notify = {json.dumps(command)}")
    machine.run("background")
    machine.run("digest")
    assert "Fact" in (machine.home / "note").read_text()
    assert machine.json("digest") == []


def test_grades_merge_and_the_owners_outweigh_any_number_of_an_agents(pair):
    first, second = pair
    one, _ = (first.vault.remember(f"Zebra {name}", "x").memory for name in ("ant", "bee"))
    sync_all(first, second)
    for _ in range(8):
        with second.workspace().writing() as change:
            grade(change, one.id, "worked", "agent")
    assert nudges(second.workspace().snapshot().contents) == {one.id: 1.03}
    first.run("grade", one.id, "did-not-work")
    sync_all(first, second)
    assert titles(second.vault.search("zebra")) == ["Zebra bee", "Zebra ant"]
    assert not second.vault.conflicts()


def test_a_dry_run_does_not_clear_a_failed_digest(machine, vault):
    vault.remember("Fact")
    machine.configure('notify = ["no-such-program"]')
    with pytest.raises(VaultError, match="not delivered"):
        vault.digest()
    assert vault.digest(dry_run=True)
    assert last_outcome(machine.local_state, "digest").problem
