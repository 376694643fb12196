"""Answers an event that the shortcut could not, within a deadline, and logs the run."""

import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from vault_tool.clients.claude import is_hooked_without_the_plugin
from vault_tool.clients.events import Event, Payload
from vault_tool.clients.registry import read_event
from vault_tool.errors import VaultError
from vault_tool.health.hook_log import Run, log_run
from vault_tool.hook.request import IGNORED, Answer, Request
from vault_tool.hook.shortcut import Shortcut
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import Config, load_config, salvage_config, vault_path
from vault_tool.machine.error_log import describe, log_error
from vault_tool.machine.processes import SUMMARISING
from vault_tool.machine.routing import Router
from vault_tool.machine.state import LocalState
from vault_tool.machine.vaults import all_vaults, given_vault, vault_option
from vault_tool.memory.times import format_time

DEADLINE_TO_WRITE = 25.0
"""Seconds for the few steps that write to the vault. The installed hooks allow 30 s."""
_STDOUT = 1


def run_in_full(
    arguments: list[str], data: bytes | None, shortcut: Shortcut, started: float, deadline: float
) -> None:
    """``data`` is None if no event came in time. ``deadline`` is in seconds after ``started``."""
    run = _HookRun(started, deadline)
    try:
        answer = run.answer(arguments, data)
    except Exception as error:  # never fail a prompt; `doctor` reads the logs
        answer = run.failure(error)
    run.finish(answer)
    if answer.outcome == "timeout":
        os._exit(0)  # the thread that still waits for the event would hold up an orderly exit
    with suppress(Exception):  # without a shortcut, the next run is only slower
        run.prepare_the_next_run(shortcut, answer)


class _HookRun:
    """One run of the hook. The main thread answers, while a second thread watches the deadline."""

    def __init__(self, started: float, deadline: float) -> None:
        self._started = started
        self._deadline = deadline
        self._finishing = threading.Lock()
        self._has_finished = False
        self._state: LocalState | None = None
        self._event: Event | None = None
        self._empty_answer: Payload = {}
        self._request: Request | None = None

    def answer(self, arguments: list[str], data: bytes | None) -> Answer:
        if data is not None:
            threading.Thread(target=self._give_up_at_the_deadline, daemon=True).start()
        received = read_event(data or b"")
        if received:
            client, self._event = received
            self._empty_answer = client.say_nothing(self._event)
        config, only, mistake = _settings(vault_option(arguments))
        self._state = LocalState.of_vault(Router(config, only).first_present.root)

        if data is None:
            return Answer("timeout")
        if self._event is None or SUMMARISING in os.environ:
            return IGNORED
        if "--plugin" in arguments and is_hooked_without_the_plugin():
            return IGNORED
        request = Request(only, config, client, self._event, system_clock(), self._allow_more_time)
        from vault_tool.hook.respond import respond  # here, so that a failure to load it is logged

        if not mistake:
            self._request = request
            return respond(request)
        log_error(self._state, f"hook, {self._event.name}", mistake)
        request.problems.append(f"{mistake.message}. Nothing is synced until you {mistake.fix}")
        return respond(request)._replace(error=describe(mistake))

    def failure(self, error: Exception) -> Answer:
        if self._state:
            event_name = self._event.name if self._event else "no event"
            log_error(self._state, f"hook, {event_name}", error)
        return Answer("failed", error=describe(error))

    def finish(self, answer: Answer) -> bool:
        """Print the answer and log the run. Return False if the other thread got here first.

        Only the first caller does anything, so the deadline never cuts an answer short.
        """
        if not self._finishing.acquire(blocking=False):
            return False
        output = answer.output or self._empty_answer
        if output:
            with suppress(OSError), open(_STDOUT, "wb", closefd=False) as stdout:
                stdout.write(json.dumps(output).encode() + b"\n")
        if self._state:
            log_run(self._state, self._log_entry(answer))
        self._has_finished = True
        return True

    def prepare_the_next_run(self, shortcut: Shortcut, answer: Answer) -> None:
        if not self._request or answer.outcome == "failed":
            return
        if shortcut.is_valid and answer.is_spent:
            shortcut.note_as_spent()
        elif shortcut.folder and not shortcut.is_valid:
            from vault_tool.hook.leaving_shortcuts import leave_shortcut

            leave_shortcut(shortcut, self._request, time.monotonic() - self._started)

    def _give_up_at_the_deadline(self) -> None:
        while self._seconds_left() > 0:  # the deadline may have moved while we slept
            time.sleep(max(0, self._seconds_left()))
        if self.finish(Answer("timeout")) or self._has_finished:
            os._exit(0)

    def _allow_more_time(self) -> None:
        self._deadline = DEADLINE_TO_WRITE

    def _seconds_left(self) -> float:
        return self._started + self._deadline - time.monotonic()

    def _log_entry(self, answer: Answer) -> Run:
        entry = Run(
            time=format_time(system_clock()),
            outcome=answer.outcome,
            ms=round((time.monotonic() - self._started) * 1000),
            error=answer.error,
            scope=answer.scope,
            ids=answer.ids,
            briefed=answer.briefed,
        )
        if self._event:
            canary = self._event.session if self._event.is_canary else ""
            entry = entry._replace(event=self._event.name, canary=canary)
        return entry


def _settings(given: str | None) -> tuple[Config, Path | None, VaultError | None]:
    """Return the settings, the vault that stands alone if one does, and any mistake in the files.

    After a mistake, recall goes on with what can still be read, and nothing is written.
    """
    mistake = None
    try:
        config = load_config()
    except VaultError as error:
        config, mistake = salvage_config(), error
    try:
        all_vaults(config)
        return config, given_vault(given, config), mistake
    except VaultError as error:
        return salvage_config(), vault_path(given, config), mistake or error
