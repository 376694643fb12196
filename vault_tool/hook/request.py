"""One event that the hook has to answer, with all that its handlers share."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from vault_tool.clients.events import Event, Payload
from vault_tool.clients.protocol import Client
from vault_tool.machine import background
from vault_tool.machine.config import Config
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.state import LocalState
from vault_tool.memory.display import escape_invisible


class Answer(NamedTuple):
    """The ``output`` to print, and what to log. The other fields are as in `hook_log.Run`."""

    outcome: str
    output: Payload | None = None
    error: str = ""
    scope: str = ""
    ids: Sequence[str] = ()
    briefed: Sequence[str] = ()


SILENT = Answer("silent")
IGNORED = Answer("ignored")


class Request:
    """An event, the client that sent it, and the vault and conversation that it concerns."""

    def __init__(
        self,
        root: Path,
        config: Config,
        client: Client,
        event: Event,
        now: datetime,
        allow_more_time: Callable[[], None] = lambda: None,
    ) -> None:
        """A handler calls ``allow_more_time`` before a step that writes to the vault."""
        self.root = root
        self.config = config
        self.client = client
        self.event = event
        self.now = now
        self.allow_more_time = allow_more_time
        self.state = LocalState.of_vault(root)
        self.conversation = Conversation(self.state, event.session, event.subagent)

    @property
    def takes_context(self) -> bool:
        """Whether the client passes text on to the model at this event."""
        return self.client.takes_context(self.event.name)

    def say(self, *, to_model: str = "", to_user: str = "") -> Payload:
        return self.client.say(self.event, to_model=to_model, to_user=to_user)

    def deny(self, reason: str, *, to_user: str = "") -> Payload:
        return self.client.deny(self.event, reason, to_user=to_user)

    def request_job(self) -> None:
        background.request_job(self.root, self.config)


def for_the_user(notices: Sequence[str]) -> str:
    """Format notices for the user's screen, one to a line."""
    return escape_invisible("\n".join(f"vault-tool: {notice}" for notice in notices))
