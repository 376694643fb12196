"""A long run of the random test of two people with three vaults each: nothing leaks or is lost."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.harness import arguments, stopwatch, throwaway
from tests.across_vaults.model import World

OPERATIONS_IN_A_WORLD = 250


def main() -> None:
    parser = arguments(__doc__, data=False)
    parser.add_argument("--operations", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=100, help="that of the first world")
    options = parser.parse_args()
    done: Counter[str] = Counter()
    seed = options.seed
    with throwaway(), stopwatch("The run"):
        while done.total() < options.operations:
            with tempfile.TemporaryDirectory() as folder:
                done += World(Path(folder), seed).run(OPERATIONS_IN_A_WORLD)
            print(f"seed {seed}, {done.total():,} operations: no leak, nothing lost", flush=True)
            seed += 1
    print(", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in done.most_common()))


if __name__ == "__main__":
    main()
