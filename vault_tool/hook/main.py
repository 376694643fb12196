"""`vault-tool hook`: one client event in, at most one JSON object out, and always exit 0."""

import threading
import time
from contextlib import suppress

from vault_tool.hook.shortcut import Shortcut

DEADLINE = 3.0
"""Seconds after which the hook gives up and exits without an answer."""
_MOST_EVENT_BYTES = 32 * 1024 * 1024
_STDIN = 0


def run_hook(arguments: list[str]) -> int:
    first_look = FirstLook(arguments)
    first_look.start()
    first_look.join(DEADLINE)
    if not first_look.has_answered:
        from vault_tool.hook.stand_ins import import_hashlib_quickly, import_pathlib_quickly

        import_pathlib_quickly()
        import_hashlib_quickly()
        from vault_tool.hook.full_run import run_in_full

        run_in_full(arguments, first_look.event, first_look.shortcut, first_look.started, DEADLINE)
    return 0


class FirstLook(threading.Thread):
    """Reads the event, and tries the shortcut. It is a thread because either may never end."""

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(daemon=True)
        self.started = time.monotonic()
        self.event: bytes | None = None
        self.shortcut = Shortcut(arguments)
        self.has_answered = False

    def run(self) -> None:
        try:
            with open(_STDIN, "rb", closefd=False) as stdin:
                self.event = stdin.read(_MOST_EVENT_BYTES)
        except OSError:
            self.event = b""
        with suppress(Exception):  # the full run meets the same fault, and logs it
            self.has_answered = self.shortcut.answer(self.event, self.started)
