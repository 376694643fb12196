"""Claude Code."""

import json
import os
import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path

from vault_tool.clients import events
from vault_tool.clients.events import Event, Payload, usual_event
from vault_tool.clients.hook_settings import Settings
from vault_tool.clients.protocol import Client
from vault_tool.clients.tools import text_in
from vault_tool.machine.client_folders import claude_dir
from vault_tool.machine.config import config_dir
from vault_tool.machine.files import read_json
from vault_tool.machine.state import LocalState

_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_ANY_SHELL = "|".join(_SHELLS)
# The agent is denied these. With `hook`, it could make up an event that prints an approval code.
_OWNERS_COMMANDS = (
    "trust",
    "untrust",
    "review",
    "pair",
    "hook",
    "hooks accept",
    "mute",
    "confirm",
    "cues set",
    "purge",
    "move",
    "share",
    "vaults",
    "project forget",
)
# Other options may come before these or after them.
_OWNERS_OPTIONS = ("sync *--accept-purge*", "setup *--pair*")
_WAYS_TO_RUN_US = ("vault-tool", "vault-tool --vault *", "* -m vault_tool")
_OUR_PATH_RULE = r"(?:Read|Edit)\(//.*/vault-tool/\*\*\)"


class ClaudeCode(Client):
    name = "claude"
    hooked_events: Mapping[str, str] = {
        "UserPromptSubmit": "",
        "SessionStart": "",
        "SubagentStart": "",
        "PreToolUse": "|".join([*_SHELLS, "Read", *_EDITORS]),
        "PostToolUse": f"^({_ANY_SHELL}|mcp__.*vault-tool__search)$",
        "PostToolUseFailure": _ANY_SHELL,
        "Stop": "",
        "SessionEnd": "",
    }
    saves_notes = True
    shell_variables = ("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION")
    session_variable = "CLAUDE_CODE_SESSION_ID"
    project_variable = "CLAUDE_PROJECT_DIR"
    can_offer_approval = True

    def folder(self) -> Path:
        return claude_dir()

    def hooks_file(self) -> Path:
        return claude_dir() / "settings.json"

    def mcp_file(self) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"

    def is_on_this_machine(self) -> bool:
        return "CLAUDE_CONFIG_DIR" in os.environ or super().is_on_this_machine()

    def hook_entry(self, event: str, command: str, seconds: int) -> Settings:
        from vault_tool.clients.hook_command import needs_powershell

        entry = super().hook_entry(event, command, seconds)
        if needs_powershell(command):  # it would choose Git Bash, where that is installed
            entry["hooks"][0]["shell"] = "powershell"
        return entry

    def mcp_entry(self, command: list[str], env: dict[str, str], *, is_new: bool) -> Settings:
        return super().mcp_entry(command, env, is_new=is_new) | {"type": "stdio"}

    def edit_other_settings(self, settings: Settings, root: Path | None) -> None:
        """Keep the agent from the owner's commands, the keys and the local state."""
        wanted = []
        if root:
            config = _rule_path(config_dir())
            state = _rule_path(LocalState.of_vault(root).folder)
            wanted = [*_command_rules(), f"Read({config})", f"Edit({config})", f"Edit({state})"]
        _set_deny_rules(settings, wanted)

    def installed_command(self) -> str | None:
        command = super().installed_command()
        if not command and _has_our_plugin(self.read_settings(self.hooks_file())):
            return "vault-tool hook --plugin"
        return command

    def switch_that_is_off(self) -> str | None:
        if self.read_settings(self.hooks_file()).get("disableAllHooks"):
            return f"`disableAllHooks` is set in {self.hooks_file()}"
        return None

    def outdated_setting(self) -> str | None:
        denied = self.read_settings(self.hooks_file()).get("permissions", {}).get("deny", [])
        present = [rule in denied for rule in _command_rules()]
        if any(present) and not all(present):
            return "the deny rules are from an earlier release, and miss some of your commands"
        return None

    def read_event(self, payload: Payload) -> Event:
        """Read any event that no other client has claimed, since several copy Claude Code's."""
        event = usual_event(payload)
        has_claudes_transcript = ".claude" in text_in(payload, "transcript_path")
        is_sent_by_no_other = event.name in (events.PROMPT, events.TURN_END)
        return event._replace(is_sender_certain=has_claudes_transcript or is_sent_by_no_other)

    def already_loaded(self, cwd: Path) -> str:
        from vault_tool.machine.claude_notes import loaded_memory_md  # few events need it

        return loaded_memory_md(cwd)


def is_hooked_without_the_plugin() -> bool:
    """Whether `install claude` has added our hook. If so, the plugin's own hook does nothing."""
    hooks = read_json(ClaudeCode().hooks_file()).get("hooks")
    return "vault_tool hook" in json.dumps(hooks)


def _has_our_plugin(settings: Settings) -> bool:
    plugins = settings.get("enabledPlugins", {})
    return any(is_on and name.startswith("vault-tool@") for name, is_on in plugins.items())


def _command_rules() -> list[str]:
    rules = []
    for shell, start in product(_SHELLS, _WAYS_TO_RUN_US):
        for command in _OWNERS_COMMANDS:
            rules.append(f"{shell}({start} {command} *)")
            # A last ` *` also matches the bare command, but only in a rule with no other `*`.
            if "*" in start:
                rules.append(f"{shell}({start} {command})")
        rules += [f"{shell}({start} {option})" for option in _OWNERS_OPTIONS]
    return rules


def _set_deny_rules(settings: Settings, wanted: list[str]) -> None:
    """Replace our deny rules with the ``wanted`` ones, and keep the user's own."""
    before = settings.get("permissions", {}).get("deny", [])
    if not isinstance(before, list):
        raise TypeError  # `plan_edit` reports this as a file of the wrong shape
    after = [rule for rule in before if rule in wanted or not _is_our_rule(rule)]
    after += [rule for rule in wanted if rule not in after]
    if after:
        settings.setdefault("permissions", {})["deny"] = after
    elif before:
        del settings["permissions"]["deny"]
        if not settings["permissions"]:
            del settings["permissions"]


def _is_our_rule(rule: str) -> bool:
    return rule in _command_rules() or bool(re.fullmatch(_OUR_PATH_RULE, rule))


def _rule_path(folder: Path) -> str:
    """Write a folder as a deny rule needs it: `/a/b` as `//a/b/**`, and `C:/x` as `//c/x/**`."""
    path = re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    return f"/{path}/**"
