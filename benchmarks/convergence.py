"""A long run of the model-based test: three clones under random use converge and lose nothing."""

from concurrent.futures import ProcessPoolExecutor
from itertools import count

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from benchmarks.harness import arguments, stopwatch, throwaway
from tests.sync.habits import ThreeClonesWithHabits
from tests.sync.model import ThreeClones

PROCESSES = 2
LONG = settings(
    max_examples=5,
    stateful_step_count=100,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)


def run_share(first_seed: int, wanted: int) -> int:
    """Run with one seed after another, and return how many operations that took."""
    seeds = count(first_seed, PROCESSES)
    with throwaway():
        while ThreeClones.operations < wanted:
            number = next(seeds)
            run_state_machine_as_test(seed(number)(lambda: ThreeClonesWithHabits()), settings=LONG)
            print(f"seed {number}: {ThreeClones.operations:,} operations so far", flush=True)
    return ThreeClones.operations


def main() -> None:
    parser = arguments(__doc__, data=False)
    parser.add_argument("--operations", type=int, default=10_000)
    share = parser.parse_args().operations / PROCESSES
    with stopwatch("The run"), ProcessPoolExecutor(PROCESSES) as pool:
        done = sum(pool.map(run_share, range(PROCESSES), [share] * PROCESSES))
    print(f"{done:,} operations: converged, nothing lost")


if __name__ == "__main__":
    main()
