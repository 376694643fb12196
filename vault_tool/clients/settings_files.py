"""Editing a client's settings file without disturbing what else is in it."""

import json
import re
from collections.abc import Callable
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.memory.encoding import decode

Settings = dict[str, Any]


class Edit(NamedTuple):
    path: Path
    before: str
    after: str

    @property
    def diff(self) -> str:
        sides = self.before.splitlines(), self.after.splitlines()
        return "\n".join(unified_diff(*sides, str(self.path), str(self.path), lineterm="", n=1))

    def apply(self) -> None:
        if self.after != self.before:  # dotfile managers make these files links
            write_file(
                self.path.resolve(), self.after.encode(errors="backslashreplace"), mode=0o600
            )


def read_settings(path: Path) -> tuple[str, Settings]:
    try:
        text = decode(path.read_bytes()) if path.exists() else ""
        settings: Any = (
            tomlkit.parse(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}")
        )
    except ValueError as error:
        raise unreadable(path, f"it does not parse ({error})") from None
    if not isinstance(settings, dict):
        raise unreadable(path, "it is not a JSON object")
    return text, settings


def edit_settings(path: Path, *changes: Callable[[Settings], None]) -> Edit:
    text, settings = read_settings(path)
    original = json.dumps(settings, default=str)
    try:
        for change in changes:
            change(settings)
    except (AttributeError, TypeError):
        raise unreadable(path, "a section of it does not have the documented shape") from None
    if json.dumps(settings, default=str) == original:
        return Edit(path, text, text)
    if path.suffix == ".toml":
        return Edit(path, text, tomlkit.dumps(settings))
    indent = re.search(r"\n([ \t]+)", text)
    after = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    return Edit(path, text, after + "\n")


def unreadable(path: Path, why: str) -> VaultError:
    return VaultError("settings", f"{path} was left alone: {why}", "mend it, then run this again")
