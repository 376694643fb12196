"""Locks. Ours are held by the operating system, so the death of a process frees them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from vault_tool.errors import VaultError

WAIT = 300.0
_GIT_WAIT = 5.0
_ORPHAN_AFTER = 1.0


@contextmanager
def locked(state: Path, name: str, wait: float = WAIT) -> Iterator[None]:
    state.mkdir(exist_ok=True)
    lock = FileLock(state / f"{name}.lock")
    try:
        lock.acquire(timeout=wait, poll_interval=0.02)
    except Timeout:
        message = f"another vault-tool process still holds the {name} lock"
        raise VaultError("busy", message, "wait for it to end, then run this again") from None
    try:
        yield
    finally:
        lock.release()


def take_index_lock(git_dir: Path) -> None:
    """Shut git out of its staging area.

    The lock is a folder, where git's own is a file: so after a crash, we can tell that a lock is
    ours, and never remove that of a git command that is still running.
    """
    lock = git_dir / "index.lock"
    deadline = time.monotonic() + _GIT_WAIT
    while not lock.is_dir():
        try:
            lock.mkdir()
        except FileExistsError:
            if time.monotonic() > deadline:
                fix = f"finish the git command that runs in the vault; if none does, delete {lock}"
                raise VaultError("busy", "git has locked the vault's staging area", fix) from None
            time.sleep(0.05)


def clear_orphans(*ref_locks: Path) -> None:
    """Git holds a ref's lock for an instant; one that stays belongs to a killed process."""
    deadline = time.monotonic() + _ORPHAN_AFTER
    for lock in ref_locks:
        while lock.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        lock.unlink(missing_ok=True)
