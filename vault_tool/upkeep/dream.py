"""Condenses old recaps and observations into one reflection for each project and period.

A reflection's text depends on no model and no clock, so two machines write the same bytes.
"""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import chain
from typing import Any

from vault_tool.capture.wording import pick_sentences, sentences
from vault_tool.memory.audience import Audience
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.outline import Outline
from vault_tool.memory.record import Memory, by_age
from vault_tool.memory.tidy import tidy_list
from vault_tool.store.transaction import Transaction
from vault_tool.upkeep.periods import Period, period_due
from vault_tool.workspace import Workspace

DREAM_LIMIT = 500
_LONGEST_REFLECTION = 3000
_LONGEST_LINE = 400
_MOST_TAGS = 20


@dataclass
class DreamReport:
    read: int = 0
    eligible: int = 0
    capped: int = 0
    """Eligible, but left for the next run."""
    reflections: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def dream(workspace: Workspace, *, limit: int = DREAM_LIMIT, dry_run: bool = False) -> DreamReport:
    """Condense at most ``limit`` memories, the oldest periods first."""
    report = DreamReport()
    with workspace.writing(dry_run=dry_run) as transaction:
        transaction.message = "Condense old recaps and observations"
        belongs_here = cache(workspace.is_home_of)
        uncurated = []
        for outline in transaction.contents.live():
            if LANE_OF[outline.type] != CURATED and belongs_here(outline.scope):
                uncurated.append(outline)
        report.read = len(uncurated)
        groups = _due_groups(transaction, uncurated)
        for period, scope in sorted(groups, key=lambda key: (key[0].first, key)):
            members = groups[period, scope]
            if _is_condensed(members, period):
                continue
            taken = _first_to_condense(members, period, max(0, limit - report.eligible))
            report.eligible += len(members)
            report.capped += len(members) - len(taken)
            if taken and not any(map(transaction.fault_in, taken)):
                superseded_ids = [memory.id for memory in taken]
                reflection = transaction.add(_reflection(period, scope, taken), superseded_ids)
                report.reflections.append(reflection.id)
    return report


def _due_groups(
    transaction: Transaction, outlines: list[Outline]
) -> dict[tuple[Period, str], list[Memory]]:
    """Group the memories that are old enough, by their period and their project."""
    groups = defaultdict(list)
    for outline in outlines:
        memory = transaction.memory(outline.id)
        # Agents read reflections, so what is hidden from them stays out. So does a memory with an
        # approval or an expiry date, which condensing would end.
        if not Audience.AGENT.may_see(memory) or memory.approved or memory.valid_until:
            continue
        period = _due_period(memory, transaction.now.date())
        if period:
            groups[period, transaction.view.policy.project_of(memory.scope)].append(memory)
    return groups


def _is_condensed(members: list[Memory], period: Period) -> bool:
    """Whether the only member is the period's own reflection, so that there is nothing to do."""
    return len(members) == 1 and _own_period(members[0]) == period


def _first_to_condense(members: list[Memory], period: Period, most: int) -> list[Memory]:
    """Choose at most ``most`` members to condense in this run, the oldest first.

    The period's own reflection goes before them all, so that even a capped run leaves the period
    with only one reflection.
    """
    in_order = sorted(members, key=lambda memory: (_own_period(memory) != period, by_age(memory)))
    taken = in_order[:most]
    if _is_condensed(taken, period):
        return []
    return taken


def _own_period(memory: Memory) -> Period | None:
    """Return the period that a reflection was written for, or None if the memory names none."""
    try:
        age, first, last = memory.extra["period"]
        return Period(int(age), date.fromisoformat(first), date.fromisoformat(last))
    except (KeyError, TypeError, ValueError):
        return None


def _last_day(memory: Memory) -> date:
    own = _own_period(memory)
    return own.last if own else memory.valid_from.date()


def _due_period(memory: Memory, today: date) -> Period | None:
    """Return the period to condense a memory into by now, or None to leave it alone.

    A reflection stays in its own period until a longer one is due.
    """
    own = _own_period(memory)
    if memory.type == "reflection" and not own:
        return None  # someone wrote it by hand
    due = period_due(_last_day(memory), today)
    if own and (due is None or own.age >= due.age):
        return own
    return due


def _reflection(period: Period, scope: str, members: list[Memory]) -> Memory:
    picked = pick_sentences([_lines_of(member) for member in members], _LONGEST_REFLECTION)
    lines = sorted(chain.from_iterable(picked))
    tags = tidy_list(chain.from_iterable(member.tags for member in members))
    # The reflection starts on the day that its newest member fell due, the same on every machine.
    newcomers = [member for member in members if _own_period(member) != period]
    start = period.first
    if newcomers:
        start = max(map(_last_day, newcomers)) + timedelta(days=period.age)
    project_name = scope.rpartition("/")[2]
    return Memory(
        title=f"{project_name}, {period.first} to {period.last}",
        type="reflection",
        scope=scope,
        tags=tuple(sorted(tags)[:_MOST_TAGS]),
        valid_from=datetime(start.year, start.month, start.day, tzinfo=UTC),
        origin="capture",
        extra={"period": [str(part) for part in period]},
        body="\n".join(f"- {line}" for line in lines),
    )


def _lines_of(memory: Memory) -> list[str]:
    """Return what a memory could add to a reflection. Each line starts with its date."""
    if memory.type == "reflection":
        lines = [line.removeprefix("- ") for line in memory.body.split("\n")]
        return [line for line in lines if line]
    said = sentences(memory.body) or [memory.title]
    return [f"{memory.valid_from:%Y-%m-%d}: {sentence[:_LONGEST_LINE]}" for sentence in said]
