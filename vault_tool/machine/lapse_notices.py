"""What writers leave for the hook to tell the owner, since the hook reads no vault files."""

import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from vault_tool.machine.config import state_dir
from vault_tool.machine.files import read_state, write_state

_LAPSED, _TOLD, _WRITTEN = "lapsed.json", "lapsed-told.json", "written.json"
_REMEMBERED_WRITES = 500


def note_lapsed(root: Path, fates: Mapping[str, str]) -> None:
    state = state_dir(root)
    if fates != read_state(state / _LAPSED):
        write_state(state / _LAPSED, dict(fates))
        told = read_state(state / _TOLD)
        write_state(state / _TOLD, {i: fate for i, fate in told.items() if fates.get(i) == fate})


def untold_lapses(root: Path) -> dict[str, str]:
    """Each is handed out once."""
    fates, told = (read_state(state_dir(root) / name) for name in (_LAPSED, _TOLD))
    untold = {memory_id: fate for memory_id, fate in fates.items() if told.get(memory_id) != fate}
    if untold:
        write_state(state_dir(root) / _TOLD, fates)
    return untold


def note_written(root: Path, ids: Iterable[str]) -> None:
    """For memories written on this machine, as opposed to those that a sync brought."""
    if fresh := dict.fromkeys(ids, time.time()):
        times = read_state(state_dir(root) / _WRITTEN) | fresh
        latest = sorted(times.items(), key=lambda entry: entry[1])[-_REMEMBERED_WRITES:]
        write_state(state_dir(root) / _WRITTEN, dict(latest))


def written_since(root: Path, moment: float) -> list[str]:
    return [i for i, when in read_state(state_dir(root) / _WRITTEN).items() if when >= moment]
