"""Recall for the hook: local file reads and nothing else."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from vault_tool.clients.events import Answer, Event, say, to_owner
from vault_tool.errors import VaultError
from vault_tool.hook.delivery import Message, handed_over
from vault_tool.machine.background import request_job
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.audience import Audience
from vault_tool.memory.encoding import decode
from vault_tool.recall.asker import Asker
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import IndexDamagedError, Reader, index_exists, read_index
from vault_tool.recall.reach import Place

T = TypeVar("T")


class Recall:
    """What the handlers of one event share: its conversation, its place and the index."""

    def __init__(self, root: Path, event: Event) -> None:
        self.root, self.event = root, event
        self.conversation = Conversation(
            LocalState.of_vault(root), event.session, event.text("agent_id")
        )
        self.asker = Asker(Audience.AGENT, Place.of(event.cwd), system_clock())
        self.is_current = partial(_is_current, root)

    @property
    def place(self) -> Place:
        return self.asker.place

    def read(self, read: Callable[[Reader], T]) -> T:
        state = LocalState.of_vault(self.root)

        def read_here(reader: Reader) -> T:
            self.asker = self.asker.given_the_index(reader)
            return read(reader)

        try:
            return read_index(state, read_here)
        except IndexDamagedError as error:
            if index_exists(state):
                state.touch(StateFile.INDEX_IS_DAMAGED)
            request_job(self.root, load_config())
            message = f"the index is missing or damaged ({error})"
            raise VaultError("index", message, "vault-tool reindex") from error

    def hand_over(self, message: Message, *, held: bool = False) -> Message:
        if self.event.is_canary:
            return message
        return handed_over(message, self.conversation, self.event.name, held=held)

    def inject(self, message: Message) -> Answer:
        message = self.hand_over(message)
        if not message.shown:
            return Answer("silent")
        output = say(self.event, to_model=message.text, to_user=self.announcement(message))
        return Answer("injected", output, self.facts(message))

    def facts(self, message: Message) -> dict[str, object]:
        """For the hook's log."""
        return {"ids": [item.id for item in message.shown], "scope": self.place.scope}

    def announcement(self, message: Message) -> str:
        if message.shown and self.setting("announce", default=False):
            return to_owner([message.announcement()])
        return ""

    def setting(self, name: str, *, default: bool) -> bool:
        """From `vault.toml`, without the validator, which is too slow to load here."""
        with suppress(OSError, ValueError):
            text = decode((self.root / "vault.toml").read_bytes())
            if name in text:
                import tomllib

                value = tomllib.loads(text).get(name)
                return value if isinstance(value, bool) else default
        return default


def _is_current(root: Path, stored: IndexedMemory) -> bool:
    if stored.matches_its_file(root):
        return True
    request_job(root, load_config())
    return False
