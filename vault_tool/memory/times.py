"""Moments in a vault: UTC, to the second."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def in_utc(moment: datetime) -> datetime:
    """A moment without a zone is taken to be UTC, so that it means the same on every machine."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return aware.astimezone(UTC).replace(microsecond=0)


def parse_time(text: str) -> datetime:
    """Read an ISO 8601 date or time. A date means 00:00 UTC."""
    try:
        return in_utc(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is not a date like 2026-08-02 or a time like 2026-08-02T09:14:00Z"
        ) from None


def format_time(moment: datetime) -> str:
    """Times in this form sort as text."""
    return moment.isoformat().replace("+00:00", "Z")
