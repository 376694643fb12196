"""What the handlers that recall have in common: reading the index, and handing a message over."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from vault_tool.errors import VaultError
from vault_tool.hook.delivery import Budget, Item, Message, fit_to_budget, handed_over
from vault_tool.hook.request import SILENT, Answer, Request, for_the_user
from vault_tool.hook.stand_ins import import_whoosh_quickly
from vault_tool.machine.findings import SavedFindings
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.machine.vaults import VaultEntry
from vault_tool.memory.audience import SENSITIVE, Audience
from vault_tool.memory.findings import warning_of
from vault_tool.memory.ids import WITHHELD, ids_in, replace_ids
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
        self._findings_by_vault: dict[str, SavedFindings] = {}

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
        from vault_tool.recall.index.listing_store import reading_listings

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
        root = self._root_of(memory)
        if memory.matches_its_file(root):
            return True
        self.request.request_job(root)
        from vault_tool.hook.changed_files import says_the_same  # slow to import

        return says_the_same(root, memory)

    def fit(self, choices: Sequence[Choice], budget: Budget) -> Message:
        """Build a message from the choices, with a line for each memory that may be stale."""
        return fit_to_budget(choices, self.place, budget, self._warning_for)

    def hand_over(self, message: Message, *, held: bool = False) -> Message:
        """Record the message as given, unless the event is a canary, and return what to send."""
        message = message._replace(items=list(map(self._without_hidden_ids, message.items)))
        if self.request.event.is_canary:
            return message
        event_name = self.request.event.name
        return handed_over(message, self.conversation, event_name, self.place.scope, held=held)

    def inject(self, message: Message) -> Answer:
        """Return the answer that adds the message to the agent's context."""
        message = self.hand_over(message)
        if not message.shown:
            return SILENT
        to_user = for_the_user(self.announcement(message))
        output = self.request.say(to_model=message.text, to_user=to_user)
        return Answer("injected", output, scope=self.place.scope, ids=message.shown_ids)

    def announcement(self, message: Message) -> list[str]:
        """Return the notice that tells the user what was recalled, if they have asked for one."""
        if message.shown and self.is_switched_on("announce"):
            return [message.announcement()]
        return []

    def is_switched_on(self, name: Literal["hold", "announce"]) -> bool:
        """Whether this switch is on in the default vault's `vault.toml`. A team has no say."""
        try:
            policy = (self.request.root / POLICY_FILE).read_bytes()
        except OSError:
            policy = b""
        return read_switch(policy, name)

    def _warning_for(self, memory: IndexedMemory) -> str:
        if memory.vault not in self._findings_by_vault:
            self._findings_by_vault[memory.vault] = SavedFindings(self._root_of(memory))
        return warning_of(self._findings_by_vault[memory.vault].of(memory))

    def _without_hidden_ids(self, item: Item) -> Item:
        """A note may mention a hidden one by its id, which spells out that one's title."""
        if set(ids_in(item.entry.text + item.entry.warning)) <= {item.id}:
            return item
        record = LocalState.of_vault(self._root_of(item.choice.memory)).read(StateFile.HIDDEN)
        hidden = {key for key, level in record.get("levels", {}).items() if level == SENSITIVE}
        hidden.update(Path(path).name.partition(".")[0] for path in record.get("tombstones", {}))
        text = replace_ids(item.entry.text, hidden.__contains__, WITHHELD)
        warning = replace_ids(item.entry.warning, hidden.__contains__, WITHHELD)
        return item._replace(entry=item.entry._replace(text=text, warning=warning))

    def _root_of(self, memory: IndexedMemory) -> Path:
        return next(entry.root for entry in self.request.vaults if entry.name == memory.vault)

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
