"""A long run of the model-based test: three clones under random use converge and lose nothing."""

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from benchmarks.harness import arguments, stopwatch, throwaway
from tests.sync.model import ThreeClones


def main() -> None:
    parser = arguments(__doc__, data=False)
    parser.add_argument("--operations", type=int, default=10_000)
    wanted = parser.parse_args().operations
    long = settings(
        max_examples=10,
        stateful_step_count=100,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    with throwaway(), stopwatch("The run"):
        for number in range(wanted):
            run_state_machine_as_test(seed(number)(lambda: ThreeClones()), settings=long)
            print(f"{ThreeClones.operations:,} operations: converged, nothing lost", flush=True)
            if ThreeClones.operations >= wanted:
                break


if __name__ == "__main__":
    main()
