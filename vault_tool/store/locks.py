"""Deals with git's own lock files. The tool's locks are in `machine.state`."""

import time
from pathlib import Path

from vault_tool.errors import VaultError

_GIT_WAIT = 5.0
_ORPHAN_AFTER = 1.0


def staging_lock(git_dir: Path) -> Path:
    """Git's lock on its staging area."""
    return git_dir / "index.lock"


def take_staging_lock(git_dir: Path) -> None:
    """Shut git out of its staging area.

    Our lock is a folder, where git's own is a file. So after a crash we can tell that a lock is
    ours, and we never remove that of a git command that is still running.
    """
    lock = staging_lock(git_dir)
    deadline = time.monotonic() + _GIT_WAIT
    while not lock.is_dir():
        try:
            lock.mkdir()
        except FileExistsError:
            if time.monotonic() > deadline:
                fix = f"finish the git command that runs in the vault; if none does, delete {lock}"
                raise VaultError("busy", "git has locked the vault's staging area", fix) from None
            time.sleep(0.05)


def clear_orphaned_locks(*ref_locks: Path) -> None:
    """Git holds a ref's lock for an instant, so one that stays belongs to a killed process."""
    deadline = time.monotonic() + _ORPHAN_AFTER
    for lock in ref_locks:
        while lock.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        lock.unlink(missing_ok=True)
