"""Finds and changes our own entries in a client's `hooks` table, and leaves the user's alone.

Under each event a client lists entries. An entry is either one handler, with its `command`, or a
group that has its handlers under `hooks`.
"""

import re
from typing import Any

Settings = dict[str, Any]
"""A settings file, or a table within one."""
SERVER_NAME = "vault-tool"
TIMEOUT = 30
"""The seconds that a client gives the hook. The hook keeps a shorter deadline of its own."""
_OUR_COMMAND = r"""vault[-_]tool(?:\.exe)?["']? (?:--vault .+ )?hook\b"""


def grouped_entry(matcher: str, command: str, *, timeout: int) -> Settings:
    entry: Settings = {}
    if matcher:
        entry["matcher"] = matcher
    entry["hooks"] = [{"type": "command", "command": command, "timeout": timeout}]
    return entry


def our_command(settings: Settings, event: str) -> str | None:
    for entry in settings.get("hooks", {}).get(event, []):
        for handler in _handlers_of(entry):
            if _is_ours(handler):
                return str(handler["command"])
    return None


def set_our_entries(settings: Settings, wanted: dict[str, Settings]) -> None:
    """Replace our entries with the ``wanted`` ones, which are keyed by event."""
    hooks = settings.get("hooks", {})
    had_any = bool(hooks)
    for event in {**hooks, **wanted}:
        entries = hooks.get(event, [])
        ours = [wanted[event]] if event in wanted else []
        if not ours and not isinstance(entries, list):  # a setting, and not an event
            continue
        if [entry for entry in entries if _has_ours(entry)] == ours:
            continue
        hooks[event] = _without_ours(entries) + ours
        if not hooks[event]:
            del hooks[event]
    if hooks:
        settings["hooks"] = hooks
    elif had_any:
        del settings["hooks"]


def _without_ours(entries: list[Settings]) -> list[Settings]:
    kept = []
    for entry in entries:
        users_handlers = [handler for handler in _handlers_of(entry) if not _is_ours(handler)]
        if not _has_ours(entry):
            kept.append(entry)
        elif users_handlers:  # the user has added one of theirs to our group
            kept.append(entry | {"hooks": users_handlers})
    return kept


def _handlers_of(entry: Settings) -> list[Any]:
    return list(entry.get("hooks", [entry]))


def _has_ours(entry: Settings) -> bool:
    return any(map(_is_ours, _handlers_of(entry)))


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(re.search(_OUR_COMMAND, str(handler.get("command"))))
