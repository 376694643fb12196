"""What the handlers that recall have in common: reading the index for one request."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from vault_tool.errors import VaultError
from vault_tool.hook.request import Request
from vault_tool.hook.stand_ins import import_whoosh_quickly
from vault_tool.machine.conversations import LINE, TEXT
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.machine.vaults import VaultEntry
from vault_tool.memory.audience import Audience
from vault_tool.memory.policy import POLICY_FILE, read_switch
from vault_tool.recall.asker import Asker
from vault_tool.recall.choice import Choice
from vault_tool.recall.index.joined import Opener, read_indexes
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import (
    IndexDamagedError,
    Reader,
    index_exists,
    index_folder,
    reading,
)
from vault_tool.recall.reach import Place

T = TypeVar("T")
_MOST_MEMORIES_TO_INDEX_NOW = 2000  # even a slow machine indexes this many within the deadline


class Recall:
    """One request's access to the index, and to the record of what its conversation was given."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.conversation = request.conversation
        place = Place.in_project(request.project, request.event.cwd)
        self.asker = Asker(Audience.AGENT, place, request.now)

    @property
    def place(self) -> Place:
        return self.asker.place

    def read(self, query: Callable[[Reader], T]) -> T:
        """Call ``query`` with a reader of the indexes, and return its result.

        A vault whose index is missing or damaged is left out. If none is left, raise VaultError.
        """
        import_whoosh_quickly()
        return self._read(query, reading)

    def read_listings(self, query: Callable[[Reader], T]) -> T:
        """Like `read`, for a query that needs only the listings, and so can do without Whoosh."""
        from vault_tool.recall.index.listing_reader import reading_listings

        return self._read(query, reading_listings)

    def _read(self, query: Callable[[Reader], T], opener: Opener) -> T:

        def query_with_project(reader: Reader) -> T:
            self.asker = self.asker.with_project_from_index(reader)
            return query(reader)

        if not self.request.vaults:
            message = "none of this project's vaults is there"
            raise VaultError("no_vault", message, "vault-tool doctor")
        try:
            return read_indexes(self.request.vaults, query_with_project, self._repair, opener)
        except IndexDamagedError as error:
            message = f"the index is missing or damaged ({error})"
            raise VaultError("index", message, "vault-tool reindex") from error

    def is_current(self, memory: IndexedMemory) -> bool:
        """Whether the memory's file says what was indexed. If it has changed, ask for the job."""
        root = self.root_of(memory)
        if memory.matches_its_file(root):
            return True
        self.request.request_job(root)
        from vault_tool.hook.changed_files import says_the_same  # slow to import

        return says_the_same(root, memory)

    def root_of(self, memory: IndexedMemory) -> Path:
        return next(entry.root for entry in self.request.vaults if entry.name == memory.vault)

    def not_yet_given(self, choices: Sequence[Choice]) -> list[Choice]:
        """Return the choices that the conversation has not been given yet.

        A memory that was only named in a line may still come again with its text.
        """
        fresh = []
        for choice in choices:
            if self.conversation.was_given(choice.memory.key, TEXT):
                continue
            if choice.with_text or not self.conversation.was_given(choice.memory.key, LINE):
                fresh.append(choice)
        return fresh

    def is_switched_on(self, name: Literal["hold", "announce"]) -> bool:
        """Whether this switch is on in the default vault's `vault.toml`. A team has no say."""
        try:
            policy = (self.request.root / POLICY_FILE).read_bytes()
        except OSError:
            policy = b""
        return read_switch(policy, name)

    def _repair(self, vault: VaultEntry) -> bool:
        """Ask the background job to build a vault's index again. Return whether it is there now.

        Just after an upgrade, a small vault is indexed on the spot.
        """
        state = LocalState.of_vault(vault.root)
        if index_exists(state):
            state.touch(StateFile.INDEX_IS_DAMAGED)
        self.request.request_job(vault.root)
        if not _is_quick_upgrade(vault.root):
            if len(self.request.vaults) > 1:
                problem = f"the vault {vault.name} has no index to read. Fix: vault-tool reindex"
                self.request.problems.append(problem)
            return False

        from vault_tool.hook.slow_steps import build_index

        build_index(self.request, vault.root)
        return True


def _is_quick_upgrade(root: Path) -> bool:
    """Whether the only index is another release's, and the vault is small enough to index now.

    This happens once. Without it, the first prompt after an upgrade would get no memories.
    """
    state = LocalState.of_vault(root)
    folders = state.all_paths(StateFile.INDEX)
    if not folders or index_folder(state) in folders:
        return False
    return len(list(root.glob("memories/*/*.md"))) <= _MOST_MEMORIES_TO_INDEX_NOW
