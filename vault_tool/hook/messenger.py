"""Turns the chosen memories into a message, and hands it over to the agent."""

from collections.abc import Sequence
from pathlib import Path

from vault_tool.hook.budgets import Budget
from vault_tool.hook.delivery import Item, Message, fit_to_budget, handed_over
from vault_tool.hook.recall import Recall
from vault_tool.hook.request import SILENT, Answer, for_the_user
from vault_tool.machine.findings import SavedFindings
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.audience import SENSITIVE
from vault_tool.memory.findings import warning_of
from vault_tool.memory.ids import WITHHELD, ids_in, replace_ids
from vault_tool.recall.choice import Choice
from vault_tool.recall.index.record import IndexedMemory


class Messenger:
    def __init__(self, recall: Recall) -> None:
        self._recall = recall
        self._request = recall.request
        self._findings_by_vault: dict[str, SavedFindings] = {}

    def fit(self, choices: Sequence[Choice], budget: Budget) -> Message:
        """Build a message from the choices, with a line for each memory that may be stale."""
        return fit_to_budget(choices, self._recall.place, budget, self._warning_for)

    def hand_over(self, message: Message, *, held: bool = False) -> Message:
        """Record the message as given, unless the event is a canary, and return what to send."""
        message = message._replace(items=list(map(self._without_hidden_ids, message.items)))
        if self._request.event.is_canary:
            return message
        event_name = self._request.event.name
        return handed_over(
            message, self._recall.conversation, event_name, self._recall.place.scope, held=held
        )

    def inject(self, message: Message) -> Answer:
        """Return the answer that adds the message to the agent's context."""
        message = self.hand_over(message)
        if not message.shown:
            return SILENT
        to_user = for_the_user(self.announcement(message))
        output = self._request.say(to_model=message.text, to_user=to_user)
        return Answer("injected", output, scope=self._recall.place.scope, ids=message.shown_ids)

    def announcement(self, message: Message) -> list[str]:
        """Return the notice that tells the user what was recalled, if they have asked for one."""
        if message.shown and self._recall.is_switched_on("announce"):
            return [message.announcement()]
        return []

    def _warning_for(self, memory: IndexedMemory) -> str:
        if memory.vault not in self._findings_by_vault:
            self._findings_by_vault[memory.vault] = SavedFindings(self._recall.root_of(memory))
        return warning_of(self._findings_by_vault[memory.vault].of(memory))

    def _without_hidden_ids(self, item: Item) -> Item:
        """A note may mention a hidden one by its id, which spells out that one's title."""
        if set(ids_in(item.entry.text + item.entry.warning)) <= {item.id}:
            return item
        record = LocalState.of_vault(self._recall.root_of(item.choice.memory)).read(
            StateFile.HIDDEN
        )
        hidden = {key for key, level in record.get("levels", {}).items() if level == SENSITIVE}
        hidden.update(Path(path).name.partition(".")[0] for path in record.get("tombstones", {}))
        text = replace_ids(item.entry.text, hidden.__contains__, WITHHELD)
        warning = replace_ids(item.entry.warning, hidden.__contains__, WITHHELD)
        return item._replace(entry=item.entry._replace(text=text, warning=warning))
