"""What was said in conversations: only ever appended to, kept on this machine, and expiring."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.files import age, read_json_lines
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.secrets import redact

# The roles of a passage.
USER = "user"
AGENT = "agent"
RECALL = "recall"
"""Its text is the ids that were injected."""
END = "end"
"""The conversation ended here."""
_LONGEST = 20_000
_OUR_FRAMES = r"(?s)<(vault-memories|owner-rules)>.*?(?:</\1>|\Z)"


class Passage(NamedTuple):
    time: float
    role: str
    scope: str
    cwd: str
    text: str

    @property
    def is_spoken(self) -> bool:
        return self.role in (USER, AGENT)

    def citation(self, conversation: str) -> str:
        """Name it by a hash of all of it, so that one that was changed is no longer cited."""
        return f"{conversation}#{hashlib.sha256(json.dumps(self).encode()).hexdigest()[:12]}"


def append(state: LocalState, conversation: str, passage: Passage) -> None:
    """Add a passage, without secrets and without what the hook itself put into the conversation."""
    text = passage.text[: 2 * _LONGEST].encode(errors="replace").decode().replace("\0", "")
    text = redact(re.sub(_OUR_FRAMES, "", text))[:_LONGEST]
    line = json.dumps(passage._replace(text=text))
    state.path(StateFile.EVIDENCE).mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(_log_file(state, conversation), "ab") as log:
        log.write(f"\n{line}".encode())  # the newline first, in case a crash cut the last line


def conversations(state: LocalState) -> list[str]:
    """Return their names. The one that was last added to comes last."""
    logs = state.path(StateFile.EVIDENCE).glob("*.jsonl")
    return [file.stem for file in sorted(logs, key=age, reverse=True)]


def read(state: LocalState, conversation: str) -> list[Passage]:
    passages = []
    for row in read_json_lines(_log_file(state, conversation)):
        with suppress(TypeError):
            passages.append(Passage(*row))
    return passages


def cited(state: LocalState, citations: tuple[str, ...], scope: str) -> list[Passage]:
    """A memory from elsewhere may cite anything, so only the passages of its own scope open."""
    names = {citation.partition("#")[0] for citation in citations}
    passages = []
    for name in sorted(names.intersection(conversations(state))):
        for passage in read(state, name):
            if passage.citation(name) in citations and passage.scope == scope:
                passages.append(passage)
    return passages


def expire(state: LocalState, days: float) -> None:
    for name in conversations(state):
        if age(_log_file(state, name)) > days * 24 * 3600:
            for file in state.path(StateFile.EVIDENCE).glob(f"{name}.*"):
                file.unlink(missing_ok=True)


def progress_file(state: LocalState, conversation: str) -> Path:
    """Where the pipeline notes how much of a conversation it has captured."""
    return state.path(StateFile.EVIDENCE) / f"{conversation}.json"


def _log_file(state: LocalState, conversation: str) -> Path:
    return state.path(StateFile.EVIDENCE) / f"{conversation}.jsonl"
