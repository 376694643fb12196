"""Whether a memory helped. Grades nudge its rank, within a bound."""

from collections import defaultdict

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.memory.contents import Contents
from vault_tool.memory.layout import record_file
from vault_tool.memory.times import format_time
from vault_tool.store.transaction import Transaction

GRADES = {"worked": 1, "did-not-work": -1}
_OWNER, _EACH_AGENT, _ALL_AGENTS = 0.07, 0.01, 0.03


def grade(change: Transaction, memory_id: str, verdict: str, by: str) -> None:
    if verdict not in GRADES:
        raise VaultError("usage", f"{verdict!r} is not a grade", f"use {' or '.join(GRADES)}")
    earlier = [r["sequence"] for r in change.contents.records["grade"] if r["id"] == memory_id]
    record = {"id": memory_id, "grade": verdict, "by": by, "sequence": max(earlier, default=0) + 1}
    change.changes |= record_file("grades", record | {"time": format_time(system_clock())})
    change.message = f"Grade {memory_id}"


def nudges(contents: Contents) -> dict[str, float]:
    """A factor from 0.9 to 1.1. The owner's latest grade outweighs all of the agents' together."""
    owner: dict[str, float] = {}
    agents: dict[str, float] = defaultdict(float)
    for record in sorted(
        contents.records["grade"], key=lambda r: (r["sequence"], r["time"], r["grade"])
    ):
        if record["by"] == "owner":
            owner[record["id"]] = _OWNER * GRADES[record["grade"]]
        else:
            agents[record["id"]] += _EACH_AGENT * GRADES[record["grade"]]
    return {
        i: round(1 + owner.get(i, 0) + max(-_ALL_AGENTS, min(_ALL_AGENTS, agents[i])), 2)
        for i in {*owner, *agents}
    }
