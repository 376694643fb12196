"""What the hook remembers of one conversation, as marker files, since hooks run side by side."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import state_dir
from vault_tool.machine.files import age
from vault_tool.memory.times import format_time

SEARCHED, TURN = "searched", "turn"
# How a memory was given.
TEXT, LINE, LEFT_OUT, HELD = "text", "line", "left out", "held"
_LOG = "given.jsonl"
_KEPT_FOR = 30 * 24 * 3600
_LONGEST_UNSEEN_TURN = 600


class Conversation:
    def __init__(self, root: Path, session: str, agent: str = "") -> None:
        """A subagent shares the conversation, but not its context."""
        self.folder = _conversations(root) / _name(session)
        self._session, self._agent = session, agent
        self._seen = f"seen-{_name(agent)[:6]}-"

    def is_first_time(self, what: str) -> bool:
        """True once only, even for two hooks that ask at the same moment.

        Where nothing can be remembered it is always true: a full disk must not stop recall.
        """
        return self._create(self._seen + what) or not self.has(self._seen + what)

    def give(self, memory_id: str, strength: str) -> bool:
        """False if the memory has been given in this way before."""
        return self.is_first_time(f"{strength}-{memory_id}")

    def was_given(self, memory_id: str, strength: str) -> bool:
        return self.has(f"{self._seen}{strength}-{memory_id}")

    def hold_for(self, memory_id: str) -> bool:
        """True once, and only if that is on record. Otherwise the call would be held for ever."""
        return self._create(f"{self._seen}{HELD}-{memory_id}")

    def spend(self, what: str, allowance: int) -> bool:
        """True for the first so many times that it is asked."""
        return any(self.is_first_time(f"{what}-{number}") for number in range(allowance))

    def count(self, what: str, item: str) -> int:
        """How many different items have been counted under ``what``, with this one."""
        self._create(f"{self._seen}{what}-{_name(item)}")
        return len(list(self.folder.glob(f"{self._seen}{what}-*")))

    def lose_context(self) -> None:
        """After a compaction, the model may no longer have what was injected."""
        for marker in self.folder.glob(f"{self._seen}*"):
            marker.unlink(missing_ok=True)

    def mark(self, name: str) -> None:
        if self._session and not self._create(name):
            with suppress(OSError):
                (self.folder / name).touch()

    def has(self, name: str) -> bool:
        return os.path.exists(self.folder / name)

    def turn_started(self) -> float:
        with suppress(OSError):
            return (self.folder / TURN).stat().st_mtime
        return time.time() - _LONGEST_UNSEEN_TURN

    def log(self, event: str, given: Sequence[tuple[str, str, str]], *, held: bool) -> None:
        """Keep the id, the strength and the reason of each memory that was given."""
        shared = {
            "conversation": self._session,
            "time": format_time(system_clock()),
            "event": event,
            "subagent": self._agent,
            "held": held,
        }
        rows = (
            json.dumps(shared | {"id": memory_id, "strength": strength, "reason": why})
            for memory_id, strength, why in given
        )
        if given and self._session:
            with suppress(OSError), open(self.folder / _LOG, "ab") as log:
                log.write("".join(f"\n{row}" for row in rows).encode())

    def _create(self, name: str) -> bool:
        if not self._session:
            return False
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / name).touch(exist_ok=False)
        except OSError:
            return False
        return True


def last_conversation(root: Path) -> Path | None:
    """The folder of the one that last had a prompt, or was last given something."""
    files = [file for name in (TURN, _LOG) for file in _conversations(root).glob(f"*/{name}")]
    return min(files, key=age).parent if files else None


def given_in(folder: Path) -> list[dict[str, Any]]:
    """What ``Conversation.log`` kept, oldest first."""
    rows = []
    with suppress(OSError):
        for row in (folder / _LOG).read_bytes().splitlines():
            with suppress(ValueError):
                rows.append(json.loads(row))
    return rows


def drop_old_conversations(root: Path) -> None:
    for folder in _conversations(root).glob("*"):
        if age(folder) > _KEPT_FOR:
            with suppress(OSError):
                for marker in folder.iterdir():
                    os.unlink(marker)
                folder.rmdir()


def _conversations(root: Path) -> Path:
    return state_dir(root) / "conversations"


def _name(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
