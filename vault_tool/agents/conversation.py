"""What the hook remembers of one conversation, as marker files, since hooks run side by side."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from vault_tool.machine.config import state_dir
from vault_tool.machine.files import age

_KEPT_FOR = 30 * 24 * 3600


class Conversation:
    def __init__(self, root: Path, session: str) -> None:
        name = hashlib.sha256(session.encode(errors="replace")).hexdigest()[:20]
        self._folder = state_dir(root) / "conversations" / name
        self._is_known = bool(session)

    def has_seen(self, memory_id: str) -> bool:
        return (self._folder / f"seen-{memory_id}").exists()

    def see(self, memory_id: str) -> None:
        if self._is_known:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                (self._folder / f"seen-{memory_id}").touch()

    def lose_context(self) -> None:
        """After a compaction, the model may no longer have what was injected."""
        for marker in self._folder.glob("seen-*"):
            marker.unlink(missing_ok=True)


def drop_old_conversations(root: Path) -> None:
    for folder in (state_dir(root) / "conversations").glob("*"):
        if age(folder) > _KEPT_FOR:
            with suppress(OSError):
                for marker in folder.iterdir():
                    os.unlink(marker)
                folder.rmdir()
