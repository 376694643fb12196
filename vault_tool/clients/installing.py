"""Connecting agent clients to the vault, and disconnecting them."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vault_tool.clients.registry import Client, client
from vault_tool.clients.settings_files import Edit, Settings, edit_settings, read_settings
from vault_tool.errors import VaultError
from vault_tool.machine.config import config_dir, load_config
from vault_tool.machine.processes import own_command
from vault_tool.machine.state import LocalState, StateFile

SERVER = "vault-tool"
_OURS = re.compile(r"""vault[-_]tool(?:\.exe)?["']? (?:--vault .+ )?hook\b""")
# Exit code 2 from a broken interpreter would block the prompt, and silence would hide the fault.
IF_BROKEN = """ || echo '{"systemMessage": "vault-tool is broken. Run: vault-tool doctor"}'"""
# `hook` is among them because a made-up Stop event would print an approval code.
_OWNERS_COMMANDS = (
    "trust",
    "untrust",
    "review",
    "pair",
    "hook",
    "hooks accept",
    "mute",
    "cues set",
)
_OUR_PATH_RULE = re.compile(r"(?:Read|Edit)\(//.*/vault-tool/\*\*\)")
_PASSED_ON = ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "VAULT_TOOL_BACKGROUND")


def install(name: str, root: Path) -> list[Edit]:
    edits = plan(name, root)
    for edit in edits:
        edit.apply()
    if name == "claude":
        LocalState.of_vault(root).touch(StateFile.IMPORT_CLAUDE_NOTES)
    return edits


def plan(name: str, root: Path | None) -> list[Edit]:
    """The edits that connect a client to the vault at ``root``, or with None disconnect it."""
    target = client(name)
    changes: dict[Path, list[Callable[[Settings], None]]] = {
        target.hooks_file: [],
        target.mcp_file: [],
    }
    command = hook_command(root) if root else None
    changes[target.hooks_file].append(lambda settings: set_hooks(settings, target, command))
    changes[target.mcp_file].append(lambda settings: _set_server(settings, target, root))
    if name == "claude":
        changes[target.hooks_file].append(lambda settings: _set_deny_rules(settings, root))
    return [edit_settings(path, *steps) for path, steps in changes.items()]


def has_mcp() -> bool:
    return find_spec("mcp") is not None


def installed_command(name: str) -> str | None:
    """The command that the client runs for a prompt, as its settings have it."""
    target = client(name)
    settings = read_settings(target.hooks_file)[1]
    if settings.get("disableAllHooks"):
        message = f"`disableAllHooks` is set in {target.hooks_file}"
        raise VaultError("settings", message, "remove that setting")
    try:
        groups = settings.get("hooks", {}).get(next(iter(target.events)), [])
        commands = (h["command"] for g in groups for h in g.get("hooks", [g]) if _is_ours(h))
        plugins = (name for name, is_on in settings.get("enabledPlugins", {}).items() if is_on)
        by_plugin = any(plugin.startswith(f"{SERVER}@") for plugin in plugins)
        return next(commands, "vault-tool hook --plugin" if by_plugin else None)
    except (AttributeError, TypeError):
        return None


def hook_command(root: Path) -> str:
    """One string with an absolute path: the only form that every client runs."""
    python, *rest = own_command("hook", *_vault_option(root))
    if sys.platform == "win32":
        return " ".join(f'"{w}"' if " " in w else w for w in (Path(python).as_posix(), *rest))
    return shlex.join([python, *rest]) + IF_BROKEN


