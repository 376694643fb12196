"""Claude Code's own notes on the project at hand."""

import os
from pathlib import Path

from vault_tool.machine.config import claude_dir, claude_shared_memory
from vault_tool.machine.projects import CLAUDE_NAME_LIMIT, project_root
from vault_tool.memory.scope import encode_path


def native_folders(cwd: Path) -> list[tuple[Path, bool]]:
    """Each with whether all projects share it."""
    name = encode_path(str(project_root(cwd)))
    pattern = name if len(name) <= CLAUDE_NAME_LIMIT else f"{name[:CLAUDE_NAME_LIMIT]}*"
    folders = [(folder, False) for folder in (claude_dir() / "projects").glob(f"{pattern}/memory")]
    return folders + [(folder, True) for folder in filter(None, [claude_shared_memory()])]


def changed_since(cwd: Path, moment: float) -> list[str]:
    """The sources of the notes written since then. A deletion shows as its folder."""
    changed = []
    for folder, _ in native_folders(cwd):
        for parent, _, names in os.walk(folder):
            for path in (Path(parent, name) for name in (".", *names)):
                if os.path.exists(path) and path.stat().st_mtime >= moment:
                    changed.append(f"claude:{path.relative_to(folder).as_posix()}")
    return changed
