"""How a child process is started, and how much of the machine it takes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from vault_tool.machine.processes import detached, windowless

pytestmark = pytest.mark.quick

# Only a session that a test has started is read. The runner's own may have no autogroup.
PREAMBLE = """
import contextlib, ctypes, os
from vault_tool.machine.processes import lower_priority

def report():
    session = open("/proc/self/autogroup").read()
    print(os.nice(0), session.split()[-1], flush=True)
"""
A_CHILD_LOWERS_ITS_PRIORITY = """
if os.fork() == 0:
    lower_priority(10)
    report()
else:
    os.wait()
"""
AN_ORDINARY_USER_ASKS_TWICE = """
with contextlib.suppress(OSError):  # it may be one already
    os.setuid(65534)
    PR_SET_DUMPABLE = 4  # this gives the new user the files in /proc/self
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)
lower_priority(5)
lower_priority(10)
report()
"""

with_autogroups = pytest.mark.skipif(
    not Path("/proc/self/autogroup").exists(), reason="it needs Linux's autogroups"
)


def niceness_of_process_and_session(program):
    output = subprocess.check_output([sys.executable, "-c", PREAMBLE + program], **detached())
    return tuple(map(int, output.split()))


@pytest.mark.parametrize("options", [detached, windowless])
def test_a_child_opens_no_window_on_windows(options):
    assert options("win32")["creationflags"] & 0x08000000


@with_autogroups
def test_a_detached_process_gives_way_to_other_sessions_too():
    lowered = max(10, os.nice(0))
    assert niceness_of_process_and_session("lower_priority(10); report()") == (lowered, lowered)


@with_autogroups
def test_a_process_in_the_users_session_does_not_slow_that_session():
    lowered = max(10, os.nice(0))
    assert niceness_of_process_and_session(A_CHILD_LOWERS_ITS_PRIORITY) == (lowered, 0)


@with_autogroups
def test_a_session_gives_way_even_just_after_another_change_of_priority():
    lowered = max(10, os.nice(0))
    assert niceness_of_process_and_session(AN_ORDINARY_USER_ASKS_TWICE) == (lowered, lowered)
