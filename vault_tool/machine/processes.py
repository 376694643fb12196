"""Prepares the command, environment and options for a child process, such as this tool or git."""

import os
import sys
import time
from contextlib import suppress
from typing import Any

SUMMARISING = "VAULT_TOOL_SUMMARISING"
"""Set for a summariser, whose own conversation must get no memories and must not be captured."""
ALREADY_CHECKED = "VAULT_TOOL_PUSH_CHECKED"
"""Set by `sync`, which checks what it pushes, so that the `pre-push` hook need not do it again."""
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
)
_NEW_PROCESS_GROUP = 0x00000200  # this and the next are Windows's flags
_NO_WINDOW = 0x08000000
_TRIES_TO_SET_NICENESS = 20


def own_command(*arguments: str) -> list[str]:
    """Return the command line that runs this tool, whatever the PATH is.

    ``-P`` keeps a project's own `json.py` from being imported.
    """
    return [sys.executable, "-P", "-m", "vault_tool", *arguments]


def clean_environment() -> dict[str, str]:
    """Return the environment without the variables that tie git to one repository.

    Git sets them for a git hook, and they would point any other git command at that repository.
    """
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def detached(platform: str = sys.platform) -> dict[str, Any]:
    """Popen options for a child with a process group of its own, no terminal and no window."""
    if platform == "win32":
        return {"creationflags": _NEW_PROCESS_GROUP | _NO_WINDOW}
    return {"start_new_session": True}


def windowless(platform: str = sys.platform) -> dict[str, Any]:
    """Popen options for a child that opens no window, and stays in this process's group."""
    if platform == "win32":
        return {"creationflags": _NO_WINDOW}
    return {}


def lower_priority(niceness: int) -> None:
    """Make this process, and those that it starts, at least this nice. Not on Windows."""
    if sys.platform == "win32":
        return
    niceness = os.nice(max(0, niceness - os.nice(0)))
    has_its_own_session = os.getsid(0) == os.getpid()
    if sys.platform == "linux" and has_its_own_session:
        with suppress(OSError):  # this Linux has no autogroups, or forbids the change
            _set_niceness_of_session(niceness)


def _set_niceness_of_session(niceness: int) -> None:
    """Linux may share the cores equally among sessions, and heed `nice` only within each one.

    It lets ordinary users make one such change in a tenth of a second, on the whole machine. The
    jobs of several vaults start together, so a job may have to wait for its turn.
    """
    for _ in range(_TRIES_TO_SET_NICENESS):
        try:
            with open("/proc/self/autogroup", "w") as session:
                session.write(str(niceness))
            return
        except BlockingIOError:
            time.sleep(0.1)


def core_count() -> int:
    """Return how many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
