"""Has git scan a vault's folder for edits.

In a large vault that is the slowest part of a write. So a command can start its scan early, and
load its code meanwhile. This module imports little, for the same reason.
"""

import os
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
_early_scans: dict[Path, tuple[str | None, Process]] = {}
"""For a vault's folder: the commit that it was at, and the process that scans it."""


class Scan(NamedTuple):
    """How the folder and the staging area differ from the last commit."""

    edited: dict[str, str]
    """The tracked files that differ and the untracked ones of a known kind, with git's status."""
    unknown: list[str]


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
        _early_scans[root] = git.head(), git.start((*options, *_STATUS))


def take_early_scan(git: Git) -> Scan | None:
    """Return the early scan, if there is one that can stand in for a scan under the vault lock.

    It cannot if a commit has been made since. Nor can it if it found edits, which may be no more
    than the files of another process's write.
    """
    if git.folder not in _early_scans:
        return None
    head, process = _early_scans.pop(git.folder)
    if head != git.head():
        stop(process)
        return None
    with suppress(VaultError):  # the next scan reports it
        scan = finish_scan(git, process)
        if not scan.edited:
            return scan
    return None
