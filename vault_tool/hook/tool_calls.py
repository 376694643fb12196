"""Recall for a tool call. It goes by cues, since a call's words are a poor query.

A *visitor* is another project's memory that only a model or an agent has called `everywhere`. A few
arrive like any other. But in a vault of many projects a dozen can claim `git commit`. Such a crowd
is only named, and sparingly, or it would bury the project's own rules.
"""

from vault_tool.clients import tools
from vault_tool.clients.events import Answer, deny
from vault_tool.hook.delivery import FOR_A_COMMAND, Budget, Message, fitted, left_out
from vault_tool.hook.recall import Recall
from vault_tool.machine.conversations import HELD, LEFT_OUT, LINE, TEXT
from vault_tool.machine.projects import checkout_root
from vault_tool.memory import frame
from vault_tool.memory.lanes import CURATED
from vault_tool.recall import tuning
from vault_tool.recall.cues.commands import commands_in
from vault_tool.recall.cues.paths import names_of
from vault_tool.recall.governing import (
    Governing,
    governing_commands,
    governing_files,
    most_pressing_first,
)
from vault_tool.recall.index import listings
from vault_tool.recall.index.storage import Reader

_BESIDE_A_CALL = Budget(characters=2400, whole_rule=1500)
_MOST_FILES = 20
_ANY_MEMORY = "any"
_NOT_RUN = (
    "vault-tool held this command once, to show these notes first. If it is still right, run it "
    "again, and it will pass.\n"
)


def on_call(recall: Recall, *, may_hold: bool) -> Answer:
    """Hold the call if a memory that the conversation lacks governs it; else add what applies."""
    call = recall.read(lambda reader: _Call(recall, reader))
    if may_hold and call.deserves_a_hold() and recall.setting("hold", default=True):
        return call.hold() or call.add_context()
    return call.add_context()


def _governing(recall: Recall, reader: Reader) -> list[Governing]:
    event = recall.event
    checkout = checkout_root(event.cwd)
    files = [names_of(path, event.cwd, checkout) for path in tools.files_of(event)[:_MOST_FILES]]
    by_command = governing_commands(reader, commands_in(tools.shell_line(event)), recall.asker)
    return most_pressing_first([*by_command, *governing_files(reader, files, recall.asker)])


class _Call:
    def __init__(self, recall: Recall, reader: Reader) -> None:
        self._recall, self._conversation = recall, recall.conversation
        found = _governing(recall, reader)
        self._new = [one for one in found if self._is_new(one)]
        self._has_own_rule = any(one.holds and not one.is_visitor for one in found)
        travelling = listings.count_listed(reader, CURATED, listings.APPLY_EVERYWHERE)
        self._is_small_vault = travelling < tuning.FEW_NOTES
        # Judged on all that govern the call, or those left over would trickle in one by one.
        visitors = [frame.whole(one.memory, is_owners=False) for one in found if one.is_visitor]
        size = sum(len(entry.text) for entry in visitors)
        self._visitors_fit = self._is_small_vault or size <= tuning.ROOM_FOR_VISITORS
        self._is_crowded = not self._visitors_fit and len(visitors) > 1

    def deserves_a_hold(self) -> bool:
        holding = [one for one in self._new if one.holds]
        if not holding:
            return False
        if not self._is_crowded or any(not one.is_visitor for one in holding):
            return True
        # A crowd is worth one interruption, where the project has no rule of its own.
        return not self._has_own_rule and not self._conversation.was_given(_ANY_MEMORY, HELD)

    def hold(self) -> Answer | None:
        """None if the hold cannot be put on record, since the call would then never pass."""
        held = [
            one for one in self._new if one.holds and self._conversation.hold_for(one.memory.id)
        ]
        if not held:
            return None
        self._conversation.hold_for(_ANY_MEMORY)
        message = self._message(held, FOR_A_COMMAND, is_held=True)
        message = self._recall.hand_over(message, held=True)
        to_user = self._recall.announcement(message)
        output = deny(self._recall.event, _NOT_RUN + message.text, to_user=to_user)
        return Answer("held", output, self._recall.facts(message))

    def add_context(self) -> Answer:
        if not self._recall.event.takes_context:
            return Answer("silent")
        budget = FOR_A_COMMAND if any(one.holds for one in self._new) else _BESIDE_A_CALL
        fresh = [one for one in self._new if self._gets_text(one) or not self._was_weighed(one)]
        return self._recall.inject(self._message(fresh, budget, is_held=False))

    def _message(self, governing: list[Governing], budget: Budget, *, is_held: bool) -> Message:
        choices, unnamed = [], []
        for one in governing:
            choice = one.choice(with_text=self._gets_text(one))
            if choice.with_text or self._may_name(one, is_held=is_held):
                choices.append(choice)
            else:
                unnamed.append(left_out(choice))
        message = Message([*fitted(choices, self._recall.place, budget).items, *unnamed])
        if more := len(message.items) - len(message.shown):
            return message._replace(notes=[f"{more} more govern it: see `vault-tool why`."])
        return message

    def _is_new(self, one: Governing) -> bool:
        was_given = any(self._conversation.was_given(one.memory.id, how) for how in (TEXT, HELD))
        return not was_given and self._recall.is_current(one.memory)

    def _was_weighed(self, one: Governing) -> bool:
        return any(self._conversation.was_given(one.memory.id, how) for how in (LINE, LEFT_OUT))

    def _gets_text(self, one: Governing) -> bool:
        if self._is_small_vault:
            return True
        changes_something = one.holds or tools.is_edit(self._recall.event)
        if one.is_visitor:
            return changes_something and self._visitors_fit
        if changes_something or one.is_a_command or one.memory.is_rule:
            return True
        # An agent reads many files in passing, so a fact waits for a second one that it governs.
        file = tools.files_of(self._recall.event)[0]
        return self._conversation.count(f"read-{one.memory.id}", file) > 1

    def _may_name(self, one: Governing, *, is_held: bool) -> bool:
        if not one.is_visitor:
            return self._conversation.spend("read", tuning.NAMED_AT_A_READ)
        if one.holds and not self._is_crowded:
            return True
        if is_held:
            return self._conversation.spend("crowd", tuning.NAMED_OF_CROWDS)
        return self._conversation.spend("visitor", tuning.OTHER_VISITORS_NAMED)
