"""Recalls for a tool call. It relies on cues, since a call's words make a poor query.

A *visitor* is another project's memory that governs the call, although the owner has not said that
it applies here. A few visitors arrive like any other memory. But in a vault of many projects,
a dozen can govern `git commit`. Such a *crowd* is only named in lines, and sparingly, or it would
bury the project's own rules.
"""

from vault_tool.clients.tools import ToolCall
from vault_tool.hook.budgets import BESIDE_A_CALL, FOR_A_COMMAND, Budget
from vault_tool.hook.delivery import Message, left_out
from vault_tool.hook.messenger import Messenger
from vault_tool.hook.recall import Recall
from vault_tool.hook.request import SILENT, Answer, for_the_user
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
from vault_tool.recall.index.listings import APPLY_EVERYWHERE, count_listed
from vault_tool.recall.index.storage import Reader

_ANY_MEMORY = "any"
"""Recorded in place of a memory's id, to note that the conversation has had some call held."""
_HOLD_NOTICE = (
    "vault-tool held this command once, to show these notes first. If it is still right, run it "
    "again, and it will pass.\n"
)


def recall_for_call(recall: Recall, call: ToolCall, *, may_hold: bool) -> Answer:
    """Hold the call if the agent must read a governing memory first, or else add context."""
    governed = recall.read_listings(lambda reader: _GovernedCall(recall, reader, call))
    answer = None
    if may_hold and governed.deserves_a_hold() and recall.is_switched_on("hold"):
        answer = governed.hold()
    answer = answer or governed.add_context()
    return answer._replace(is_spent=governed.is_spent(was_silent=not answer.output))


def _find_governing(recall: Recall, reader: Reader, call: ToolCall) -> list[Governing]:
    found = governing_commands(reader, commands_in(call.posix_command), recall.asker)
    if call.files:
        cwd = recall.request.event.cwd
        checkout = checkout_root(cwd)
        files = [names_of(path, str(cwd), str(checkout)) for path in call.files]
        found += governing_files(reader, files, recall.asker)
    return most_pressing_first(found)


class _GovernedCall:
    """A tool call, with the memories that govern it."""

    def __init__(self, recall: Recall, reader: Reader, call: ToolCall) -> None:
        self._recall = recall
        self._messenger = Messenger(recall)
        self._conversation = recall.conversation
        self._call = call
        found = _find_governing(recall, reader, call)
        waiting = [match for match in found if not self._was_given_in_full(match)]
        self._not_given = [match for match in waiting if recall.is_current(match.memory)]
        self._has_changed_file = len(self._not_given) < len(waiting)
        self._waits_for_a_second_file = False
        self._has_own_rule = any(match.holds and not match.is_visitor for match in found)
        self._is_small_vault = count_listed(reader, CURATED, APPLY_EVERYWHERE) < tuning.FEW_NOTES
        # Visitors that were given before count too. Otherwise a crowd would shrink with each call,
        # and the rest of it would arrive in full.
        visitors = [
            frame.whole_entry(match.memory, is_owners=False) for match in found if match.is_visitor
        ]
        size = sum(len(entry.text) for entry in visitors)
        self._visitors_fit = self._is_small_vault or size <= tuning.ROOM_FOR_VISITORS
        self._is_crowded = not self._visitors_fit and len(visitors) > 1

    def deserves_a_hold(self) -> bool:
        holding = [match for match in self._not_given if match.holds]
        if not holding:
            return False
        if not self._is_crowded or any(not match.is_visitor for match in holding):
            return True
        # A crowd is worth one interruption, where the project has no rule of its own.
        return not self._has_own_rule and not self._conversation.was_given(_ANY_MEMORY, HELD)

    def hold(self) -> Answer | None:
        """Deny the call once, and give the memories that it is held for as the reason.

        Return None if the hold cannot be recorded, since the call would then be denied every time.
        """
        held_for = []
        for match in self._not_given:
            if match.holds and self._conversation.hold_for(match.memory.key):
                held_for.append(match)
        if not held_for:
            return None
        self._conversation.hold_for(_ANY_MEMORY)
        recall = self._recall
        message = self._message(held_for, FOR_A_COMMAND, is_held=True)
        message = self._messenger.hand_over(message, held=True)
        to_user = for_the_user(self._messenger.announcement(message))
        output = recall.request.deny(_HOLD_NOTICE + message.text, to_user=to_user)
        return Answer("held", output, scope=recall.place.scope, ids=message.shown_ids)

    def add_context(self) -> Answer:
        """Let the call run, and give the agent the governing memories that it has not had."""
        if not self._recall.request.takes_context:
            return SILENT
        budget = FOR_A_COMMAND if any(match.holds for match in self._not_given) else BESIDE_A_CALL
        return self._messenger.inject(self._message(self._not_given, budget, is_held=False))

    def is_spent(self, *, was_silent: bool) -> bool:
        """Whether a later call with the same cues would now bring nothing."""
        self._not_given = [match for match in self._not_given if not self._was_given_in_full(match)]
        has_more = self.deserves_a_hold() or not all(map(self._was_only_to_name, self._not_given))
        may_have_more_later = self._has_changed_file or self._waits_for_a_second_file
        return (was_silent or not has_more) and not may_have_more_later

    def _was_only_to_name(self, match: Governing) -> bool:
        was_named = self._conversation.was_given(match.memory.key, LINE, LEFT_OUT)
        return was_named and not self._gets_text(match)

    def _message(self, governing: list[Governing], budget: Budget, *, is_held: bool) -> Message:
        choices, unnamed = [], []
        for match in governing:
            choice = match.choice(with_text=self._gets_text(match))
            if choice.with_text:
                choices.append(choice)
            elif not is_held and self._conversation.was_given(match.memory.key, LINE, LEFT_OUT):
                continue
            elif self._may_name(match, is_held=is_held):
                choices.append(choice)
            else:
                unnamed.append(left_out(choice))
        message = Message(self._messenger.fit(choices, budget).items + unnamed)
        not_shown = len(message.items) - len(message.shown)
        if not_shown:
            return message._replace(remarks=[f"{not_shown} more govern it: see `vault-tool why`."])
        return message

    def _was_given_in_full(self, match: Governing) -> bool:
        return self._conversation.was_given(match.memory.key, TEXT, HELD)

    def _gets_text(self, match: Governing) -> bool:
        """Whether the memory is given with its text, and not only named in a line."""
        if self._is_small_vault:
            return True
        changes_something = match.holds or self._call.is_edit
        if match.is_visitor:
            return changes_something and self._visitors_fit
        if changes_something or match.is_a_command or match.memory.is_rule:
            return True
        # An agent reads many files in passing, so a fact's text is given only once the agent has
        # read two files that the fact governs.
        if self._conversation.count(f"read-{match.memory.key}", self._call.files[0]) > 1:
            return True
        self._waits_for_a_second_file = True
        return False

    def _may_name(self, match: Governing, *, is_held: bool) -> bool:
        """Whether a memory that gets no text is named in a line.

        In most cases a yes uses up one of the few lines that the conversation is allowed.
        """
        if not match.is_visitor:
            return self._conversation.spend("read", tuning.LINES_FOR_FILES_READ)
        if match.holds and not self._is_crowded:
            return True
        if is_held:
            return self._conversation.spend("crowd", tuning.LINES_FOR_CROWDS)
        return self._conversation.spend("visitor", tuning.LINES_FOR_OTHER_VISITORS)