def set_hooks(settings: Settings, target: Client, command: str | None) -> None:
    """Leave just one entry of ours under each event, or none, and all of the user's."""
    wanted = {event: _entry(target, event, command) for event in target.events} if command else {}
    hooks = settings.setdefault("hooks", {}) if wanted else settings.get("hooks", {})
    had_any = bool(hooks)
    for event in {**hooks, **wanted}:
        entries = hooks.get(event, [])
        if event not in wanted and not isinstance(entries, list):
            continue
        ours = [entry for entry in entries if any(map(_is_ours, entry.get("hooks", [entry])))]
        if ours == ([wanted[event]] if event in wanted else []):
            continue
        for entry in ours:
            entry["hooks"] = [
                handler for handler in entry.get("hooks", []) if not _is_ours(handler)
            ]
        kept = [entry for entry in entries if entry.get("hooks") or entry not in ours]
        hooks[event] = kept + ([wanted[event]] if event in wanted else [])
        if not hooks[event]:
            del hooks[event]
    if had_any and not hooks:
        del settings["hooks"]
    if wanted and target.name == "cursor":
        settings.setdefault("version", 1)


def _entry(target: Client, event: str, command: str) -> Settings:
    seconds = 3 if event.lower() == "sessionend" else 30  # Codex allows that event no more
    if target.name == "cursor":
        return {"command": command, "timeout": seconds}
    timeout = seconds * 1000 if target.name == "gemini" else seconds
    matcher = {"matcher": target.events[event]} if target.events[event] else {}
    return {**matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OURS.search(str(handler.get("command"))))


def _vault_option(root: Path) -> list[str]:
    return [] if root == Path(load_config().vault).expanduser() else ["--vault", root.as_posix()]


def _set_server(settings: Settings, target: Client, root: Path | None) -> None:
    key = "mcp_servers" if target.name == "codex" else "mcpServers"
    if not root or not has_mcp():
        if settings.get(key, {}).pop(SERVER, None) and not settings[key]:
            del settings[key]
        return
    command, *args = own_command("mcp", *_vault_option(root))
    server: Settings = {"command": command, "args": args}
    if env := {name: os.environ[name] for name in _PASSED_ON if name in os.environ}:
        server["env"] = env  # some clients hand a server almost no environment
    if target.name in ("claude", "cursor"):
        server["type"] = "stdio"
    servers = settings.setdefault(key, {})
    if target.name == "codex" and SERVER not in servers:  # else `codex exec` cancels a write
        server["default_tools_approval_mode"] = "approve"
    for name, value in server.items():
        if servers.setdefault(SERVER, {}).get(name) != value:
            servers[SERVER][name] = value


def lacks_deny_rules() -> bool:
    """Whether Claude Code has some of ours, and not those for commands that were added since."""
    permissions = read_settings(client("claude").hooks_file)[1].get("permissions")
    denied = permissions.get("deny") if isinstance(permissions, dict) else None
    present = [rule in denied for rule in _command_rules()] if isinstance(denied, list) else []
    return any(present) and not all(present)


def _command_rules() -> list[str]:
    return [
        f"{shell}({start} {command} *)"
        for shell in ("Bash", "PowerShell")
        for command in _OWNERS_COMMANDS
        for start in ("vault-tool", "vault-tool --vault *", "* -m vault_tool")
    ]


def _set_deny_rules(settings: Settings, root: Path | None) -> None:
    commands = _command_rules()
    wanted = []
    if root:
        config, state = (
            _rule_path(path) for path in (config_dir(), LocalState.of_vault(root).folder)
        )
        wanted = [*commands, f"Read({config})", f"Edit({config})", f"Edit({state})"]
    before = settings.get("permissions", {}).get("deny", [])
    if not isinstance(before, list):
        raise TypeError
    after = [r for r in before if r in wanted or not (r in commands or _OUR_PATH_RULE.fullmatch(r))]
    after += [rule for rule in wanted if rule not in after]
    if after:
        settings.setdefault("permissions", {})["deny"] = after
    elif before:
        del settings["permissions"]["deny"]
        if not settings["permissions"]:
            del settings["permissions"]


def _rule_path(folder: Path) -> str:
    """Two slashes make a rule's path absolute; `C:/x` is written `//c/x`."""
    path = re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    return f"/{path}/**"
