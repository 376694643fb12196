"""Runs the user's summariser: a command that takes a task, and answers with a JSON object."""

import json
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from typing import Any

from vault_tool.errors import VaultError, reason_of
from vault_tool.machine.config import Config, config_file
from vault_tool.machine.processes import SUMMARISING, clean_environment, detached
from vault_tool.memory.display import cut

_TIMEOUT_SECONDS = 180


class Summariser:
    def __init__(self, config: Config) -> None:
        self.command = config.summariser
        """Empty if there is no summariser, as when the default one is not installed.

        A command that the user chose is kept even if it is missing, so that it fails visibly.
        """
        if self.command == Config().summariser and not shutil.which(self.command[0]):
            self.command = ()

    def banner(self) -> str:
        if self.command:
            return f"capture={self.command[0]} [available]"
        why = f"there is no summariser; fix: set one in {config_file()}"
        return f"capture=extractive [DEGRADED: {why}]"

    def ask(self, task: str, retry: str) -> dict[str, Any]:
        """Run the summariser on a task and return its answer, which is not to be trusted.

        Raises VaultError if it fails. ``retry`` is the command that the error tells the user to
        run.
        """
        try:
            output = self._run(task)
            answer = _claudes_result_in(output) or _json_in(output)
            if not isinstance(answer.get("result"), str):  # it is not wrapped as `claude -p` does
                return answer
            if answer.get("is_error"):
                raise _NoAnswerError(cut(answer["result"], 200))
            return _json_in(answer["result"])
        except _NoAnswerError as error:
            raise summariser_failed(str(error), retry) from None

    def _run(self, task: str) -> str:
        # Without the first variable, Claude Code would read and send any file named as @path.
        env = clean_environment() | {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", SUMMARISING: "1"}
        program, *arguments = self.command
        try:
            with tempfile.TemporaryDirectory() as empty_folder:
                done = subprocess.run(
                    [shutil.which(program) or program, *arguments],
                    input=task.encode(),
                    capture_output=True,
                    cwd=empty_folder,
                    env=env,
                    timeout=_TIMEOUT_SECONDS,
                    **detached(),
                )
        except OSError as error:
            raise _NoAnswerError(reason_of(error)) from None
        except subprocess.TimeoutExpired:
            raise _NoAnswerError(f"no answer in {_TIMEOUT_SECONDS} s") from None
        output = str(done.stdout.decode(errors="replace"))
        if done.returncode:
            result = _claudes_result_in(output).get("result")
            complaint = result or done.stderr.decode(errors="replace") or output
            raise _NoAnswerError(cut(complaint.strip(), 200))
        return output


def summariser_failed(why: str, retry: str) -> VaultError:
    fix = f"check `summariser` in {config_file()}, then: {retry}"
    if re.search(r"(?i)not logged in|/login", why):
        fix = f"start `claude` and log in, then: {retry}"
    return VaultError("summariser", f"the summariser failed, so its work waits: {why}", fix)


class _NoAnswerError(Exception):
    pass


def _claudes_result_in(output: str) -> dict[str, Any]:
    """Return the message in which `claude -p` wraps its answer, or an empty dict."""
    with suppress(ValueError, RecursionError):
        message = json.loads(output)
        if isinstance(message, list) and message:  # with `verbose` set, it prints every message
            message = message[-1]
        if isinstance(message, dict) and isinstance(message.get("result"), str):
            return message
    return {}


def _json_in(text: str) -> dict[str, Any]:
    """Return the JSON object that starts at the first `{`, or raise `_NoAnswerError`.

    The text around it is ignored, since models like to wrap the object in a fence or a sentence.
    """
    try:
        found, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
        # This round trip replaces any lone surrogate, which could not be saved as UTF-8.
        valid_unicode = json.dumps(found, ensure_ascii=False).encode(errors="replace")
        return dict(json.loads(valid_unicode))
    except (ValueError, RecursionError):
        raise _NoAnswerError("its answer is not JSON") from None
