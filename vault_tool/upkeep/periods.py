"""The weeks, months and quarters into which dreams group old memories."""

import calendar
from datetime import date
from typing import NamedTuple

# The age in days from which a memory is grouped by week, by month and by quarter.
WEEK = 7
MONTH = 30
QUARTER = 90


class Period(NamedTuple):
    age: int
    """WEEK, MONTH or QUARTER."""
    first: date
    last: date


def period_due(day: date, today: date) -> Period | None:
    """Return the period that something from ``day`` belongs to by now. None while it is recent."""
    days_old = (today - day).days
    if days_old >= QUARTER:
        first_month = day.month - (day.month - 1) % 3
        first = date(day.year, first_month, 1)
        return Period(QUARTER, first, _end_of_month(day.year, first_month + 2))
    if days_old >= MONTH:
        return Period(MONTH, day.replace(day=1), _end_of_month(day.year, day.month))
    if days_old >= WEEK:
        return _week_of(day)
    return None


def _week_of(day: date) -> Period:
    """Return the week of its month that a day is in.

    A month has four weeks. The last runs to the month's end, so that no week crosses into another
    month.
    """
    for first in (1, 8, 15):
        if day.day < first + 7:
            return Period(WEEK, day.replace(day=first), day.replace(day=first + 6))
    return Period(WEEK, day.replace(day=22), _end_of_month(day.year, day.month))


def _end_of_month(year: int, month: int) -> date:
    _, days = calendar.monthrange(year, month)
    return date(year, month, days)
