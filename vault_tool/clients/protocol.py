"""What the tool needs to know of an agent client."""

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from vault_tool.clients.events import Event, Payload
from vault_tool.clients.hook_settings import Settings, grouped_entry, our_command


class Client(Protocol):
    """A client subclasses this.

    The default hook entries and answers have Claude Code's form, since most clients copy it.
    """

    # Connecting it.

    name: str
    """What the user types after `install`. It is also the name of the client's own command."""
    hooked_events: Mapping[str, str]
    """The events to hook, by the client's names for them. The event for a prompt must come first.

    Each value is a pattern for the tools that should fire the event, or "" for all.
    """
    advice: str = ""
    """What the user should know after `install`."""
    allows_comments: bool = False
    """Whether its JSON files may have comments."""
    mcp_table: str = "mcpServers"
    """The key under which its settings list MCP servers."""

    @abstractmethod
    def folder(self) -> Path:
        """Return the folder of its settings."""

    @abstractmethod
    def hooks_file(self) -> Path:
        """Return the file that lists the client's hooks."""

    @abstractmethod
    def mcp_file(self) -> Path:
        """Return the settings file that lists its MCP servers, which may be the same one."""

    def is_on_this_machine(self) -> bool:
        from shutil import which  # slow to import, and the hook never asks this

        return self.folder().is_dir() or bool(which(self.name))

    def own_hooks_text(self, command: list[str]) -> str | None:
        """Return all of the hooks file, if that is ours alone. Otherwise we only add entries."""
        return None

    def hook_entry(self, event: str, command: str, seconds: int) -> Settings:
        """Return what its settings list under one event, to run our command."""
        return grouped_entry(self.hooked_events[event], command, timeout=seconds)

    def answer_if_broken(self, notice: str) -> dict[str, str]:
        """Return what the hook's shell should print if the hook cannot be started."""
        return {"systemMessage": notice}

    def mcp_entry(self, command: list[str], env: dict[str, str], *, is_new: bool) -> Settings:
        """Return what its settings say of our server."""
        entry: Settings = {"command": command[0], "args": command[1:]}
        if env:
            entry["env"] = env
        return entry

    def edit_other_settings(self, settings: Settings, root: Path | None) -> None:
        """Change the rest of its hooks file, for the vault at ``root``. None undoes that."""
        return

    def read_settings(self, path: Path) -> Settings:
        """Read one of its files. Raises VaultError if that does not parse."""
        from vault_tool.clients.settings_files import read_settings  # slow to import

        return read_settings(path, with_comments=self.allows_comments)[1]

    def installed_command(self) -> str | None:
        """Return our command that it runs for a prompt, or None if our hook is not installed."""
        prompt_event = next(iter(self.hooked_events))
        return our_command(self.read_settings(self.hooks_file()), prompt_event)

    def switch_that_is_off(self) -> str | None:
        """Name the setting that keeps it from running our hook, if there is one."""
        return None

    def outdated_setting(self) -> str | None:
        """Say what an earlier release installed that `install` would now do better."""
        return None

    # Hearing from it.

    saves_notes: bool = False
    """Whether it writes notes by itself. The job imports those once the client is connected."""
    shell_variables: tuple[str, ...] = ()
    """The environment variables that mark a command of its agent."""
    session_variable: str = ""
    """The environment variable in which its shell commands find their conversation's id."""
    project_variable: str = ""
    """The environment variable in which an MCP server finds the project's folder."""

    @abstractmethod
    def read_event(self, payload: Payload) -> Event | None:
        """Turn the JSON of an event into an `Event`. Return None if another client sent it."""

    def last_reply(self, event: Event) -> str:
        """Return the agent's last message, at a turn's end. Only capture needs it."""
        return event.reply

    def already_loaded(self, cwd: Path) -> str:
        """Return the notes, or the index of them, that it puts into each conversation by itself."""
        return ""

    # Answering it.

    shows_messages: bool = True
    """Whether it shows the user the message that `say` has for them."""
    can_offer_approval: bool = False
    """Whether a message at a turn's end is known to reach the user, and never the model."""

    def takes_context(self, event_name: str) -> bool:
        """Whether the model gets what the hook adds to such an event."""
        return True

    def say(self, event: Event, *, to_model: str, to_user: str) -> Payload:
        """Return the answer that adds context for the model, and shows a message to the user."""
        output: Payload = {}
        if to_user:
            output["systemMessage"] = to_user
        if to_model:
            context = {"hookEventName": event.sent_as, "additionalContext": to_model}
            output["hookSpecificOutput"] = context
        return output

    def say_nothing(self, event: Event) -> Payload:
        """Return the answer that changes nothing. An empty one is not printed."""
        return {}

    def deny(self, event: Event, reason: str, *, to_user: str) -> Payload:
        """Stop a tool call, and tell the model why."""
        output = self.say(event, to_model="", to_user=to_user)
        output["hookSpecificOutput"] = {
            "hookEventName": event.sent_as,
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
        return output
