"""Asks git about the checkout that a source is in. Nothing in the checkout is changed."""

import os
import subprocess
from datetime import datetime
from functools import cache
from pathlib import Path

from vault_tool.machine.processes import clean_environment
from vault_tool.memory.times import from_timestamp

_MOST_SECONDS = 60
_NOTE_PATTERNS = ("*.md", "*.mdc", "*.markdown")


def ignored_under(folder: Path) -> set[Path]:
    """Return the files and folders in ``folder`` that git ignores.

    If it ignores the folder itself, the set is empty: that folder was asked for by name.
    """
    if _git(folder, "check-ignore", "--no-index", ".") != "":
        return set()
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {folder / name for name in _git(folder, "ls-files", *options).split("\0") if name}


def _checkout_around(folder: str) -> Path | None:
    for candidate in (Path(folder), *Path(folder).parents):
        if os.path.exists(candidate / ".git"):
            return candidate
    return None


class CommitDates:
    """When the text of each committed note last changed. A clone gives files the clone's date."""

    def __init__(self) -> None:
        self._checkout_around = cache(_checkout_around)
        self._real_folder = cache(os.path.realpath)
        self._unchanged: dict[Path, set[str]] = {}
        self._dates: dict[Path, dict[str, datetime]] = {}

    def of(self, file: Path, folder: Path) -> datetime | None:
        """Return None unless the file is tracked, and is as it was committed.

        Git is asked once for all the notes in ``folder``, or in the checkout that is inside it.
        """
        real_file = self._real_path(file)
        checkout = self._checkout_around(os.path.dirname(real_file))
        if not checkout:
            return None
        file, folder = Path(real_file), Path(os.path.realpath(folder))
        if not (file.is_relative_to(folder) and folder.is_relative_to(checkout)):
            folder = checkout
        name = file.relative_to(folder).as_posix()
        if folder not in self._unchanged:
            self._unchanged[folder] = _unchanged_notes(folder, checkout)
        if name not in self._unchanged[folder]:
            return None
        if folder not in self._dates:
            self._dates[folder] = _last_changes(folder)
        return self._dates[folder].get(name)

    def _real_path(self, file: Path) -> str:
        if os.path.islink(file):
            return os.path.realpath(file)
        return os.path.join(self._real_folder(os.path.dirname(file)), file.name)


def _unchanged_notes(folder: Path, checkout: Path) -> set[str]:
    names = set(_git(folder, "ls-files", "-z", "--", *_NOTE_PATTERNS).split("\0"))
    options = ("-z", "--porcelain", "--untracked-files=no", "--no-renames")
    for entry in _git(folder, "status", *options, "--", *_NOTE_PATTERNS).split("\0")[:-1]:
        changed = checkout / entry[len("XY ") :]
        names.discard(changed.relative_to(folder).as_posix())
    return names


def _last_changes(folder: Path) -> dict[str, datetime]:
    """Return the date of the last commit that changed each note. A mere rename does not count."""
    options = ("-z", "--relative", "--name-status", "-M100%", "--no-show-signature")
    log = _git(folder, "log", *options, "--format=%x01%at", "--", *_NOTE_PATTERNS)
    dates: dict[str, datetime] = {}
    names_today: dict[str, str] = {}
    for commit in log.split("\x01")[1:]:
        stamp, _, changes = commit.partition("\0")
        items = iter(changes.strip("\n\0").split("\0"))
        for status in items:  # it is followed by a name, or for a rename by the old and the new
            name = next(items, "")
            if status.startswith("R"):
                new_name = next(items, "")
                names_today[name] = names_today.get(new_name, new_name)
            elif stamp.isdigit():
                dates.setdefault(names_today.get(name, name), from_timestamp(int(stamp)))
    return dates


def _git(folder: Path, *arguments: str) -> str:
    """Return what git prints. That is nothing if it fails, as it does outside any checkout."""
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env=clean_environment() | {"GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_MOST_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout)
