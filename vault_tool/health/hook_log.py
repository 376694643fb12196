"""One line for each run of the hook: its outcome and its time, and never the prompt."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from vault_tool.machine.files import read_json_lines
from vault_tool.machine.state import LocalState, StateFile

CANARY = "vault-tool-doctor-"
"""The prefix of the session id in each event that `doctor` sends."""
PROMPT_EVENT = "UserPromptSubmit"
_MOST_LOG_BYTES = 8 * 1024 * 1024


class Run(NamedTuple):
    time: str
    outcome: str
    """injected, silent, held, denied, ignored, failed or timeout."""
    ms: int = 0
    event: str = ""
    """Empty if the run ended before it had read its event."""
    canary: str = ""
    """The session id, if `doctor` sent the event."""
    error: str = ""
    scope: str = ""
    ids: Sequence[str] = ()
    """The memories that it recalled."""
    briefed: Sequence[str] = ()
    """The memories that it gave in a briefing."""

    @property
    def failure(self) -> str | None:
        """Why it failed, if it did."""
        if self.outcome in ("failed", "timeout"):
            return self.error or "it ran out of time"
        return None


def log_run(state: LocalState, run: Run) -> None:
    fields = {name: value for name, value in run._asdict().items() if value or name == "ms"}
    with suppress(OSError):
        line = json.dumps(fields) + "\n"
        state.append(
            StateFile.HOOK_LOG, line, older=StateFile.OLDER_HOOK_LOG, largest=_MOST_LOG_BYTES
        )


def read_runs(state: LocalState, *, containing: bytes = b"") -> list[Run]:
    """Return the logged runs, oldest first. Keys that only another release knows are ignored."""
    runs = []
    for log in (StateFile.OLDER_HOOK_LOG, StateFile.HOOK_LOG):
        for row in read_json_lines(state.path(log), containing=containing):
            if isinstance(row, dict) and "time" in row and "outcome" in row:
                runs.append(Run(**{name: row[name] for name in Run._fields if name in row}))
    return runs


def real_runs(state: LocalState) -> list[Run]:
    """Return the logged runs, without those for `doctor`'s canaries."""
    return [run for run in read_runs(state) if not run.canary]


def runs_that_gave_memories(state: LocalState) -> list[Run]:
    """Return the few real runs that have a list of ids, without parsing all the others."""
    return [run for run in read_runs(state, containing=b'": ["') if not run.canary]
