from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.sync.habits import ThreeClonesWithHabits
from tests.sync.model import ThreeClones


def test_three_clones_converge_and_lose_nothing():
    quick = settings(
        max_examples=10,
        stateful_step_count=30,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(ThreeClonesWithHabits, settings=quick)
    assert ThreeClones.operations > 100
