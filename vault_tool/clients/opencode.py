"""OpenCode. It runs no hook commands, so a plugin sends its events in Claude Code's form."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from vault_tool.clients.events import Event, Payload, usual_event
from vault_tool.clients.hook_settings import SERVER_NAME, Settings
from vault_tool.clients.protocol import Client
from vault_tool.machine.client_folders import opencode_dir
from vault_tool.machine.files import read_text

_SETTINGS_FILES = ("opencode.json", "opencode.jsonc")
_COMMAND_IN_THE_PLUGIN = r"(?m)^const COMMAND = (\[.*\])$"


class OpenCode(Client):
    name = "opencode"
    hooked_events: Mapping[str, str] = {}
    allows_comments = True
    mcp_table = "mcp"
    shell_variables = ("OPENCODE",)

    def folder(self) -> Path:
        return opencode_dir()

    def hooks_file(self) -> Path:
        return opencode_dir() / "plugins" / "vault-tool.js"

    def mcp_file(self) -> Path:
        """It reads both files. Choose the one that has our server, or else one that exists."""
        files = [opencode_dir() / name for name in _SETTINGS_FILES]
        return max(files, key=lambda file: (f'"{SERVER_NAME}"' in read_text(file), file.exists()))

    def own_hooks_text(self, command: list[str]) -> str:
        from vault_tool.shipped import shipped

        plugin = read_text(shipped("hooks/opencode-plugin.js"))
        line = f"const COMMAND = {json.dumps(command)}"
        return re.sub(_COMMAND_IN_THE_PLUGIN, lambda _: line, plugin)

    def mcp_entry(self, command: list[str], env: dict[str, str], *, is_new: bool) -> Settings:
        entry: Settings = {"type": "local", "command": command}
        if env:
            entry["environment"] = env
        return entry

    def installed_command(self) -> str | None:
        from vault_tool.clients.hook_command import for_this_system

        command = self._command_in_the_plugin()
        return for_this_system(command, {}) if command else None

    def outdated_setting(self) -> str | None:
        if read_text(self.hooks_file()) != self.own_hooks_text(self._command_in_the_plugin()):
            return "the plugin was changed, or is from another release"
        return None

    def read_event(self, payload: Payload) -> Event | None:
        if payload.get("client") == self.name:
            return usual_event(payload)
        return None

    def already_loaded(self, cwd: Path) -> str:
        return read_text(opencode_dir() / "AGENTS.md")

    def _command_in_the_plugin(self) -> list[str]:
        found = re.search(_COMMAND_IN_THE_PLUGIN, read_text(self.hooks_file()))
        try:
            return [str(word) for word in json.loads(found[1])] if found else []
        except ValueError:
            return []
