"""Starts the background job, which nobody waits for, and records how each of its steps ended."""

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

STEPS = ("sync", "import", "index", "embed", "staleness", "capture", "cues", "dream", "digest")
SECONDS_BETWEEN_JOBS = 300.0
"""In a conversation, the hook starts the job at least this often."""
FETCH_THE_MODEL = "model"
COUNT_LOOKALIKES = "lookalikes"
"""These two name the work that `setup` leaves to the job."""
_IN_JOB = "VAULT_TOOL_IN_JOB"  # set for the job, so that its own writes request no further job
_REQUEST_LIFETIME_SECONDS = 120.0
_FAILURES_BEFORE_TELLING_USER = 2


class Problem(NamedTuple):
    message: str
    fix: str

    def __str__(self) -> str:
        return f"{self.message} Fix: {self.fix}"


class Outcome(NamedTuple):
    """How a step last ended."""

    succeeded: str | None
    """When the step last succeeded."""
    problem: Problem | None
    """Why the step failed, if it has not succeeded since."""
    failures: int
    """How many times in a row the step has failed."""
    needs_the_owner: bool
    """Whether no retry can help, so that the user is told at once."""
    is_unfinished: bool
    """Whether the step is still running, or was killed."""
    was_read_only: bool
    """Whether all that failed is a push with a key that may only read, which may be meant."""


def is_job_enabled(config: Config) -> bool:
    return config.background and os.environ.get("VAULT_TOOL_BACKGROUND") != "0"


def request_job(root: Path, config: Config) -> None:
    """Start the job, unless it is turned off or this process is part of it.

    Nothing starts either if a job was asked for recently and has yet to begin.
    """
    state = LocalState.of_vault(root)
    is_requested = 0 <= age(state.path(StateFile.JOB_DUE)) < _REQUEST_LIFETIME_SECONDS
    if is_requested or os.environ.get(_IN_JOB) or not is_job_enabled(config):
        return
    import subprocess  # slow to import, and most runs of the hook start nothing
    import warnings

    # Python warns of a child that nobody waits for, but here that is intended.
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
    """Record how the `with` block ends, as the outcome of ``step``.

    If the process is killed, the step stays on record as unfinished.
    """
    before = state.read(StateFile.STEP_OUTCOME, step)
    state.write(StateFile.STEP_OUTCOME, before | {"unfinished": True}, step)
    try:
        yield
    except Exception as error:
        code = error.code if isinstance(error, VaultError) else ""
        failure = {
            "unfinished": False,
            "error": _problem_of(error)._asdict(),
            "failures": before.get("failures", 0) + 1,
            "needs_the_owner": code == "purged",
            "read_only": code == "read_only",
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
        needs_the_owner=bool(saved.get("needs_the_owner")),
        is_unfinished=bool(saved.get("unfinished")),
        was_read_only=bool(saved.get("read_only")),
    )


def seconds_since(state: LocalState, step: str) -> float:
    """Return the seconds since a step ran, or infinity if it never has.

    A run in the future gives a positive number too, since the clock may have been set back.
    """
    return abs(age(state.path(StateFile.STEP_OUTCOME, step)))


def repeated_failure(state: LocalState) -> Problem | None:
    """Return the problem of the first step that keeps failing, to tell the user, or None."""
    for step in STEPS:
        outcome = last_outcome(state, step)
        if outcome.was_read_only:
            continue
        if outcome.problem and outcome.needs_the_owner:
            return outcome.problem
        if outcome.problem and outcome.failures >= _FAILURES_BEFORE_TELLING_USER:
            why = first_line(outcome.problem.message).removesuffix(" Git said:")
            message = f"{step} has failed {outcome.failures} times in a row: {why}"
            return Problem(message, outcome.problem.fix)
    return None


def _problem_of(error: Exception) -> Problem:
    if isinstance(error, VaultError):
        return Problem(error.message, error.fix)
    return Problem(f"{type(error).__name__}: {error}", "vault-tool doctor")
