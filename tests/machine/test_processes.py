"""How a child process is started, and how much of the machine it takes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from vault_tool.machine.processes import detached, windowless

pytestmark = pytest.mark.quick

SESSION = Path("/proc/self/autogroup")
LOWERS_ITS_PRIORITY = f"""
import os
from vault_tool.machine.processes import lower_priority
lower_priority(10)
print(os.nice(0), open("{SESSION}").read().split()[-1])
"""

with_autogroups = pytest.mark.skipif(not SESSION.exists(), reason="it needs Linux's autogroups")


def niceness_of_a_child_and_its_session(**options):
    output = subprocess.check_output([sys.executable, "-c", LOWERS_ITS_PRIORITY], **options)
    return tuple(map(int, output.split()))


@pytest.mark.parametrize("options", [detached, windowless])
def test_a_child_opens_no_window_on_windows(options):
    assert options("win32")["creationflags"] & 0x08000000


@with_autogroups
def test_a_detached_process_gives_way_to_other_sessions_too():
    expected = max(10, os.nice(0))
    assert niceness_of_a_child_and_its_session(**detached()) == (expected, expected)


@with_autogroups
def test_a_process_in_the_users_session_does_not_slow_that_session():
    before = SESSION.read_text()
    assert niceness_of_a_child_and_its_session()[0] == max(10, os.nice(0))
    assert SESSION.read_text() == before
