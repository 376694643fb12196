"""Edits a client's settings file, in JSON or TOML, without disturbing what else is in it."""

import codecs
import json
from collections.abc import Callable, Iterable
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from vault_tool.clients.hook_settings import Settings
from vault_tool.clients.json_text import loads_with_comments, with_value
from vault_tool.errors import VaultError
from vault_tool.machine.files import read_text, write_file
from vault_tool.memory.encoding import decode


class SettingsEdit(NamedTuple):
    path: Path
    before: str
    after: str
    """Empty if the file is to be deleted."""

    @property
    def diff(self) -> str:
        before, after = self.before.splitlines(), self.after.splitlines()
        name = str(self.path)
        return "\n".join(unified_diff(before, after, name, name, lineterm="", n=1))

    def apply(self) -> None:
        if self.after == self.before:
            return
        if not self.after and not self.path.is_symlink():
            self.path.unlink()
            return
        target = self.path.resolve()  # dotfile managers make these files links
        saved = target.read_bytes() if target.exists() else b""
        text = self.after.replace("\n", "\r\n") if b"\r\n" in saved else self.after
        encoding = "utf-8-sig" if saved.startswith(codecs.BOM_UTF8) else "utf-8"
        write_file(target, text.encode(encoding, errors="backslashreplace"), mode=0o600)


def read_settings(path: Path, *, with_comments: bool) -> tuple[str, Settings]:
    """Return the file's text and what it says. A missing file is an empty one.

    Raises VaultError if the file does not parse, or is not a JSON object.
    """
    settings: Any
    try:
        text = decode(path.read_bytes()) if path.exists() else ""
        if path.suffix == ".toml":
            settings = tomlkit.parse(text)
        elif not text.strip():
            settings = {}
        elif with_comments:
            settings = loads_with_comments(text)
        else:
            settings = json.loads(text)
    except ValueError as error:
        raise _left_alone(path, f"it does not parse ({error})") from None
    if not isinstance(settings, dict):
        raise _left_alone(path, "it is not a JSON object")
    return text, settings


def plan_edit(
    path: Path, changes: Iterable[Callable[[Settings], None]], *, with_comments: bool
) -> SettingsEdit:
    """Work out the file's new text, and write nothing yet."""
    text, settings = read_settings(path, with_comments=with_comments)
    as_it_was = json.dumps(settings, default=str)
    try:
        for change in changes:
            change(settings)
    except (AttributeError, TypeError):
        why = "its hooks, permissions or MCP servers do not have the documented shape"
        raise _left_alone(path, why) from None
    if json.dumps(settings, default=str) == as_it_was:
        return SettingsEdit(path, text, text)
    if path.suffix == ".toml":
        return SettingsEdit(path, text, tomlkit.dumps(settings))
    return SettingsEdit(path, text, with_value(text, settings))


def plan_own_file(path: Path, text: str) -> SettingsEdit:
    """Plan to replace a file that is ours alone. An empty text deletes it."""
    return SettingsEdit(path, read_text(path), text)


def _left_alone(path: Path, why: str) -> VaultError:
    return VaultError("settings", f"{path} was left alone: {why}", "mend it, then run this again")
