"""Works out what a tool call does.

A tool is known by its name, whichever client sends it, since not every event says whose it is.
"""

import json
import re
from collections.abc import Mapping
from functools import cached_property

_SHELL_TOOLS = ("Bash", "PowerShell", "Shell", "run_shell_command")
_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "apply_patch", "write_file", "replace")
_MOST_FILES = 20  # of a call that has more, only the first are looked up
# Our command at the start of a shell command, under any of its spellings, and its option `--vault`.
_OUR_COMMAND = (
    r"""(?m)(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:uv run\s+|\S*python\S*\s+(?:-P\s+)?-m\s+)?"""
    r"""\S*vault[-_]tool(?:\.exe)?["']?\s+(?:--vault[ =]\S+\s+)?"""
)
_OUR_SEARCH_COMMAND = _OUR_COMMAND + r"(?:search|recall|graph\s+callers)\s+(?!--help)\S"
_OUR_SEARCH_TOOL = r"vault.tool_+search$|^MCP:search$"
# `>`, `tee` or a PowerShell equivalent, and then the file, quoted or not.
_REDIRECT = (
    r"""(?:>>?\|?|\btee(?:\s+-\w+)*\s|\b(?:Out-File|Set-Content|Add-Content)(?:\s+-\w*Path)?\s)"""
    r"""\s*("[^"\n]+"|'[^'\n]+'|[^\s;&|<>()'"]+)"""
)
_FIRST_CD = r"\s*cd\s+([^\s;&]+)\s*(?:&&|;)"
_FILE_IN_A_PATCH = r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.+)$"
_SIGNS_OF_FAILURE = (
    r"(?i)exit(?:ed with)?[ _]?code\W{0,3}[1-9]|command not found|Traceback \(most recent"
)


class Write:
    def __init__(self, path: str, new: str, old: str | None) -> None:
        """``old`` is what the new text replaces, or None if it replaces the whole file."""
        self.path = path
        self.new = new
        self.old = old


class ToolCall:
    def __init__(self, name: str, arguments: Mapping[str, object]) -> None:
        self._name = name
        self._input = arguments
        self.is_edit = name in _EDIT_TOOLS
        self.command = ""
        """Empty unless the tool is a shell."""
        if name in _SHELL_TOOLS:
            self.command = text_in(self._input, "command")

    @property
    def posix_command(self) -> str:
        if self._name == "PowerShell":
            from vault_tool.recall.cues.shell import from_powershell

            return from_powershell(self.command)
        return self.command

    @cached_property
    def writes(self) -> list[Write]:
        if self.command:
            return _redirects(self.command)
        if self._name == "apply_patch":
            return _patched_files(text_in(self._input, "command"))
        if self.is_edit:
            return self._edits()
        return []

    @cached_property
    def files(self) -> list[str]:
        """The paths that the call writes, or else the path that it reads."""
        paths = [write.path for write in self.writes] or [self._path()]
        return [path for path in dict.fromkeys(paths) if path][:_MOST_FILES]

    def runs_our_command(self) -> bool:
        return bool(re.search(_OUR_COMMAND, self.command))

    def is_our_search(self) -> bool:
        if self.command:  # the pattern is slow to compile, so a quick test comes first
            return "vault" in self.command and bool(re.search(_OUR_SEARCH_COMMAND, self.command))
        return bool(re.search(_OUR_SEARCH_TOOL, self._name))

    def error_in(self, result: object) -> str:
        """Return the error text of a failed call, or "". Most clients report it like any result."""
        # Only Claude Code's results have this key, and it has an event of its own for a failure.
        is_a_success = isinstance(result, dict) and "interrupted" in result
        if not self.command or is_a_success:
            return ""
        if not isinstance(result, str):
            result = json.dumps(result, ensure_ascii=False)
        if not re.search(_SIGNS_OF_FAILURE, result):
            return ""
        return str(result).replace("\\n", "\n")

    def _path(self) -> str:
        return text_in(self._input, "file_path", "notebook_path", "path")

    def _edits(self) -> list[Write]:
        if "content" in self._input or "contents" in self._input:
            return [Write(self._path(), text_in(self._input, "content", "contents"), old=None)]
        edits = self._input.get("edits")
        if not isinstance(edits, list):
            edits = [self._input]
        writes = []
        for edit in edits:
            if isinstance(edit, dict):
                new = text_in(edit, "new_string", "new_source")
                writes.append(Write(self._path(), new, text_in(edit, "old_string")))
        return writes


def text_in(table: Mapping[str, object], *keys: str) -> str:
    """Return the value of the first of these keys that holds a string, or else ""."""
    for key in keys:
        value = table.get(key)
        if isinstance(value, str):
            return value
    return ""


def _redirects(command: str) -> list[Write]:
    """Return a command's redirects. Its output is unknown, so its own text is used instead."""
    if not any(sign in command for sign in (">", "tee", "Out-File", "-Content")):
        return []  # the patterns are slow to compile
    cd = re.match(_FIRST_CD, command)
    writes = []
    for target in re.findall(_REDIRECT, command):
        path = target.strip("\"'")
        if path == "$null":
            continue
        if cd and not path.startswith("/"):
            path = cd[1].strip("\"'") + "/" + path
        if not path.startswith("/dev/"):
            writes.append(Write(path, new=command, old=""))
    return writes


def _patched_files(patch: str) -> list[Write]:
    _, *paths_and_hunks = re.split(_FILE_IN_A_PATCH, patch)
    writes = []
    for path, hunks in zip(paths_and_hunks[::2], paths_and_hunks[1::2], strict=True):
        added = "\n".join(re.findall(r"(?m)^\+(.*)", hunks))
        removed = "\n".join(re.findall(r"(?m)^-(.*)", hunks))
        writes.append(Write(path.strip(), added, removed))
    return writes
