"""One event that the hook has to answer, with all that its handlers share."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vault_tool.clients import events
from vault_tool.clients.events import Event, Payload
from vault_tool.clients.protocol import Client
from vault_tool.machine import background
from vault_tool.machine.config import Config
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.projects import ProjectNames, project_at
from vault_tool.machine.routing import Router
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.machine.vaults import VaultEntry
from vault_tool.memory.display import escape_invisible
from vault_tool.memory.ids import short_hash


class Answer(NamedTuple):
    """The ``output`` to print, and what to log. Most other fields are as in `hook_log.Run`."""

    outcome: str
    output: Payload | None = None
    error: str = ""
    scope: str = ""
    ids: Sequence[str] = ()
    briefed: Sequence[str] = ()
    is_spent: bool = False
    """Whether the shortcut may pass over a later event that has the same grounds."""


SILENT = Answer("silent")
IGNORED = Answer("ignored")


class Request:
    """An event, the client that sent it, and the vaults and conversation that it concerns."""

    def __init__(
        self,
        only: Path | None,
        config: Config,
        client: Client,
        event: Event,
        now: datetime,
        allow_more_time: Callable[[], None] = lambda: None,
    ) -> None:
        """``only`` is a vault that stands alone. With None, the machine's vaults are read.

        A handler calls ``allow_more_time`` before a step that writes to a vault.
        """
        self.router = Router(config, only)
        self.root = self.router.first_present.root
        self.problems: list[str] = []
        """What the user is told, once in a conversation, of a fault that recall goes on with."""
        self.config = config
        self.client = client
        self.event = event
        self.now = now
        self.allow_more_time = allow_more_time
        self.state = LocalState.of_vault(self.root)
        self.conversation = Conversation(self.state, event.session, event.subagent)

    @cached_property
    def project(self) -> ProjectNames:
        return project_at(self.event.cwd)

    @cached_property
    def vaults(self) -> list[VaultEntry]:
        """The vaults that are read here, the project's home first."""
        entries = self.router.in_use
        if len(entries) > 1:
            entries = self.router.read_in(self.project)
        for entry in entries:
            if not entry.exists:
                self.problems.append(f"the vault {entry.name} is not at {entry.root}")
        return [entry for entry in entries if entry.exists]

    @property
    def takes_context(self) -> bool:
        """Whether the client passes text on to the model at this event."""
        return self.client.takes_context(self.event.name)

    @property
    def is_short_lived(self) -> bool:
        """Whether this machine may be gone soon after the conversation."""
        return self.state.has(StateFile.SHORT_LIVED)

    def say(self, *, to_model: str = "", to_user: str = "") -> Payload:
        if self.event.name in (events.SESSION_START, events.PROMPT):
            to_user = f"{self._untold_problems()}\n{to_user}".strip("\n")
        return self.client.say(self.event, to_model=to_model, to_user=to_user)

    def deny(self, reason: str, *, to_user: str = "") -> Payload:
        return self.client.deny(self.event, reason, to_user=to_user)

    def request_job(self, root: Path) -> None:
        background.request_job(root, self.config)

    def _untold_problems(self) -> str:
        untold = []
        for problem in self.problems:
            if self.conversation.is_first_time(f"told-{short_hash(os.fsencode(problem))}"):
                untold.append(problem)
        return for_the_user(untold)


def for_the_user(notices: Sequence[str]) -> str:
    """Format notices for the user's screen, one to a line."""
    return escape_invisible("\n".join(f"vault-tool: {notice}" for notice in notices))
