"""Moments in a vault, which are in UTC and to the second."""

from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], datetime]
"""Returns the present moment. It is passed as an argument, so that a caller can replace it."""


def in_utc(moment: datetime) -> datetime:
    """Convert a moment to UTC, in whole seconds.

    A moment without a zone is taken to be UTC, so that it means the same on every machine.
    """
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return moment.astimezone(UTC).replace(microsecond=0)


def from_timestamp(seconds: float) -> datetime:
    return in_utc(datetime.fromtimestamp(seconds, UTC))


def parse_time(text: str) -> datetime:
    """Read an ISO 8601 date or time. A date means 00:00 UTC."""
    try:
        return in_utc(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is not a date like 2026-08-02 or a time like 2026-08-02T09:14:00Z"
        ) from None


def format_time(moment: datetime) -> str:
    """Write a moment as `2026-08-02T09:14:00Z`. Times in this form sort as text."""
    return moment.isoformat().replace("+00:00", "Z")
