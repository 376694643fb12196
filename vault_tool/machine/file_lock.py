"""A lock between processes, which the operating system frees when its holder dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SECONDS_BETWEEN_TRIES = 0.02

if sys.platform == "win32":

    @contextmanager
    def file_lock(path: Path, wait: float) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(path).acquire(timeout=wait, poll_interval=_SECONDS_BETWEEN_TRIES):
            yield

else:
    import fcntl

    @contextmanager
    def file_lock(path: Path, wait: float) -> Iterator[None]:
        """Hold the lock. Raises TimeoutError after ``wait`` seconds, unless that is negative.

        It is the same lock as that of the `filelock` package, which takes longer to import than a
        write takes to commit.
        """
        deadline = time.monotonic() + wait
        while (descriptor := _try_to_lock(path)) is None:
            if wait >= 0 and time.monotonic() >= deadline:
                raise TimeoutError(f"{path} is locked")
            time.sleep(_SECONDS_BETWEEN_TRIES)
        try:
            yield
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked child may have the descriptor too
            os.close(descriptor)

    def _try_to_lock(path: Path) -> int | None:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(descriptor)
            if isinstance(error, BlockingIOError):
                return None
            raise
        if os.fstat(descriptor).st_nlink == 0:  # its last holder has deleted the file
            os.close(descriptor)
            return None
        return descriptor
