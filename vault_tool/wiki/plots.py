"""Works out the figures of the plots over time. The template `plots.html` draws them."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import median
from typing import NamedTuple

from vault_tool.memory.times import parse_time
from vault_tool.vault.for_wiki import activity
from vault_tool.vault.for_wiki.activity import PROMPT_EVENT, PROMPT_OUTCOMES
from vault_tool.vault.for_wiki.notes import Notes

_DAYS = 30
_WEEKS = 26


class Plot(NamedTuple):
    title: str
    labels: list[str]
    """One for each bar."""
    series: dict[str, list[int]]
    """The parts of the bars, from the bottom up."""

    @property
    def highest(self) -> int:
        return max(map(sum, zip(*self.series.values(), strict=True)))


def plots_of(notes: Notes) -> list[Plot]:
    """Return the plots that have anything to show."""
    today = activity.now(notes.vault).astimezone().date()
    days = [today - timedelta(days=back) for back in reversed(range(_DAYS))]
    counts: Counter[tuple[str, date]] = Counter()
    milliseconds = defaultdict(list)
    for run in activity.recent_runs(notes.vault, _DAYS):
        day = parse_time(run.time).astimezone().date()
        counts["briefed", day] += len(run.briefed)
        counts["held" if run.outcome == "held" else "recalled", day] += len(run.ids)
        if run.event in (PROMPT_EVENT, ""):
            counts[run.outcome, day] += 1
            milliseconds[day].append(run.ms)

    def by_day(*names: str) -> dict[str, list[int]]:
        return {name: [counts[name, day] for day in days] for name in names}

    labels = list(map(_label, days))
    medians = [round(median(milliseconds[day] or [0])) for day in days]
    plots = [
        Plot("Prompts by day", labels, by_day(*PROMPT_OUTCOMES)),
        Plot("Notes given by day", labels, by_day("recalled", "briefed", "held")),
        Plot("Time to answer a prompt", labels, {"median ms": medians}),
        _written_by_week(notes, today),
    ]
    return [plot for plot in plots if plot.highest]


def _written_by_week(notes: Notes, today: date) -> Plot:
    this_monday = today - timedelta(days=today.weekday())
    mondays = [this_monday - timedelta(weeks=back) for back in reversed(range(_WEEKS))]
    series = {"live": [0] * _WEEKS, "retired": [0] * _WEEKS}
    for note in notes.listed:
        week = (date.fromisoformat(note.outline.valid_from[:10]) - mondays[0]).days // 7
        if 0 <= week < _WEEKS:
            series["live" if note.is_live else "retired"][week] += 1
    return Plot("Notes written by week", list(map(_label, mondays)), series)


def _label(day: date) -> str:
    return f"{day.day} {day:%b}"
