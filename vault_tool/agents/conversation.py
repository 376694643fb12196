"""What the hook remembers of one conversation, as marker files, since hooks run side by side."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from vault_tool.machine.config import state_dir
from vault_tool.machine.files import age

SEARCHED, TURN = "searched", "turn"
_KEPT_FOR = 30 * 24 * 3600
_LONGEST_UNSEEN_TURN = 600


class Conversation:
    def __init__(self, root: Path, session: str, agent: str = "") -> None:
        """A subagent shares the conversation, but not its context."""
        self.folder = state_dir(root) / "conversations" / _name(session)
        self._seen = f"seen-{_name(agent)[:6]}-"
        self._is_known = bool(session)

    def is_first_time(self, what: str) -> bool:
        """True once only, even for two hooks that ask at the same moment."""
        try:
            self.mark(self._seen + what, once=True)
        except FileExistsError:
            return False
        return True

    def lose_context(self) -> None:
        """After a compaction, the model may no longer have what was injected."""
        for marker in self.folder.glob(f"{self._seen}*"):
            marker.unlink(missing_ok=True)

    def mark(self, name: str, *, once: bool = False) -> None:
        if self._is_known:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                (self.folder / name).touch(exist_ok=not once)
            except OSError as error:  # a full or read-only disk must not stop recall
                if isinstance(error, FileExistsError):
                    raise

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def turn_started(self) -> float:
        with suppress(OSError):
            return (self.folder / TURN).stat().st_mtime
        return time.time() - _LONGEST_UNSEEN_TURN


def drop_old_conversations(root: Path) -> None:
    for folder in (state_dir(root) / "conversations").glob("*"):
        if age(folder) > _KEPT_FOR:
            with suppress(OSError):
                for marker in folder.iterdir():
                    os.unlink(marker)
                folder.rmdir()


def _name(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
