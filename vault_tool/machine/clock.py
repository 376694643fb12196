"""This machine's clock. Entry points hand it to the code below them."""

from datetime import UTC, datetime


def system_clock() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
