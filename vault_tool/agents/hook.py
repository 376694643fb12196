"""`vault-tool hook`: one client event in, at most one JSON object out, and always exit 0."""

import gc
import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from vault_tool.agents.events import Answer, read_event
from vault_tool.agents.hooklog import log_run
from vault_tool.machine.config import vault_path

DEADLINE = 3.0
_LONGEST_EVENT = 32 * 1024 * 1024


def run_hook(arguments: list[str]) -> int:
    gc.disable()  # the process is short, and collecting during the imports takes a tenth of it
    run = _Run()
    timer = threading.Timer(DEADLINE, run.give_up)
    timer.daemon = True
    timer.start()
    try:
        answer = run.answer(arguments)
    except Exception as error:  # never fail a prompt; `doctor` reads the log
        answer = Answer("failed", facts={"error": _describe(error)})
    run.finish(answer)
    timer.cancel()
    gc.freeze()
    return 0


class _Run:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._finishing = threading.Lock()
        self._root: Path | None = None
        self._facts: dict[str, Any] = {}

    def answer(self, arguments: list[str]) -> Answer:
        self._root = vault_path(_option(arguments, "--vault"))
        with open(0, "rb", closefd=False) as stdin:
            event = read_event(stdin.read(_LONGEST_EVENT))
        if event is None:
            return Answer("ignored")
        self._facts = {
            "event": event.name,
            **({"canary": event.session} if event.is_canary else {}),
        }
        _skip_unused_import()
        from vault_tool.agents.respond import respond

        return respond(self._root, event)

    def finish(self, answer: Answer) -> bool:
        """Only the first caller speaks, so the deadline cannot cut the output in half."""
        if not self._finishing.acquire(blocking=False):
            return False
        with suppress(OSError), open(1, "wb", closefd=False) as stdout:
            if answer.output:
                stdout.write(json.dumps(answer.output).encode() + b"\n")
        if self._root:
            seconds = time.monotonic() - self._started
            log_run(self._root, answer.outcome, seconds, self._facts | (answer.facts or {}))
        return True

    def give_up(self) -> None:
        if self.finish(Answer("timeout")):
            os._exit(0)


def _option(arguments: list[str], name: str) -> str | None:
    words = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    return words[words.index(name) + 1] if name in words[:-1] else None


def _describe(error: Exception) -> str:
    """The message of an unknown error could quote the prompt, which is never logged."""
    known = isinstance(error, OSError | ImportError) or hasattr(error, "fix")
    return f"{type(error).__name__}: {error}" if known else type(error).__name__


def _skip_unused_import() -> None:
    """Whoosh imports `urllib.request` and never calls it here; that is a quarter of our time."""
    stub = ModuleType("urllib.request")
    stub.__dict__["urlretrieve"] = None
    sys.modules.setdefault("urllib.request", stub)
