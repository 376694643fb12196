"""Reads and writes local files, so that a crash cannot leave one half written."""

import json
import os
import sys
import time
from contextlib import suppress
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
        replace_file(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(source: Path, target: Path) -> None:
    """Move ``source`` over ``target`` in one step.

    Windows refuses while a reader has the target open, so there this retries for two seconds.
    """
    if sys.platform == "win32":
        for _ in range(40):
            with suppress(PermissionError):
                os.replace(source, target)
                return
            time.sleep(0.05)
    os.replace(source, target)


def remove_folder(folder: Path) -> None:
    """Delete a folder as far as possible. Git's objects are read-only, which stops Windows."""
    import shutil  # slow to import

    shutil.rmtree(folder, ignore_errors=True)
    if folder.is_dir() and not folder.is_symlink():
        for path in folder.rglob("*"):
            if not path.is_symlink():
                with suppress(OSError):
                    path.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)


def read_json(path: Path) -> dict[str, Any]:
    """Read a JSON object. A missing or damaged file gives an empty dict."""
    try:
        table = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    if not isinstance(table, dict):
        return {}
    return table


def write_json(path: Path, table: dict[str, Any]) -> None:
    write_file(path, json.dumps(table).encode())


def read_json_lines(path: Path, *, containing: bytes = b"") -> list[Any]:
    """Read a log of JSON lines, skipping any that a crash cut short. A missing log is empty."""
    values = []
    with suppress(OSError):
        for line in path.read_bytes().splitlines():
            if containing in line:
                with suppress(ValueError):
                    values.append(json.loads(line))
    return values


def read_text(path: Path) -> str:
    """Read another program's file, replacing invalid bytes. Return "" if it cannot be read."""
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except (OSError, ValueError):
        return ""


def age(path: Path) -> float:
    """Return the seconds since a file changed, or infinity if it is not there."""
    try:
        return time.time() - path.lstat().st_mtime
    except OSError:
        return float("inf")
