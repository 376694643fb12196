"""Shows the progress of a long job."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vault_tool.memory.display import Progress

_FEWEST_ITEMS_IN_A_LONG_JOB = 200


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Draw bars at a terminal. Elsewhere, print a line for each quarter of a long job."""
    if not sys.stderr.isatty():
        yield _line_for_each_quarter()
        return
    from rich.console import Console  # slow to import
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, Any] = {}

        def draw(what: str, done: int, total: int) -> None:
            if what not in tasks:
                tasks[what] = bars.add_task(what)
            bars.update(tasks[what], completed=done, total=total)

        yield draw


def _line_for_each_quarter() -> Progress:
    printed = set()

    def report(what: str, done: int, total: int) -> None:
        if total < _FEWEST_ITEMS_IN_A_LONG_JOB:
            return
        quarter = done * 4 // total
        if quarter and (what, quarter) not in printed:
            printed.add((what, quarter))
            print(f"{what}: {done:,} of {total:,}", file=sys.stderr, flush=True)

    return report
