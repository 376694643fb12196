"""Tells whether a shell command has failed, in a client that reports it like any other result."""

import json
import os
import re
from collections.abc import Mapping

from vault_tool.clients.tools import text_in

_RESULT_KEYS = ("tool_response", "tool_result", "tool_output")
_TEXT_KEYS = ("llmContent", "text_result_for_llm")  # Gemini's and Copilot's
_EXIT_CODE = r"(?i)exit(?:ed with)?[ _]?code\W{0,3}(\d+)"
_WRAPPING = r"(?m)</?untrusted_context>|^Output: |^Process Group PGID: \d+|<shellId: [^>]*>"
_CERTAIN_SIGNS = r"command not found|Traceback \(most recent"
# How the last lines of a failed command tend to look.
_LIKELY_SIGNS = (
    r"(?im)^\W*(?:error|fatal|panic|failed|npm (?:err|error))\b"
    r"|(?:error|exception)(?:\[\w+\])?:"
    r"|no such file or directory|permission denied|connection refused|^make.*\*\*\*"
)
_LAST_CHARACTERS = 1500
_BYTES_OF_A_TRANSCRIPT = 256 * 1024


def error_of(payload: Mapping[str, object]) -> str:
    """Return what a failed command printed, given the event that follows it. Otherwise ""."""
    result = next((payload[key] for key in _RESULT_KEYS if payload.get(key)), "")
    if isinstance(result, dict) and "interrupted" in result:
        return ""  # this is Claude Code, which has an event of its own for a failure
    text = _text_of(result)
    if not text or not _has_failed(payload, text):
        return ""
    return re.sub(_WRAPPING, "", text).strip()


def last_lines_of(transcript: str) -> list[str]:
    """Return the end of a client's transcript, the latest line first."""
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - _BYTES_OF_A_TRANSCRIPT))
            return file.read().decode(errors="replace").split("\n")[::-1]
    except (OSError, ValueError):
        return []


def _text_of(result: object) -> str:
    if isinstance(result, dict):
        result = text_in(result, *_TEXT_KEYS) or json.dumps(result, ensure_ascii=False)
    text = str(result)
    if text.startswith("{"):
        return text.replace("\\n", "\n")
    return text


def _has_failed(payload: Mapping[str, object], text: str) -> bool:
    if "turn_id" in payload:
        return _has_failed_in_codex(payload, text)
    codes = re.findall(_EXIT_CODE, text)
    if codes:
        return str(codes[-1]) != "0"
    return bool(re.search(_CERTAIN_SIGNS, text))


def _has_failed_in_codex(payload: Mapping[str, object], text: str) -> bool:
    """Codex sends no exit code. Its transcript may have one, and otherwise the text has to tell.

    The transcript's form is not documented, so nothing depends on it.
    """
    its_entry = f'"type":"CommandExecution","id":"{text_in(payload, "tool_use_id")}"'
    for line in last_lines_of(text_in(payload, "transcript_path")):
        code = re.search(r'"exit_code":(-?\d+)', line) if its_entry in line else None
        if code:
            return code[1] != "0"
    ending = text[-_LAST_CHARACTERS:]
    if re.search(_CERTAIN_SIGNS, text) or re.search(_LIKELY_SIGNS, ending):
        return True
    return any(code != "0" for code in re.findall(_EXIT_CODE, text))
