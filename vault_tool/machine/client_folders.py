"""Where the agent clients keep their files.

Both the importers and the clients need this, so it is here and not with the clients' code.
"""

import os
from pathlib import Path


def claude_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def codex_dir() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def copilot_dir() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


def gemini_dir() -> Path:
    """`GEMINI_CLI_HOME` takes the place of the home folder, and not of `.gemini`."""
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def opencode_dir() -> Path:
    """It is under `.config` on Windows and macOS too."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
