"""Records grades, which say whether a memory helped. They nudge its rank, within a bound."""

from collections import defaultdict
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.memory.contents import Contents
from vault_tool.memory.layout import record_file
from vault_tool.memory.times import format_time
from vault_tool.store.transaction import Transaction

GRADES = {"worked": 1, "did-not-work": -1}
_NUDGE_FROM_THE_OWNER = 0.07
_NUDGE_FROM_AN_AGENT = 0.01
_LARGEST_NUDGE_FROM_AGENTS = 0.03


def grade(transaction: Transaction, memory_id: str, result: str, by: str) -> None:
    """Add a record of the grade ``result`` for a memory. ``by`` is "owner" or "agent"."""
    if result not in GRADES:
        raise VaultError("usage", f"{result!r} is not a grade", f"use {' or '.join(GRADES)}")
    grades = transaction.contents.records["grade"]
    earlier = [record["sequence"] for record in grades if record["id"] == memory_id]
    record = {
        "id": memory_id,
        "grade": result,
        "by": by,
        "sequence": max(earlier, default=0) + 1,
        "time": format_time(transaction.now),
    }
    transaction.changes |= record_file("grades", record)
    transaction.message = f"Grade {memory_id}"


def nudges(contents: Contents) -> dict[str, float]:
    """Return a factor from 0.9 to 1.1 for each graded memory's score.

    The owner's latest grade outweighs all of the agents' together.
    """
    from_owner: dict[str, float] = defaultdict(float)
    from_agents: dict[str, float] = defaultdict(float)
    for record in sorted(contents.records["grade"], key=_recency):
        direction = GRADES[record["grade"]]
        if record["by"] == "owner":
            from_owner[record["id"]] = direction * _NUDGE_FROM_THE_OWNER
        else:
            from_agents[record["id"]] += direction * _NUDGE_FROM_AN_AGENT
    factors = {}
    for memory_id in from_owner.keys() | from_agents.keys():
        bounded = max(
            -_LARGEST_NUDGE_FROM_AGENTS, min(_LARGEST_NUDGE_FROM_AGENTS, from_agents[memory_id])
        )
        factors[memory_id] = round(1 + from_owner[memory_id] + bounded, 2)
    return factors


def _recency(record: dict[str, Any]) -> tuple[int, str, str]:
    return record["sequence"], record["time"], record["grade"]
