"""Shares a large job out among the machine's cores, in batches.

`multiprocessing` will not do. It either forks a process that holds our locks, or runs the calling
program's main module again, and its workers outlive a parent that is killed. These workers are new
processes, which end when their input does.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from typing import Any, TypeVar

from vault_tool.machine.processes import core_count, lower_priority, windowless

T = TypeVar("T")
R = TypeVar("R")

FEWEST_ITEMS = 600
"""A smaller job is done before the workers have paid for their start."""
_MOST_WORKERS = 4  # the parent cannot keep more of them busy
_NICENESS = 4  # enough to leave the parent a whole core, since every worker waits for it
_GREETING = b"vault-tool's results follow\n"


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


class Workers:
    """The processes for a job of ``item_count`` items. A small job, or a single core, gets none."""

    def __init__(self, item_count: int) -> None:
        self._workers: list[_Worker] = []
        if item_count >= FEWEST_ITEMS and core_count() > 1:
            with suppress(OSError):  # the system has no room for another process
                for _ in range(min(core_count(), _MOST_WORKERS)):
                    self._workers.append(_Worker())

    def map(self, function: Callable[[T], R], batches: Iterable[T]) -> Iterator[R]:
        """Yield the function's result for each batch, in order.

        The function must change nothing, and it, the batches and the results must all pickle. If a
        worker fails, its batches are done in this process, where any error is raised as usual.
        """
        if not self._workers:
            yield from map(function, batches)
            return
        busy: deque[_Worker] = deque()
        for batch, worker in zip(batches, cycle(self._workers)):
            finished = []
            if worker in busy:
                finished.append(busy.popleft().result())
            worker.begin(function, batch)  # first, so that it works while the caller does
            busy.append(worker)
            yield from finished
        while busy:
            yield busy.popleft().result()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


class _Worker:
    """One process, which has one batch at a time."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **windowless(),
        )
        self._has_greeted = False

    def begin(self, function: Callable[[Any], Any], batch: object) -> None:
        self._function, self._batch = function, batch
        assert self._process.stdin
        try:
            pickle.dump((function, batch), self._process.stdin)
            self._process.stdin.flush()
        except Exception:  # it has ended, or the batch does not pickle
            self._kill()

    def result(self) -> Any:
        assert self._process.stdout
        if self._process.poll() is None:
            with suppress(Exception):  # `pickle` may raise anything
                self._skip_to_the_greeting()
                return pickle.load(self._process.stdout)
        self._kill()
        return self._function(self._batch)

    def stop(self) -> None:
        with suppress(OSError), self._process:  # this closes its pipes, and waits for it
            self._process.kill()

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _skip_to_the_greeting(self) -> None:
        """Pass over what a machine's own Python settings print when a process starts."""
        assert self._process.stdout
        if not self._has_greeted:
            self._has_greeted = any(line.endswith(_GREETING) for line in self._process.stdout)


def _work() -> None:
    """Do each batch that arrives, until the parent has gone."""
    gc.set_threshold(200_000)  # the usual 700 would cost a tenth of the time
    lower_priority(_NICENESS)
    results, sys.stdout = sys.stdout.buffer, sys.stderr  # nothing else may print there
    results.write(_GREETING)
    with suppress(EOFError):
        while True:
            function, batch = pickle.load(sys.stdin.buffer)
            results.write(pickle.dumps(function(batch), pickle.HIGHEST_PROTOCOL))
            results.flush()


if __name__ == "__main__":
    _work()
