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
    mcp_table: str = "mcpServers"
    """The key under which its settings list MCP servers."""
    mcp_arguments: tuple[str, ...] = ()
    """What it should pass to `vault-tool mcp`, beside the vault."""
    is_always_checked: bool = False
    """Whether `doctor` expects it to be connected if present, even when another client is."""

    @abstractmethod
    def hooks_file(self) -> Path:
        """Return the settings file that lists the client's hooks."""

    @abstractmethod
    def mcp_file(self) -> Path:
        """Return the settings file that lists its MCP servers, which may be the same one."""

    def is_on_this_machine(self) -> bool:
        from shutil import which  # slow to import, and the hook never asks this

        return self.hooks_file().parent.is_dir() or bool(which(self.name))

    def hook_entry(self, event: str, command: str, seconds: int) -> Settings:
        """Return what its settings list under one event, to run our command."""
        return grouped_entry(self.hooked_events[event], command, timeout=seconds)

    def mcp_options(self, *, is_new: bool) -> Settings:
        """Return what its entry for our server needs beside the command."""
        return {}

    def edit_other_settings(self, settings: Settings, root: Path | None) -> None:
        """Change the rest of its hooks file, for the vault at ``root``. None undoes that."""
        return

    def installed_command(self, settings: Settings) -> str | None:
        """Return our command that it runs for a prompt, or None if our hook is not installed.

        A client may raise VaultError if its settings switch all hooks off.
        """
        prompt_event = next(iter(self.hooked_events))
        return our_command(settings, prompt_event)

    def outdated_setting(self, settings: Settings) -> str | None:
        """Say what an earlier release installed that `install` would now do better."""
        return None

    # Hearing from it.

    keeps_claude_notes: bool = False
    """Whether it writes the notes that `import claude` reads."""
    shell_variables: tuple[str, ...] = ()
    """The environment variables that mark a command of its agent."""
    session_variable: str = ""
    """The environment variable in which its shell commands find their conversation's id."""
    project_variable: str = ""
    """The environment variable in which an MCP server finds the project's folder."""

    @abstractmethod
    def read_event(self, payload: Payload) -> Event | None:
        """Turn the JSON of an event into an `Event`. Return None if another client sent it."""

    def already_loaded(self, cwd: Path) -> str:
        """Return the index of notes that it puts into each conversation by itself."""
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

    def deny(self, event: Event, reason: str, *, to_user: str) -> Payload:
        """Stop a tool call, and tell the model why."""
        output = self.say(event, to_model="", to_user=to_user)
        output["hookSpecificOutput"] = {
            "hookEventName": event.sent_as,
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
        return output
