"""Starts the background job, which nobody waits for, and keeps how each of its steps ended."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import Config
from vault_tool.machine.files import age
from vault_tool.machine.processes import clean_environment, detached, own_command
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.display import first_line
from vault_tool.memory.times import format_time

STEPS = ("sync", "import", "index", "embed", "capture", "cues", "dream", "digest")
_IN_JOB = "VAULT_TOOL_IN_JOB"  # the job's own writes ask for no further job
_REQUEST_EXPIRES_AFTER = 120.0
_TELL_AFTER_FAILURES = 2


class Problem(NamedTuple):
    message: str
    fix: str

    def __str__(self) -> str:
        return f"{self.message} Fix: {self.fix}"


class Outcome(NamedTuple):
    """How a step last ended."""

    succeeded: str | None
    """When it last ended well."""
    problem: Problem | None
    """Why it failed, if it has not ended well since."""
    failures: int
    is_unfinished: bool
    """It is running, or it was killed."""


def is_job_enabled(config: Config) -> bool:
    return config.background and os.environ.get("VAULT_TOOL_BACKGROUND") != "0"


def request_job(root: Path, config: Config) -> None:
    """Start the job, unless one has been asked for and has yet to begin."""
    state = LocalState.of_vault(root)
    is_requested = 0 <= age(state.path(StateFile.JOB_DUE)) < _REQUEST_EXPIRES_AFTER
    if is_requested or os.environ.get(_IN_JOB) or not is_job_enabled(config):
        return
    import subprocess  # slow to import, and most runs of the hook start nothing
    import warnings

    # Python warns of a child that nobody waits for, which is just what we want.
    with suppress(OSError), warnings.catch_warnings(action="ignore", category=ResourceWarning):
        state.touch(StateFile.JOB_DUE)
        subprocess.Popen(
            own_command("--vault", str(root), "background"),
            cwd=root.anchor,
            env=clean_environment() | {_IN_JOB: "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **detached(),
        )


@contextmanager
def recording_outcome(state: LocalState, step: str) -> Iterator[None]:
    """Keep how the block ends. One that is killed stays on record as unfinished."""
    before = state.read(StateFile.STEP_OUTCOME, step)
    state.write(StateFile.STEP_OUTCOME, before | {"unfinished": True}, step)
    try:
        yield
    except Exception as error:
        failure = {
            "unfinished": False,
            "error": _problem_of(error)._asdict(),
            "failures": before.get("failures", 0) + 1,
        }
        with suppress(OSError):
            state.write(StateFile.STEP_OUTCOME, before | failure, step)
        raise
    state.write(StateFile.STEP_OUTCOME, {"succeeded": format_time(system_clock())}, step)


def last_outcome(state: LocalState, step: str) -> Outcome:
    saved = state.read(StateFile.STEP_OUTCOME, step)
    problem = None
    if "error" in saved:
        problem = Problem(saved["error"]["message"], saved["error"]["fix"])
    return Outcome(
        succeeded=saved.get("succeeded"),
        problem=problem,
        failures=saved.get("failures", 0),
        is_unfinished=bool(saved.get("unfinished")),
    )


def seconds_since(state: LocalState, step: str) -> float:
    """How long ago a step ran. A run in the future counts too, since the clock may be set back."""
    return abs(age(state.path(StateFile.STEP_OUTCOME, step)))


def repeated_failure(state: LocalState) -> Problem | None:
    """Return what to tell the user, once a step has failed again and again."""
    for step in STEPS:
        outcome = last_outcome(state, step)
        if outcome.problem and outcome.failures >= _TELL_AFTER_FAILURES:
            why = first_line(outcome.problem.message).removesuffix(" Git said:")
            message = f"{step} has failed {outcome.failures} times in a row: {why}"
            return Problem(message, outcome.problem.fix)
    return None


def _problem_of(error: Exception) -> Problem:
    if isinstance(error, VaultError):
        return Problem(error.message, error.fix)
    return Problem(f"{type(error).__name__}: {error}", "vault-tool doctor")
