"""Workers give the results that one process would, whatever happens to them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from vault_tool.machine.workers import FEWEST_ITEMS, Workers, batched

pytestmark = pytest.mark.quick

PARENT_THAT_IS_KILLED = """
import os
from tests.machine.test_workers import with_process_id
from vault_tool.machine import workers
workers.core_count = lambda: 2
pool = workers.Workers(workers.FEWEST_ITEMS)
print(*(process for _, process in pool.map(with_process_id, [[1], [2]])), flush=True)
os.kill(os.getpid(), 9)
"""


@pytest.fixture
def workers(two_cores):
    with closing(Workers(FEWEST_ITEMS)) as workers:
        yield workers


def with_process_id(batch):
    return batch, os.getpid()


def inverse(number):
    return 1 / number


def priority(_batch):
    return os.getsid(0), os.nice(0)


def is_running(process_id):
    try:
        return "zombie" not in Path(f"/proc/{process_id}/status").read_text()
    except OSError:
        return False


def test_results_come_in_order_from_other_processes(workers):
    batches = list(batched(range(100_000), 15_000))  # each is more than a pipe holds
    results, processes = zip(*workers.map(with_process_id, batches), strict=True)
    assert list(results) == batches
    assert len(set(processes) - {os.getpid()}) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no nice")
def test_workers_give_way_to_their_parent_within_its_session(workers):
    assert set(workers.map(priority, [1, 2])) == {(os.getsid(0), max(4, os.nice(0)))}


def test_a_small_job_starts_no_process(two_cores):
    assert list(Workers(FEWEST_ITEMS - 1).map(with_process_id, [[1]])) == [([1], os.getpid())]


def test_an_error_is_raised_in_the_caller(workers):
    with pytest.raises(ZeroDivisionError):
        list(workers.map(inverse, [1, 2, 0, 4]))


def test_the_batches_of_a_killed_worker_are_still_done(workers):
    results = workers.map(with_process_id, range(20))
    _, first_worker = next(results)
    os.kill(first_worker, signal.SIGTERM)
    rest = list(results)
    assert [number for number, _ in rest] == list(range(1, 20))
    assert os.getpid() in [process for _, process in rest]


def test_the_job_is_done_where_no_process_can_start(two_cores, monkeypatch):
    monkeypatch.setattr(sys, "executable", "no-such-program")
    assert list(Workers(FEWEST_ITEMS).map(inverse, [1, 2])) == [1, 0.5]


@pytest.mark.skipif(sys.platform != "linux", reason="it looks in /proc")
def test_workers_end_when_their_parent_is_killed():
    command = [sys.executable, "-c", PARENT_THAT_IS_KILLED]
    killed = subprocess.run(command, capture_output=True, cwd=Path(__file__).parents[2])
    processes = set(map(int, killed.stdout.split()))
    assert len(processes) == 2
    deadline = time.monotonic() + 60
    while any(map(is_running, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_running, processes))


def test_what_python_prints_at_its_start_is_passed_over(two_cores, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('Loaded\\nX site', end='', flush=True)")
    monkeypatch.syspath_prepend(tmp_path)
    with closing(Workers(FEWEST_ITEMS)) as workers:
        batches, processes = zip(*workers.map(with_process_id, [1, 2, 3]), strict=True)
    assert batches == (1, 2, 3)
    assert os.getpid() not in processes


def test_a_function_that_prints_or_does_not_pickle_still_gives_its_results(workers):
    assert list(workers.map(partial(print, flush=True), ["Loaded"] * 3)) == [None] * 3
    assert list(workers.map(lambda number: -number, [1, 2, 3])) == [-1, -2, -3]
