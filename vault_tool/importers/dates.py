"""Finds the best date that a note gives for itself."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path

from vault_tool.importers.checkouts import CommitDates
from vault_tool.importers.foreign_note import ForeignNote
from vault_tool.memory.times import from_timestamp, parse_time

DAY = r"\d{4}-\d{2}-\d{2}"
_DATE_KEYS = (
    *("updated", "updated_at", "last_updated", "last_modified", "date_modified", "lastmod"),
    *("created", "created_at", "date_created", "date"),
)
"""The best come first. They stay among the note's properties."""


class Dates:
    """Dates the notes in the files under one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._commits = CommitDates()

    def __reduce__(self) -> tuple[Callable[[Path], "Dates"], tuple[Path]]:
        """A worker gets this with every batch, but should ask git only once for each folder."""
        return _dates_in_a_worker, (self._folder,)

    def of(self, note: ForeignNote, file: Path, now: datetime) -> datetime:
        """Take the date from the frontmatter, the file's name, git, or else the file's own time."""
        for text in (*note.texts_under(*_DATE_KEYS), file.stem):
            stated = _time_in(text)
            if stated and stated <= now:
                return stated
        return min(now, self._commits.of(file, self._folder) or saved_at(file, now))


@cache
def _dates_in_a_worker(folder: Path) -> Dates:
    return Dates(folder)


def saved_at(file: Path, now: datetime) -> datetime:
    """Return when a file was saved. A time that is unknown or in the future counts as now."""
    try:
        return min(now, from_timestamp(file.stat().st_mtime))
    except (OSError, ValueError, OverflowError):
        return now


def day_in(text: str) -> datetime | None:
    """Return the date that ``text`` starts with, if any."""
    match = re.match(DAY, text)
    if match:
        with suppress(ValueError):
            return parse_time(match[0])
    return None


def _time_in(text: str) -> datetime | None:
    text = text.strip("[] ")  # Obsidian's users often write a day as a link
    if re.match(rf"{DAY}[T ]\d\d:", text):
        with suppress(ValueError):
            return parse_time(text)
    return day_in(text)
