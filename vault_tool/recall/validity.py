"""Whether an indexed memory is true, judged when it is asked for."""

from pathlib import Path

from vault_tool.machine.clock import system_clock
from vault_tool.memory.blobs import as_committed, blob_id
from vault_tool.memory.times import format_time
from vault_tool.recall.index.storage import Stored


def is_live(stored: Stored) -> bool:
    return not stored["retired"] and (stored["valid_until"] or "~") > format_time(system_clock())


def was_true(stored: Stored, when: str) -> bool:
    if stored["valid_until"] is None:
        return bool(stored["valid_from"] <= when and not stored["retired"])
    return bool(stored["valid_from"] <= when < stored["valid_until"])


def matches_its_file(stored: Stored, root: Path) -> bool:
    """If not, the index is behind, and the file may have been retired since."""
    try:
        data = (root / stored["path"]).read_bytes()
    except OSError:
        return False
    return stored["digest"] in (blob_id(as_committed(data)), blob_id(data))
