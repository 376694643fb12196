"""Asking for the background job, which nobody waits for, and learning how its steps went."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config, state_dir
from vault_tool.machine.files import age, read_state, write_state
from vault_tool.machine.processes import apart, clean_environment, own_command
from vault_tool.memory.times import format_time

DUE = "job-due"
"""Exists from the request until the job starts work, so a burst of requests starts one job."""
LAST_RUN = "job-started"
STEPS = ("sync", "import", "index", "embed", "capture", "cues", "dream", "digest")
FOLLOW_CLAUDE = "follow-claude"
"""Exists once the user has connected Claude Code; the job imports nothing before that."""
_IN_JOB = "VAULT_TOOL_IN_JOB"  # the job's own writes ask for no further job
_ABANDONED_AFTER = 120.0
_TELL_AFTER_FAILURES = 2


def is_enabled() -> bool:
    return os.environ.get("VAULT_TOOL_BACKGROUND") != "0" and load_config().background


def mark(root: Path, name: str) -> None:
    state_dir(root).mkdir(exist_ok=True)
    (state_dir(root) / name).touch()


def request_job(root: Path) -> None:
    due = state_dir(root) / DUE
    if os.environ.get(_IN_JOB) or not is_enabled() or 0 <= age(due) < _ABANDONED_AFTER:
        return
    import subprocess
    import warnings

    with suppress(OSError), warnings.catch_warnings(action="ignore", category=ResourceWarning):
        mark(root, DUE)
        subprocess.Popen(
            own_command("--vault", str(root), "background"),
            cwd=root.anchor,
            env=clean_environment() | {_IN_JOB: "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **apart(),
        )


@contextmanager
def recorded(root: Path, step: str) -> Iterator[None]:
    """Keep how a step ended. One that is killed stays on record as unfinished."""
    file, before = state_dir(root) / f"last-{step}.json", last_outcome(root, step)
    write_state(file, before | {"unfinished": True})
    try:
        yield
    except Exception as error:
        known = isinstance(error, VaultError)
        problem = {
            "message": str(error) if known else f"{type(error).__name__}: {error}",
            "fix": getattr(error, "fix", "vault-tool doctor"),
        }
        failures = before.get("failures", 0) + 1
        with suppress(OSError):
            write_state(
                file, before | {"unfinished": False, "error": problem, "failures": failures}
            )
        raise
    write_state(file, {"succeeded": format_time(system_clock())})


def last_outcome(root: Path, step: str) -> dict[str, Any]:
    return read_state(state_dir(root) / f"last-{step}.json")


def last_run_age(root: Path, step: str) -> float:
    return abs(age(state_dir(root) / f"last-{step}.json"))


def is_a_day_since(root: Path, step: str) -> bool:
    return last_run_age(root, step) > 24 * 3600


def failing(root: Path) -> str | None:
    """What to tell the user, once a step has failed again and again."""
    for step in STEPS:
        outcome = last_outcome(root, step)
        if (count := outcome.get("failures", 0)) >= _TELL_AFTER_FAILURES:
            why = outcome["error"]["message"].partition("\n")[0].removesuffix(" Git said:")
            return f"{step} has failed {count} times in a row: {why} Fix: {outcome['error']['fix']}"
    return None
