"""What was said in conversations: only ever appended to, kept on this machine, and expiring."""

import hashlib
import json
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.config import load_config
from vault_tool.machine.files import age
from vault_tool.machine.state import LocalState
from vault_tool.memory.secrets import redact

USER, AGENT, RECALL, END = "user", "agent", "recall", "end"
_LONGEST = 20_000
_FRAMES = r"(?s)<(vault-memories|owner-rules)>.*?(?:</\1>|\Z)"


class Passage(NamedTuple):
    time: float
    role: str
    """Who spoke. A `recall` holds the ids that were injected, and an `end` holds nothing."""
    scope: str
    cwd: str
    text: str

    def citation(self, conversation: str) -> str:
        """A digest of all of it, so a passage that was changed is no longer the one cited."""
        return f"{conversation}#{hashlib.sha256(json.dumps(self).encode()).hexdigest()[:12]}"


def folder_of(root: Path) -> Path:
    return LocalState.of_vault(root).folder / "evidence"


def append(root: Path, conversation: str, role: str, scope: str, cwd: Path, text: str) -> None:
    text = text[: 2 * _LONGEST].encode(errors="replace").decode().replace("\0", "")
    text = redact(re.sub(_FRAMES, "", text))[:_LONGEST]
    line = json.dumps(Passage(time.time(), role, scope, str(cwd), text))
    folder_of(root).mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(folder_of(root) / f"{conversation}.jsonl", "ab") as log:
        log.write(f"\n{line}".encode())  # the newline first, in case a crash cut the last line


def conversations(root: Path) -> list[str]:
    """The one that was last added to comes last."""
    return [file.stem for file in sorted(folder_of(root).glob("*.jsonl"), key=age, reverse=True)]


def read(root: Path, conversation: str) -> list[Passage]:
    passages = []
    with suppress(OSError):
        for line in (folder_of(root) / f"{conversation}.jsonl").read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                passages.append(Passage(*json.loads(line)))
    return passages


def cited(root: Path, citations: tuple[str, ...], scope: str) -> list[Passage]:
    """A memory from elsewhere may cite anything, so only passages of its own scope open."""
    expire(root)
    names = {citation.partition("#")[0] for citation in citations} & {*conversations(root)}
    return [
        passage
        for name in sorted(names)
        for passage in read(root, name)
        if passage.citation(name) in citations and passage.scope == scope
    ]


def expire(root: Path) -> None:
    for name in conversations(root):
        if age(folder_of(root) / f"{name}.jsonl") > load_config().evidence_days * 24 * 3600:
            for file in folder_of(root).glob(f"{name}.*"):
                file.unlink(missing_ok=True)
