"""The memory that a command takes together with every process that it starts, on Linux."""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

SECONDS_BETWEEN_SAMPLES = 0.25


@dataclass
class Peak:
    """The largest sums that were seen, in megabytes."""

    resident: float = 0
    private: float = 0
    """Without the mapped files, which are in the system's file cache in any case."""


@contextmanager
def peak_of_descendants() -> Iterator[Peak]:
    """Watch all the processes below this one while the block runs."""
    peak = Peak()
    is_over = threading.Event()

    def watch() -> None:
        while not is_over.wait(SECONDS_BETWEEN_SAMPLES):
            kilobytes = sum(map(kilobytes_of, descendants(os.getpid())), Counter())
            peak.resident = max(peak.resident, kilobytes["VmRSS"] / 1024)
            peak.private = max(peak.private, kilobytes["RssAnon"] / 1024)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        is_over.set()
        watcher.join()


def descendants(process_id: int) -> Iterator[int]:
    with suppress(OSError):  # the process has just ended
        for children in Path(f"/proc/{process_id}/task").glob("*/children"):
            for child in map(int, children.read_text().split()):
                yield child
                yield from descendants(child)


def kilobytes_of(process_id: int) -> Counter[str]:
    """Return each size that Linux gives for a process, by its name."""
    sizes: Counter[str] = Counter()
    with suppress(OSError):  # the process has just ended
        for line in Path(f"/proc/{process_id}/status").read_text().splitlines():
            if line.endswith(" kB"):
                name, size, _unit = line.split()
                sizes[name.removesuffix(":")] = int(size)
    return sizes
