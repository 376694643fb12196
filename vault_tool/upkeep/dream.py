"""Condensing old recaps and observations into one reflection for each project and period.

No model and no clock goes into a reflection, so two machines write the same bytes.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from vault_tool.capture.wording import pick_sentences, sentences
from vault_tool.machine.clock import system_clock
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import tidy_list
from vault_tool.store.transaction import Transaction
from vault_tool.workspace import Workspace

AGES = (7, 30, 90)
"""After these many days, a memory belongs to its week, its month, and its quarter."""
CAP = 500
_LONGEST = 3000


class Period(NamedTuple):
    age: int
    first: date
    last: date


@dataclass
class Dreamt:
    read: int = 0
    eligible: int = 0
    capped: int = 0
    """Eligible, but left for the next run."""
    reflections: list[str] = field(default_factory=list)


def dream(
    space: Workspace, *, cap: int = CAP, dry_run: bool = False, today: date | None = None
) -> Dreamt:
    today = today or system_clock().date()
    if dry_run:
        return _dream(Transaction(space.tree), cap, today)
    with space.writing() as change:
        change.message = "Condense old recaps and observations"
        return _dream(change, cap, today)


def _dream(change: Transaction, cap: int, today: date) -> Dreamt:
    report, contents = Dreamt(), change.contents
    groups: dict[tuple[Period, str], list[Memory]] = defaultdict(list)
    for outline in contents.memories.values():
        if LANE_OF[outline.type] != CURATED and contents.is_live(outline.id):
            report.read += 1
            memory = change.memory(outline.id)
            is_spared = memory.privacy == "sensitive" or memory.approved or memory.valid_until
            if not is_spared and (period := _due_period(memory, today)):
                groups[period, change.view.policy.project_of(memory.scope)].append(memory)
    for (period, scope), members in sorted(
        groups.items(), key=lambda item: (item[0][0].first, item[0])
    ):
        if len(members) == 1 and _own_period(members[0]) == period:
            continue
        # The period's own reflection goes first, so that even a capped run leaves only one.
        members.sort(key=lambda m: (_own_period(m) != period, m.valid_from, m.id))
        taken = members[: max(0, cap - report.eligible)]
        if len(taken) == 1 and _own_period(taken[0]) == period:
            taken = []
        report.eligible += len(members)
        report.capped += len(members) - len(taken)
        if taken and not any(map(change.fault_in, taken)):
            reflection = change.add(_reflection(period, scope, taken), [m.id for m in taken])
            report.reflections.append(reflection.id)
    return report


def _own_period(memory: Memory) -> Period | None:
    try:
        age, first, last = memory.extra["period"]
        return Period(int(age), date.fromisoformat(first), date.fromisoformat(last))
    except (KeyError, TypeError, ValueError):
        return None


def _last_day(memory: Memory) -> date:
    own = _own_period(memory)
    return own.last if own else memory.valid_from.date()


def _due_period(memory: Memory, today: date) -> Period | None:
    own, day = _own_period(memory), _last_day(memory)
    if memory.type == "reflection" and not own:
        return None  # someone wrote it by hand
    age = max((age for age in AGES if (today - day).days >= age), default=0)
    if own and own.age >= age:
        return own
    return _period(age, day) if age else None


def _period(age: int, day: date) -> Period:
    """A month has four weeks, the last one long, so that each period lies within the next."""
    month = day.month - (day.month - 1) % 3 if age == AGES[2] else day.month
    first = date(day.year, month, 1)
    last = (first + timedelta(days=93 if age == AGES[2] else 31)).replace(day=1) - timedelta(days=1)
    if age > AGES[0]:
        return Period(age, first, last)
    week = min(3, (day.day - 1) // 7)
    return Period(
        age, first.replace(day=7 * week + 1), last if week == 3 else first.replace(day=7 * week + 7)
    )


def _reflection(period: Period, scope: str, members: list[Memory]) -> Memory:
    lines = [
        [s for s in (line.removeprefix("- ") for line in m.body.split("\n")) if s]
        if m.type == "reflection"
        else [f"{m.valid_from:%Y-%m-%d}: {s[:400]}" for s in sentences(m.body) or [m.title]]
        for m in members
    ]
    kept = sorted(line for chosen in pick_sentences(lines, _LONGEST) for line in chosen)
    due = [_last_day(m) + timedelta(days=period.age) for m in members if _own_period(m) != period]
    start = max(due, default=period.first)
    return Memory(
        title=f"{scope.rpartition('/')[2]}, {period.first} to {period.last}",
        type="reflection",
        scope=scope,
        tags=tuple(sorted(tidy_list(tag for member in members for tag in member.tags)))[:20],
        valid_from=datetime(start.year, start.month, start.day, tzinfo=UTC),
        origin="capture",
        extra={"period": [str(part) for part in period]},
        body="\n".join(f"- {line}" for line in kept),
    )
