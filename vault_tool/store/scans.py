"""Has git scan a vault's folder for edits.

In a large vault that is the slowest part of a write. So a command can start its scan early, and
load its code meanwhile. This module imports little, for the same reason.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.processes import core_count
from vault_tool.memory.layout import kind_of
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.store.git import Git, Process, stop

_STATUS = ("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty")
_UNTRACKED = "??"
_SECONDS_AN_EARLY_SCAN_LASTS = 1.0  # enough for a command to load its code


class Scan(NamedTuple):
    """How the folder and the staging area differ from the last commit."""

    edited: dict[str, str]
    """The tracked files that differ and the untracked ones of a known kind, with git's status."""
    unknown: list[str]


class _EarlyScan(NamedTuple):
    head: str | None
    started: float
    process: Process


_early_scans: dict[Path, _EarlyScan] = {}
"""By the vault's folder. One that is never taken ends by itself."""


def start_scan(git: Git) -> Process:
    return git.start(_STATUS)


def finish_scan(git: Git, process: Process) -> Scan:
    scan = Scan({}, [])
    for entry in git.output_of(process).split("\0")[:-1]:
        status, path = entry[:2], entry[3:]
        if status == _UNTRACKED and not kind_of(path):
            scan.unknown.append(path)
        else:
            scan.edited[path] = status
    return scan


def start_early_scan(root: Path) -> None:
    """Start a scan that `take_early_scan` may later use. It needs no lock, and never fails."""
    if not os.path.isdir(root / ".git") or not os.path.isfile(root / POLICY_FILE):
        return
    options: tuple[str, ...] = ()
    if core_count() <= 2:  # git's threads would take turns with this process on its core
        options = ("-c", "core.preloadIndex=false")
    with suppress(VaultError, OSError):  # the command meets the same fault, and reports it
        git = Git(root)
        head, started = git.head(), time.monotonic()
        _early_scans[root] = _EarlyScan(head, started, git.start((*options, *_STATUS)))


def take_early_scan(git: Git) -> Scan | None:
    """Return the early scan, if there is one that can stand in for a scan under the vault lock.

    It cannot if a commit has been made since, or the command has had to wait for a lock or for its
    input. Nor can it if it found edits, which may be only the files of another process's write.
    """
    if git.folder not in _early_scans:
        return None
    early = _early_scans.pop(git.folder)
    is_too_old = time.monotonic() - early.started > _SECONDS_AN_EARLY_SCAN_LASTS
    if is_too_old or early.head != git.head():
        stop(early.process)
        return None
    with suppress(VaultError):  # the next scan reports it
        scan = finish_scan(git, early.process)
        if not scan.edited:
            return scan
    return None
