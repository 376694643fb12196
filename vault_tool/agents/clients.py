"""Connecting agent clients to the vault, and disconnecting them."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from vault_tool.agents.settings import Edit, Settings, edit_settings, read_settings
from vault_tool.errors import VaultError
from vault_tool.machine.background import FOLLOW_CLAUDE, mark
from vault_tool.machine.config import claude_dir, load_config
from vault_tool.machine.processes import own_command

CLIENTS = ("claude",)
_EVENTS = ("UserPromptSubmit", "SessionStart", "Stop", "SessionEnd")
_OURS = re.compile(r"""vault[-_]tool(?:\.exe)?["']? (?:--vault .+ )?hook\b""")
# Exit code 2 from a broken interpreter would block the prompt, and silence would hide the fault.
_IF_BROKEN = """ || echo '{"systemMessage": "vault-tool is broken. Run: vault-tool doctor"}'"""


def is_found(client: str) -> bool:
    return claude_dir().is_dir() or "CLAUDE_CONFIG_DIR" in os.environ or bool(shutil.which(client))


def install(client: str, root: Path) -> list[Edit]:
    edits = plan_install(client, root)
    for edit in edits:
        edit.apply()
    mark(root, FOLLOW_CLAUDE)
    return edits


def plan_install(client: str, root: Path) -> list[Edit]:
    handler = {"type": "command", "command": hook_command(root), "timeout": 10}
    wanted = {event: {"hooks": [handler]} for event in _EVENTS}
    return [edit_settings(_settings_file(client), lambda settings: _set_hooks(settings, wanted))]


def plan_uninstall(client: str) -> list[Edit]:
    return [edit_settings(_settings_file(client), lambda settings: _set_hooks(settings, {}))]


def installed_command(client: str) -> str | None:
    """The command that the client runs for a prompt, as its settings have it."""
    settings = read_settings(_settings_file(client))[1]
    if settings.get("disableAllHooks"):
        message = f"`disableAllHooks` is set in {_settings_file(client)}"
        raise VaultError("settings", message, "remove that setting")
    try:
        groups = settings.get("hooks", {}).get("UserPromptSubmit", [])
        return next((h["command"] for g in groups for h in g.get("hooks", []) if _is_ours(h)), None)
    except (AttributeError, TypeError):
        return None


def hook_command(root: Path) -> str:
    """One string with an absolute path: the only form that every client runs."""
    is_usual = root == Path(load_config().vault).expanduser()
    python, *rest = own_command("hook", *([] if is_usual else ["--vault", root.as_posix()]))
    if sys.platform == "win32":
        return " ".join(f'"{w}"' if " " in w else w for w in (Path(python).as_posix(), *rest))
    return shlex.join([python, *rest]) + _IF_BROKEN


def _settings_file(client: str) -> Path:
    if client not in CLIENTS:
        raise VaultError("usage", f"unknown client {client!r}", f"use one of: {', '.join(CLIENTS)}")
    return claude_dir() / "settings.json"


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OURS.search(str(handler.get("command"))))


def _set_hooks(settings: Settings, wanted: dict[str, Settings]) -> None:
    """Leave just the ``wanted`` group of ours under each event, and all of the user's."""
    hooks = settings.setdefault("hooks", {}) if wanted else settings.get("hooks", {})
    had_any = bool(hooks)
    for event in {**hooks, **wanted}:
        groups = hooks.get(event, [])
        ours = [group for group in groups if any(map(_is_ours, group.get("hooks", [])))]
        if ours == ([wanted[event]] if event in wanted else []):
            continue
        for group in ours:
            group["hooks"] = [handler for handler in group["hooks"] if not _is_ours(handler)]
        kept = [group for group in groups if group.get("hooks") or group not in ours]
        hooks[event] = kept + ([wanted[event]] if event in wanted else [])
        if not hooks[event]:
            del hooks[event]
    if had_any and not hooks:
        del settings["hooks"]
