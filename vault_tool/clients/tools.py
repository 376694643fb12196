"""Works out what a tool call does.

A tool is known by its name, whichever client sends it, since not every event says whose it is.
"""

import re
from collections.abc import Mapping
from functools import cached_property

# Names are in lower case here, since clients differ in that.
_SHELL_TOOLS = ("bash", "powershell", "shell", "run_shell_command")
_EDIT_TOOLS = ("write", "edit", "multiedit", "notebookedit", "apply_patch", "write_file", "replace")
# What the clients call the arguments of those tools.
_PATH = ("file_path", "filePath", "notebook_path", "path")
_WHOLE_TEXT = ("content", "contents", "file_text")
_NEW_TEXT = ("new_string", "newString", "new_str", "new_source")
_OLD_TEXT = ("old_string", "oldString", "old_str")
_PATCH = ("command", "patchText", "input")
_MOST_FILES = 20  # of a call that has more, only the first are looked up
# Our command at the start of a shell command, under any of its spellings, and its option `--vault`.
_OUR_COMMAND = (
    r"""(?m)(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:uv run\s+|\S*python\S*\s+(?:-P\s+)?-m\s+)?"""
    r"""\S*vault[-_]tool(?:\.exe)?["']?\s+(?:--vault[ =]\S+\s+)?"""
)
_OUR_SEARCH_COMMAND = _OUR_COMMAND + r"(?:search|recall|graph\s+callers)\s+(?!--help)\S"
_OUR_SEARCH_TOOL = r"vault.tool[_-]+search$|^mcp:search$"
# `>`, `tee` or a PowerShell equivalent, and then the file, quoted or not.
_REDIRECT = (
    r"""(?:>>?\|?|\btee(?:\s+-\w+)*\s|\b(?:Out-File|Set-Content|Add-Content)(?:\s+-\w*Path)?\s)"""
    r"""\s*("[^"\n]+"|'[^'\n]+'|[^\s;&|<>()'"]+)"""
)
_FIRST_CD = r"\s*cd\s+([^\s;&]+)\s*(?:&&|;)"
_FILE_IN_A_PATCH = r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.+)$"


class Write:
    def __init__(self, path: str, new: str, old: str | None) -> None:
        """``old`` is what the new text replaces, or None if it replaces the whole file."""
        self.path = path
        self.new = new
        self.old = old


class ToolCall:
    def __init__(self, name: str, arguments: Mapping[str, object]) -> None:
        self._name = name.lower()
        self._input = arguments
        self.is_edit = self._name in _EDIT_TOOLS
        self.command = ""
        """Empty unless the tool is a shell."""
        if self._name in _SHELL_TOOLS:
            self.command = text_in(self._input, "command")

    @property
    def posix_command(self) -> str:
        if self._name == "powershell":
            from vault_tool.recall.cues.shell import from_powershell

            return from_powershell(self.command)
        return self.command

    @cached_property
    def writes(self) -> list[Write]:
        if self.command:
            return _redirects(self.command)
        if not self.is_edit:
            return []
        patch = text_in(self._input, *_PATCH)
        if "*** " in patch:
            return _patched_files(patch)
        return self._edits()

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

    def _path(self) -> str:
        return text_in(self._input, *_PATH)

    def _edits(self) -> list[Write]:
        if any(key in self._input for key in _WHOLE_TEXT):
            return [Write(self._path(), text_in(self._input, *_WHOLE_TEXT), old=None)]
        edits = self._input.get("edits")
        if not isinstance(edits, list):
            edits = [self._input]
        writes = []
        for edit in edits:
            if isinstance(edit, dict):
                new, old = text_in(edit, *_NEW_TEXT), text_in(edit, *_OLD_TEXT)
                writes.append(Write(self._path(), new, old))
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
