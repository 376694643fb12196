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
"""The passage's text is the ids of the memories that the hook gave the agent."""
END = "end"
"""The conversation ended here."""
_LONGEST_PASSAGE = 20_000
# A frame that the hook added, up to its closing tag or else the end of the text.
_HOOK_FRAMES = r"(?s)<(vault-memories|owner-rules)>.*?(?:</\1>|\Z)"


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
        """Return the name by which a memory cites this passage.

        The name has a hash of the whole passage, so a changed passage no longer matches it.
        """
        return f"{conversation}#{hashlib.sha256(json.dumps(self).encode()).hexdigest()[:12]}"


def append(state: LocalState, conversation: str, passage: Passage) -> None:
    """Add a passage, without secrets and without what the hook itself put into the conversation."""
    # The final cut comes after the redaction, so that it does not leave half of a secret.
    text = passage.text[: 2 * _LONGEST_PASSAGE].encode(errors="replace").decode().replace("\0", "")
    text = redact(re.sub(_HOOK_FRAMES, "", text))[:_LONGEST_PASSAGE]
    line = json.dumps(passage._replace(text=text))
    state.path(StateFile.EVIDENCE).mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(_log_file(state, conversation), "ab") as log:
        log.write(f"\n{line}".encode())  # the newline first, in case a crash cut the last line


def conversations(state: LocalState) -> list[str]:
    """Return the names of the conversations that have evidence, the most recently active last."""
    logs = state.path(StateFile.EVIDENCE).glob("*.jsonl")
    return [file.stem for file in sorted(logs, key=age, reverse=True)]


def read(state: LocalState, conversation: str) -> list[Passage]:
    passages = []
    for row in read_json_lines(_log_file(state, conversation)):
        with suppress(TypeError):
            passages.append(Passage(*row))
    return passages


def cited(state: LocalState, citations: tuple[str, ...], scope: str) -> list[Passage]:
    """Return the passages that a memory cites, as far as this machine has them.

    A memory from elsewhere may cite anything, so only passages of its own ``scope`` are returned.
    """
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
