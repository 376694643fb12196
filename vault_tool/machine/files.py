"""Writes that a crash cannot leave half done."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any


def write_file(path: Path, data: bytes, *, mode: int = 0o666) -> None:
    """Replace a file in one step, keeping its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def replace(source: Path, target: Path) -> None:
    """Windows refuses to replace a file while a reader has it open, so wait for the reader."""
    for _ in range(40 if sys.platform == "win32" else 0):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(0.05)
    return os.replace(source, target)


def read_state(path: Path) -> dict[str, Any]:
    """Local state is disposable: a missing or damaged file is an empty one."""
    try:
        state = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(path: Path, state: dict[str, Any]) -> None:
    write_file(path, json.dumps(state).encode())


def age(path: Path) -> float:
    """Seconds since a file changed; infinite if it is not there."""
    try:
        return time.time() - path.lstat().st_mtime
    except OSError:
        return float("inf")
