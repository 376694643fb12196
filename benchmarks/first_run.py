"""`setup --yes` on the real notes, until it returns, beside `import claude` of the same notes."""

import shutil
from pathlib import Path

from benchmarks.harness import Cost, arguments, measure, typical
from benchmarks.quality import machine_with_model
from tests.machines import TOOL

ROUNDS = 3


def timed(data: Path, *command: str) -> Cost:
    with machine_with_model() as machine:
        shutil.copytree(data / "real-notes/projects", machine.home / ".claude/projects")
        if command[0] == "import":
            machine.init()
        return measure([*TOOL, *command], machine.env)


def main() -> None:
    data = arguments(__doc__).parse_args().data
    rounds = [
        (timed(data, "import", "claude"), timed(data, "setup", "--yes")) for _ in range(ROUNDS)
    ]
    imported, set_up = (typical(costs).seconds for costs in zip(*rounds, strict=True))
    print(f"import {imported:.1f} s, setup {set_up:.1f} s: {set_up / imported:.2f} ×")


if __name__ == "__main__":
    main()
