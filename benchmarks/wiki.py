"""The served wiki beside the commands at 9,300 notes, and the static build at two sizes."""

import re
import statistics
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.harness import arguments, measure, throwaway, write_notes
from tests.machines import TOOL, Machine
from tests.wiki.serving import Served, serving

QUERIES = ("tests fail before commit", "database migration", "how do we release")
STATUS, SEARCH = "the command `status`", "the command `search`"
OTHER_PAGES = {
    "a project": "/notes?project=local/project0",
    "approvals": "/inbox/approvals",
    "tags": "/tags",
}

Times = dict[str, list[float]]


def timed_page(served: Served, path: str) -> tuple[float, str]:
    started = time.perf_counter()
    answer = served.get(path)
    if answer.status != 200:
        raise SystemExit(f"{path} gave {answer.status}:\n{answer.text}")
    return time.perf_counter() - started, answer.text


def one_round(machine: Machine, times: Times) -> None:
    """Time the commands, and then a new server from its start."""
    times[STATUS].append(measure([*TOOL, "status"], machine.env).seconds)
    for query in QUERIES:
        times[SEARCH].append(measure([*TOOL, "search", query], machine.env).seconds)
    started = time.perf_counter()
    with serving(machine) as served:
        timed_page(served, "/")
        times["from the server's start to its first page"].append(time.perf_counter() - started)
        for number, query in enumerate(QUERIES):
            seconds, results = timed_page(served, f"/search?{urlencode({'q': query})}")
            times["a later search" if number else "the first search"].append(seconds)
        notes = re.findall(r'href="(/m/[^"]+)', results)
        times["the first note"].append(timed_page(served, notes[0])[0])
        times["a later note"].append(timed_page(served, notes[1])[0])
        for name, path in OTHER_PAGES.items():
            times[name].append(timed_page(served, path)[0])


def report(times: Times) -> None:
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    for name, seconds in medians.items():
        baseline = SEARCH if "search" in name else STATUS
        print(f"{name:<45}{seconds:6.2f} s {seconds / medians[baseline]:6.2f} × {baseline}")


def with_notes(machine: Machine, data: Path, count: int) -> None:
    write_notes(machine, data, count)
    machine.init().run("import", "claude")


def build_seconds(machine: Machine) -> float:
    return measure([*TOOL, "wiki", "build", "--out", machine.home / "site"], machine.env).seconds


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--notes", type=int, default=9_300)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    times: Times = defaultdict(list)
    with throwaway() as machine:
        with_notes(machine, options.data, options.notes)
        for _ in range(options.rounds):
            one_round(machine, times)
        report(times)
        large = build_seconds(machine)
    with throwaway() as machine:
        with_notes(machine, options.data, options.notes // 10)
        small = build_seconds(machine)
    print(f"The static build took {large:.0f} s, {large / small:.1f} × that of a tenth as many")


if __name__ == "__main__":
    main()
