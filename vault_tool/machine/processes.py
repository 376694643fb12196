"""Prepares the command, environment and options for a child process, such as this tool or git."""

import os
import sys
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
        new_process_group = 0x00000200
        no_window = 0x08000000
        return {"creationflags": new_process_group | no_window}
    return {"start_new_session": True}
