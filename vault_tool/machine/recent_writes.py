"""Which memories were written on this machine, and when. What a sync brought is not here."""

import time
from collections.abc import Collection

from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.scope import GLOBAL

_MOST_WRITES_KEPT = 500


def note_written(state: LocalState, ids: Collection[str]) -> None:
    if not ids:
        return
    times = state.read(StateFile.RECENT_WRITES)
    for memory_id in ids:
        times[memory_id] = time.time()
    oldest_first = sorted(times.items(), key=lambda entry: entry[1])
    state.write(StateFile.RECENT_WRITES, dict(oldest_first[-_MOST_WRITES_KEPT:]))


def written_since(state: LocalState, timestamp: float) -> list[str]:
    times = state.read(StateFile.RECENT_WRITES)
    return [memory_id for memory_id, when in times.items() if when >= timestamp]


def note_origin(state: LocalState, memory_id: str, scope: str) -> None:
    """Record the project in which a memory was written, since its own scope may not say."""
    if scope != GLOBAL:
        origins = state.read(StateFile.ORIGINS) | {memory_id: scope}
        state.write(StateFile.ORIGINS, dict(list(origins.items())[-_MOST_WRITES_KEPT:]))
