"""Deals with git's own lock files. The tool's locks are in `machine.state`."""

import time
from pathlib import Path

from vault_tool.errors import VaultError

_GIT_WAIT = 5.0
"""Seconds to wait for a git command to release the staging area."""
_ORPHAN_AFTER = 1.0
"""Seconds after which a lock on a ref is taken to be left over from a killed process."""


def staging_lock(git_dir: Path) -> Path:
    """Return the path of git's lock on its staging area."""
    return git_dir / "index.lock"


def take_staging_lock(git_dir: Path) -> None:
    """Shut git out of its staging area. Raises VaultError if git does not release it in time.

    Our lock is a folder, where git's own is a file. So after a crash we can tell that a lock is
    ours, and we never remove the lock of a git command that is still running.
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
    """Wait briefly for these locks on refs to go, and delete any that remain.

    Git holds a ref's lock for an instant, so a lock that stays belongs to a killed process.
    """
    deadline = time.monotonic() + _ORPHAN_AFTER
    for lock in ref_locks:
        while lock.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        lock.unlink(missing_ok=True)
