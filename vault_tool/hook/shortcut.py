"""Passes over a tool call or a turn's end that has nothing to bring, before the rest is loaded.

A full run leaves a *shortcut* for the folder that the agent works in. It says which listings and
scopes are read there, and it holds only while no file that this depends on has changed. The
shortcut never speaks. In any doubt, it leaves the event to a full run.

The file's first line is that JSON. Each later line is the checksum of *grounds* that are *spent*,
such as cues that have brought a conversation all that they can. No text of a memory is in it.

Every import here counts, so it does without `pathlib`, `typing` and `hashlib`.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable, Sequence

from vault_tool.clients.failures import error_of
from vault_tool.clients.tools import ToolCall, text_in
from vault_tool.machine.user_folders import shortcuts_folder

TYPE_CHECKING = False  # type checkers know this name
if TYPE_CHECKING:
    from vault_tool.clients.events import Payload

_VERSION = "1"  # raise it with a change to the file's form
_LOGGED_NAMES = {
    "PreToolUse": "PreToolUse",
    "PostToolUse": "PostToolUse",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "Stop": "Stop",
    "AfterAgent": "Stop",
}
_RECALLS_NOTHING_BY_CUES = "PostToolUse"  # the clients that call it so took the notes beforehand
_KEYS_OF_ANOTHER_FORM = ("conversation_id", "cursor_version")
_CANARY = "vault-tool-doctor-"
_VARIABLES = (
    "HOME",
    "CLAUDE_CONFIG_DIR",
    "VAULT_TOOL_BACKGROUND",
    "VAULT_TOOL_SUMMARISING",
    "VAULT_TOOL_VAULT",
)

Stamp = list[int] | None
"""A file's time and size, or None if it is not there."""
Grounds = Sequence[object] | None
"""All that could make an event say something, which may be nothing. None if that is not known."""


class Shortcut:
    def __init__(self, arguments: list[str]) -> None:
        self._settings = [_VERSION, *arguments, *(os.environ.get(name) for name in _VARIABLES)]
        self.folder = ""
        """The agent's folder, if the event is one that a shortcut could answer."""
        self.is_valid = False
        self._checksum = ""

    @property
    def file(self) -> str:
        return os.path.join(shortcuts_folder(), _checksum(self.key))

    @property
    def key(self) -> list[str | None]:
        """All that decides which shortcut applies."""
        return [*self._settings, self.folder]

    def answer(self, event: bytes, started: float) -> bool:
        """Return True if the event certainly needs no output. The run has then been logged."""
        payload = json.loads(event)
        name = payload["hook_event_name"]
        if name not in _LOGGED_NAMES or any(key in payload for key in _KEYS_OF_ANOTHER_FORM):
            return False
        if text_in(payload, "session_id").startswith(_CANARY):
            return False
        self.folder = text_in(payload, "cwd")
        with open(self.file, encoding="ascii") as file:
            known, spent = json.loads(file.readline()), file.read().split()
        self.is_valid = known["key"] == self.key and known["stamps"] == stamps_of(known["stamps"])
        if not self.is_valid:
            return False

        if _LOGGED_NAMES[name] == "Stop":
            grounds = _grounds_of_a_turns_end(known["turn_end"])
        else:
            grounds = _grounds_of_a_call(payload, known)
        if grounds is None:
            return False
        if grounds:
            asker = [name, payload.get("session_id"), payload.get("agent_id"), known["stamps"]]
            self._checksum = _checksum([asker, grounds])
            if self._checksum not in spent:
                return False
        _log_silent_run(known["log"], _LOGGED_NAMES[name], started)
        return True

    def note_as_spent(self) -> None:
        """Record that an event with this one's grounds needs no full run in this conversation."""
        if self._checksum:
            with open(self.file, "a", encoding="ascii") as file:
                file.write(f"\n{self._checksum}")


def stamps_of(paths: Iterable[str]) -> dict[str, Stamp]:
    stamps: dict[str, Stamp] = {}
    for path in paths:
        try:
            status = os.stat(path)
            stamps[path] = [status.st_mtime_ns, status.st_size]
        except OSError:
            stamps[path] = None
    return stamps


def _grounds_of_a_call(payload: "Payload", known: "Payload") -> Grounds:
    call = ToolCall(payload["tool_name"], payload["tool_input"])
    if (call.command and error_of(payload)) or call.is_our_search():
        return None
    if known["has_gate"] and call.writes:
        return None
    if payload["hook_event_name"] == _RECALLS_NOTHING_BY_CUES:
        return []
    from vault_tool.hook.shortcut_cues import Lists, command_cues, path_cues

    lists = Lists(known["listings"], known["scopes"])
    cues = {*command_cues(call, lists), *path_cues(call, lists, payload["cwd"], known["top"])}
    return [(call.is_edit, cue) for cue in sorted(cues)]


def _grounds_of_a_turns_end(watched: "Payload | None") -> Grounds:
    """Return the state of all that a turn may have written. Nothing is new while that stays."""
    if watched is None:
        return None
    for marker in watched["job_started"]:
        if abs(time.time() - os.stat(marker).st_mtime) > watched["seconds_between_jobs"]:
            return None
    paths = list(watched["files"])
    for folder in watched["folders"]:
        for parent, _, names in os.walk(folder):
            paths += [os.path.join(parent, name) for name in (".", *names)]
    return sorted(stamps_of(paths).items())


def _log_silent_run(log: str, event_name: str, started: float) -> None:
    """Append a line as `hook_log` does. The next full run starts a new log if this one is full."""
    run = {
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "outcome": "silent",
        "ms": round((time.monotonic() - started) * 1000),
        "event": event_name,
    }
    with open(log, "a", encoding="ascii", newline="\n") as file:
        file.write(json.dumps(run) + "\n")


def _checksum(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value).encode()):08x}"
