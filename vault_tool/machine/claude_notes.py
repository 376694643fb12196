"""Claude Code's own notes on the project at hand."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.clients.events import Event
from vault_tool.machine.config import claude_dir, claude_shared_memory
from vault_tool.machine.projects import CLAUDE_NAME_LIMIT, project_root
from vault_tool.memory.scope import encode_path

_INDEX_LINES, _INDEX_BYTES = 200, 25_000


def native_folders(cwd: Path) -> list[tuple[Path, bool]]:
    """Each with whether all projects share it."""
    name = encode_path(str(project_root(cwd)))
    pattern = name if len(name) <= CLAUDE_NAME_LIMIT else f"{name[:CLAUDE_NAME_LIMIT]}*"
    folders = [(folder, False) for folder in (claude_dir() / "projects").glob(f"{pattern}/memory")]
    return folders + [(folder, True) for folder in filter(None, [claude_shared_memory()])]


class NativeIndex(NamedTuple):
    """The part of `MEMORY.md` that Claude Code puts into every conversation by itself."""

    text: str

    @classmethod
    def shown_for(cls, event: Event) -> "NativeIndex":
        texts = []
        for folder, _ in native_folders(event.cwd) if event.may_be_claude_code else ():
            with suppress(OSError), open(folder / "MEMORY.md", "rb") as file:
                lines = file.read(_INDEX_BYTES).decode(errors="replace").split("\n")
                texts += lines[:_INDEX_LINES]
        return cls("\n".join(texts))

    def lists(self, memory: Mapping[str, Any]) -> bool:
        """By the file that it was imported from, or by its id, as `export --format index` does."""
        kind, _, name = (memory["source"] or "").partition(":")
        is_linked = kind == "claude" and re.search(rf"(?<![\w-]){re.escape(name)}", self.text)
        return bool(is_linked) or memory["id"] in self.text


def changed_since(cwd: Path, moment: float) -> list[str]:
    """The sources of the notes written since then. A deletion shows as its folder."""
    changed = []
    for folder, _ in native_folders(cwd):
        for parent, _, names in os.walk(folder):
            for path in (Path(parent, name) for name in (".", *names)):
                if os.path.exists(path) and path.stat().st_mtime >= moment:
                    changed.append(f"claude:{path.relative_to(folder).as_posix()}")
    return changed
