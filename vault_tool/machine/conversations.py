"""What the hook remembers of each conversation.

Hooks run side by side, so each thing to remember is an empty marker file: to create one is a single
step, and only one process can be the first.
"""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.machine.clock import system_clock
from vault_tool.machine.files import age, read_json_lines
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.times import format_time

# The ways in which a memory can be given. `why` prints them.
TEXT = "text"
LINE = "line"
LEFT_OUT = "left out"
HELD = "held"

_SEARCHED = "searched"
_TURN = "turn"
_LOG = "given.jsonl"
_KEPT_FOR = 30 * 24 * 3600
_LONGEST_UNSEEN_TURN = 600


class Given(NamedTuple):
    id: str
    strength: str
    """TEXT, LINE or LEFT_OUT."""
    reason: str


class Conversation:
    def __init__(self, state: LocalState, session: str, subagent: str = "") -> None:
        """A subagent shares the conversation, but has a context of its own."""
        self.folder = state.path(StateFile.CONVERSATIONS) / _hashed(session)
        self._session = session
        self._subagent = subagent
        self._in_context = f"seen-{_hashed(subagent)[:6]}-"
        """How the markers start that last only as long as this agent's context."""

    def is_first_time(self, what: str) -> bool:
        """True once only, even for two hooks that ask at the same moment.

        Where nothing can be remembered it is always true: a full disk must not stop recall.
        """
        marker = self._in_context + what
        return self._create(marker) or not self._has(marker)

    def give(self, memory_id: str, strength: str) -> bool:
        """Note that a memory is given. False if it has been given in this way before."""
        return self.is_first_time(f"{strength}-{memory_id}")

    def was_given(self, memory_id: str, *strengths: str) -> bool:
        return any(self._has(f"{self._in_context}{way}-{memory_id}") for way in strengths)

    def hold_for(self, memory_id: str) -> bool:
        """True once, and only if that is on record. Otherwise the call would be held for ever."""
        return self._create(f"{self._in_context}{HELD}-{memory_id}")

    def spend(self, what: str, allowance: int) -> bool:
        """Use up one of an allowance. False once it is all spent."""
        return any(self.is_first_time(f"{what}-{number}") for number in range(allowance))

    def count(self, what: str, item: str) -> int:
        """Count ``item`` under ``what``, and return how many different ones there now are."""
        prefix = f"{self._in_context}{what}-"
        self._create(prefix + _hashed(item))
        return len(list(self.folder.glob(f"{prefix}*")))

    def lose_context(self) -> None:
        """Forget what was given, since after a compaction the model may no longer have it."""
        for marker in self.folder.glob(f"{self._in_context}*"):
            marker.unlink(missing_ok=True)

    def note_search(self) -> None:
        """The agent has asked memory or the code, which opens the recall gate."""
        self._touch(_SEARCHED)

    def has_searched(self) -> bool:
        return self._has(_SEARCHED)

    def start_turn(self) -> None:
        self._touch(_TURN)

    def turn_started(self) -> float:
        with suppress(OSError):
            return (self.folder / _TURN).stat().st_mtime
        return time.time() - _LONGEST_UNSEEN_TURN

    def log(self, event_name: str, given: Sequence[Given], *, held: bool) -> None:
        """Keep what was given at one event, for `why`."""
        if not given or not self._session:
            return
        shared = {
            "conversation": self._session,
            "time": format_time(system_clock()),
            "event": event_name,
            "subagent": self._subagent,
            "held": held,
        }
        # The newline comes first, in case a crash cut the last line short.
        rows = ["\n" + json.dumps(shared | one._asdict()) for one in given]
        with suppress(OSError), open(self.folder / _LOG, "ab") as log:
            log.write("".join(rows).encode())

    def _has(self, marker: str) -> bool:
        return os.path.exists(self.folder / marker)

    def _touch(self, marker: str) -> None:
        if self._session and not self._create(marker):
            with suppress(OSError):
                (self.folder / marker).touch()

    def _create(self, marker: str) -> bool:
        """False if it is there already, or cannot be made."""
        if not self._session:
            return False
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / marker).touch(exist_ok=False)
        except OSError:
            return False
        return True


def last_conversation(state: LocalState) -> Path | None:
    """Return the folder of the one that last had a prompt, or was last given something."""
    folder = state.path(StateFile.CONVERSATIONS)
    files = [*folder.glob(f"*/{_TURN}"), *folder.glob(f"*/{_LOG}")]
    if not files:
        return None
    return min(files, key=age).parent


def given_in(folder: Path) -> list[dict[str, Any]]:
    """Return what ``Conversation.log`` kept, oldest first."""
    return read_json_lines(folder / _LOG)


def drop_old_conversations(state: LocalState) -> None:
    for folder in state.path(StateFile.CONVERSATIONS).glob("*"):
        if age(folder) > _KEPT_FOR:
            with suppress(OSError):
                for marker in folder.iterdir():
                    marker.unlink()
                folder.rmdir()


def _hashed(text: str) -> str:
    """Make a safe file name of anything that a client sends."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
