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

# The first three are the strengths at which a memory can be given, and `why` prints them. HELD
# marks a memory for which a command was held.
TEXT = "text"
LINE = "line"
LEFT_OUT = "left out"
HELD = "held"

_SEARCHED = "searched"
_TURN = "turn"
_LOG = "given.jsonl"
_CONVERSATION_LIFETIME_SECONDS = 30 * 24 * 3600
_ASSUMED_TURN_SECONDS = 600


class Given(NamedTuple):
    """One memory that was given to a conversation, with how and why."""

    id: str
    strength: str
    """How much of the memory was shown: its TEXT, one LINE, or nothing (LEFT_OUT)."""
    reason: str


class Conversation:
    """The marker files of one conversation. Without a session id, nothing is remembered."""

    def __init__(self, state: LocalState, session: str, subagent: str = "") -> None:
        """A subagent shares the conversation's folder, but has its own record of what it saw."""
        self.folder = state.path(StateFile.CONVERSATIONS) / _safe_name(session)
        self._session = session
        self._subagent = subagent
        self._context_prefix = f"seen-{_safe_name(subagent)[:6]}-"
        """The prefix of the markers that last only as long as this agent's context."""

    def is_first_time(self, what: str) -> bool:
        """Mark ``what`` as seen in this agent's context, and return whether it was new.

        Only one caller gets True, even if two hooks ask at the same moment. If no marker can be
        written, the result is always True: a full disk must not stop recall.
        """
        marker = self._context_prefix + what
        return self._create(marker) or not self._has(marker)

    def give(self, memory_id: str, strength: str) -> bool:
        """Record that a memory is given. Return False if it was given at this strength before."""
        return self.is_first_time(f"{strength}-{memory_id}")

    def was_given(self, memory_id: str, *strengths: str) -> bool:
        return any(
            self._has(f"{self._context_prefix}{strength}-{memory_id}") for strength in strengths
        )

    def hold_for(self, memory_id: str) -> bool:
        """Record that a command is held for a memory, and return whether to hold it.

        The result is True only the first time, and only if the marker was written. Otherwise the
        command would be held for ever.
        """
        return self._create(f"{self._context_prefix}{HELD}-{memory_id}")

    def spend(self, what: str, allowance: int) -> bool:
        """Use one of the ``allowance`` uses of ``what``. Return False if none is left."""
        return any(self.is_first_time(f"{what}-{number}") for number in range(allowance))

    def count(self, what: str, item: str) -> int:
        """Record ``item`` under ``what``, and return how many different items are now there."""
        prefix = f"{self._context_prefix}{what}-"
        self._create(prefix + _safe_name(item))
        return len(list(self.folder.glob(f"{prefix}*")))

    def lose_context(self) -> None:
        """Forget what was given, since after a compaction the model may no longer have it."""
        for marker in self.folder.glob(f"{self._context_prefix}*"):
            marker.unlink(missing_ok=True)

    def note_search(self) -> None:
        """Record that the agent has searched memory or the code, which opens the gate."""
        self._touch(_SEARCHED)

    def has_searched(self) -> bool:
        return self._has(_SEARCHED)

    def start_turn(self) -> None:
        self._touch(_TURN)

    def turn_started(self) -> float:
        """Return the timestamp at which this turn began, or a guess if none was recorded."""
        with suppress(OSError):
            return (self.folder / _TURN).stat().st_mtime
        return time.time() - _ASSUMED_TURN_SECONDS

    def log(self, event_name: str, project: str, given: Sequence[Given], *, held: bool) -> None:
        """Append what was given at one event to the log that `why` reads."""
        if not given or not self._session:
            return
        shared = {
            "conversation": self._session,
            "time": format_time(system_clock()),
            "event": event_name,
            "project": project,
            "subagent": self._subagent,
            "held": held,
        }
        # The newline comes first, in case a crash cut the last line short.
        rows = ["\n" + json.dumps(shared | item._asdict()) for item in given]
        with suppress(OSError), open(self.folder / _LOG, "ab") as log:
            log.write("".join(rows).encode())

    def _has(self, marker: str) -> bool:
        return os.path.exists(os.path.join(self.folder, marker))

    def _touch(self, marker: str) -> None:
        """Create a marker, or update its time if it exists."""
        if self._session and not self._create(marker):
            with suppress(OSError):
                (self.folder / marker).touch()

    def _create(self, marker: str) -> bool:
        """Create a marker. Return False if it exists already, or cannot be made."""
        if not self._session:
            return False
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / marker).touch(exist_ok=False)
        except OSError:
            return False
        return True


def last_conversation(state: LocalState) -> Path | None:
    """Return the folder of the conversation that last had a prompt or was given a memory."""
    folder = state.path(StateFile.CONVERSATIONS)
    files = [*folder.glob(f"*/{_TURN}"), *folder.glob(f"*/{_LOG}")]
    if not files:
        return None
    return min(files, key=age).parent


def conversations_by_recency(state: LocalState) -> list[Path]:
    """Return the folders of the conversations that were given a memory, the latest first."""
    logs = state.path(StateFile.CONVERSATIONS).glob(f"*/{_LOG}")
    return [log.parent for log in sorted(logs, key=age)]


def given_in(folder: Path) -> list[dict[str, Any]]:
    """Return what ``Conversation.log`` kept, oldest first."""
    return read_json_lines(folder / _LOG)


def drop_old_conversations(state: LocalState) -> None:
    for folder in state.path(StateFile.CONVERSATIONS).glob("*"):
        if age(folder) > _CONVERSATION_LIFETIME_SECONDS:
            with suppress(OSError):
                for marker in folder.iterdir():
                    marker.unlink()
                folder.rmdir()


def _safe_name(text: str) -> str:
    """Make a safe file name of anything that a client sends."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
