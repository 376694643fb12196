"""`vault-tool hook`: one client event in, at most one JSON object out, and always exit 0."""

import gc
import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_tool.clients.events import Answer, read_event
from vault_tool.health.hook_log import log_run
from vault_tool.machine.claude_notes import claude_dir
from vault_tool.machine.config import vault_path
from vault_tool.machine.files import read_json
from vault_tool.machine.processes import SUMMARISING
from vault_tool.recall.index.whoosh_stand_ins import import_whoosh_quickly

DEADLINE = 3.0
DEADLINE_TO_WRITE = 25.0
"""For the steps of approval in chat. The installed hooks allow 30 s."""
_LONGEST_EVENT = 32 * 1024 * 1024


def run_hook(arguments: list[str]) -> int:
    gc.disable()  # the process is short, and collecting during the imports takes a tenth of it
    run = _Run()
    threading.Thread(target=run.watch, daemon=True).start()
    try:
        answer = run.answer(arguments)
    except Exception as error:  # never fail a prompt; `doctor` reads the log
        answer = Answer("failed", facts={"error": _describe(error)})
    run.finish(answer)
    gc.freeze()
    return 0


class _Run:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._deadline = DEADLINE
        self._finishing = threading.Lock()
        self._root: Path | None = None
        self._facts: dict[str, Any] = {}

    def answer(self, arguments: list[str]) -> Answer:
        self._root = vault_path(_option(arguments, "--vault"))
        with open(0, "rb", closefd=False) as stdin:
            event = read_event(stdin.read(_LONGEST_EVENT))
        from vault_tool.hook.respond import approval_code, respond

        if (
            event is None
            or SUMMARISING in os.environ
            or ("--plugin" in arguments and _is_installed_too())
        ):
            return Answer("ignored")
        self._facts = {
            "event": event.name,
            **({"canary": event.session} if event.is_canary else {}),
        }
        if event.name == "Stop" or approval_code(event):
            self._deadline = DEADLINE_TO_WRITE
        else:
            import_whoosh_quickly()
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

    def watch(self) -> None:
        while (left := self._started + self._deadline - time.monotonic()) > 0:
            time.sleep(left)
        if self.finish(Answer("timeout")):
            os._exit(0)


def _option(arguments: list[str], name: str) -> str | None:
    words = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    return words[words.index(name) + 1] if name in words[:-1] else None


def _is_installed_too() -> bool:
    """Claude Code would run both the plugin's hook and that of `install`."""
    return "vault_tool hook" in json.dumps(read_json(claude_dir() / "settings.json").get("hooks"))


def _describe(error: Exception) -> str:
    """The message of an unknown error could quote the prompt, which is never logged."""
    known = isinstance(error, OSError | ImportError) or hasattr(error, "fix")
    return f"{type(error).__name__}: {error}" if known else type(error).__name__
