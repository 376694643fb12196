"""One line for each run of the hook: its outcome and time, never the prompt."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_tool.machine.clock import system_clock
from vault_tool.machine.state import LocalState
from vault_tool.memory.times import format_time

_LOG, _OLDER = "hook.log", "hook.log.1"
_ROTATE_AT = 8 * 1024 * 1024


def log_run(root: Path, outcome: str, seconds: float, facts: dict[str, Any]) -> None:
    stamp = format_time(system_clock())
    line = json.dumps({"time": stamp, "outcome": outcome, "ms": round(seconds * 1000), **facts})
    state = LocalState.of_vault(root).folder
    with suppress(OSError):
        state.mkdir(exist_ok=True)
        with open(state / _LOG, "ab") as log:
            log.write(line.encode() + b"\n")
            is_full = log.tell() > _ROTATE_AT
        if is_full:
            (state / _LOG).replace(state / _OLDER)


def read_runs(root: Path) -> list[dict[str, Any]]:
    """Oldest first."""
    runs = []
    for name in (_OLDER, _LOG):
        with suppress(OSError):
            for line in (LocalState.of_vault(root).folder / name).read_bytes().splitlines():
                with suppress(ValueError):
                    runs.append(json.loads(line))
    return [run for run in runs if isinstance(run, dict) and {"time", "outcome"} <= run.keys()]
