"""What a tool call does, whichever client's tool it is."""

import json
import re
from typing import NamedTuple

from vault_tool.clients.events import Event, first_text
from vault_tool.recall.cues.shell import from_powershell

_SHELLS = ("Bash", "PowerShell", "Shell", "run_shell_command")
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "write_file", "replace")
_OURS = (
    r"""(?m)(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:uv run\s+|\S*python\S*\s+(?:-P\s+)?-m\s+)?"""
    r"""\S*vault[-_]tool(?:\.exe)?["']?\s+(?:--vault[ =]\S+\s+)?"""
)
_REDIRECT = (
    r"""(?:>>?\|?|\btee(?:\s+-\w+)*\s|\b(?:Out-File|Set-Content|Add-Content)(?:\s+-\w*Path)?\s)"""
    r"""\s*("[^"\n]+"|'[^'\n]+'|[^\s;&|<>()'"]+)"""
)
_FAILED = r"(?i)exit(?:ed with)?[ _]?code\W{0,3}[1-9]|command not found|Traceback \(most recent"


class Write(NamedTuple):
    path: str
    new: str
    old: str | None
    """What the new text replaces; None if it replaces the whole file."""


def command_of(event: Event) -> str:
    return first_text(event.tool_input, "command") if event.text("tool_name") in _SHELLS else ""


def shell_line(event: Event) -> str:
    """The command, in a POSIX shell's syntax."""
    if event.text("tool_name") == "PowerShell":
        return from_powershell(command_of(event))
    return command_of(event)


def files_of(event: Event) -> list[str]:
    """Those that the call writes, or else the one that it reads."""
    paths = [write.path for write in writes_of(event)] or [_path(event)]
    return [path for path in dict.fromkeys(paths) if path]


def is_edit(event: Event) -> bool:
    return event.text("tool_name") in (*_EDITORS, "apply_patch")


def is_ours(event: Event) -> bool:
    return bool(re.search(_OURS, command_of(event)))


def is_recall(event: Event) -> bool:
    by_shell = re.search(
        _OURS + r"(?:search|recall|graph\s+callers)\s+(?!--help)\S", command_of(event)
    )
    return bool(by_shell or re.search(r"vault.tool_+search$|^MCP:search$", event.text("tool_name")))


def error_of(event: Event) -> str:
    """Claude Code has an event for a failure. The others report it as any other result."""
    if event.name == "PostToolUseFailure":
        return "" if event.payload.get("is_interrupt") else event.text("error")
    result = event.payload.get("tool_response", event.payload.get("tool_output"))
    if not command_of(event) or (isinstance(result, dict) and "interrupted" in result):
        return ""
    text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    return text.replace("\\n", "\n") if re.search(_FAILED, text) else ""


def writes_of(event: Event) -> list[Write]:
    given, tool = event.tool_input, event.text("tool_name")
    if command := command_of(event):
        folder = re.match(r"\s*cd\s+([^\s;&]+)\s*(?:&&|;)", command)
        prefix = folder[1].strip("\"'") + "/" if folder else ""
        targets = (target.strip("\"'") for target in re.findall(_REDIRECT, command))
        paths = (t if t.startswith("/") else prefix + t for t in targets if t != "$null")
        return [Write(path, command, "") for path in paths if not path.startswith("/dev/")]
    if tool == "apply_patch":
        parts = re.split(
            r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.+)$", first_text(given, "command")
        )
        return [
            Write(path.strip(), *("\n".join(re.findall(f"(?m)^[{s}](.*)", patch)) for s in "+-"))
            for path, patch in zip(parts[1::2], parts[2::2], strict=True)
        ]
    if tool not in _EDITORS:
        return []
    if "content" in given or "contents" in given:
        return [Write(_path(event), first_text(given, "content", "contents"), None)]
    edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
    return [
        Write(
            _path(event),
            first_text(edit, "new_string", "new_source"),
            first_text(edit, "old_string"),
        )
        for edit in edits
        if isinstance(edit, dict)
    ]


def _path(event: Event) -> str:
    return first_text(event.tool_input, "file_path", "notebook_path", "path")
