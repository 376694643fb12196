"""What an agent is told when a conversation or a subagent starts."""

import re
import sys
from collections.abc import Container, Iterator
from itertools import islice

from vault_tool.clients import events
from vault_tool.hook.delivery import Budget, Item, Message, fit_to_budget, not_yet_given
from vault_tool.hook.recall import Recall
from vault_tool.machine.claude_notes import SOURCE_PREFIX, notes_folders
from vault_tool.machine.conversations import TEXT
from vault_tool.memory import frame
from vault_tool.memory.display import cut
from vault_tool.memory.lanes import CURATED, OBSERVATIONS, REFLECTIONS
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.choosing import Choice
from vault_tool.recall.index.listings import FROM_CLAUDE, IN_SCOPE, STANDING_RULES, newest_memories
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader, retired_field

_CHARACTERS = 4000
_ROOM_FOR_OTHER_RULES = 1500
"""The characters that rules may take which nobody has approved and which do not insist."""
_MOST_NAMED = 3
_MOST_FACTS = 8
_MOST_RECAPS = 2
_MOST_WARNINGS = 3
_LONGEST_WHOLE_RECAP = 1200
_MOST_LOADED = 100
_MORE_RULES = "There are more approved rules; each arrives with a prompt that concerns it."


def briefing(recall: Recall) -> Message:
    if not recall.conversation.is_first_time("briefing"):
        return Message([])
    message = recall.read(lambda reader: _Briefing(recall, reader).message())
    return recall.hand_over(message)


class _Briefing:
    def __init__(self, recall: Recall, reader: Reader) -> None:
        self._recall = recall
        self._reader = reader
        self._place = recall.place
        self._client = recall.request.client
        self._cwd = recall.request.event.cwd

    def message(self) -> Message:
        chosen = {choice.memory.id: choice for choice in self._rules() + self._recaps()}
        most_lines = _MOST_NAMED
        if not self._client.takes_context(events.PROMPT):
            most_lines += _MOST_FACTS
            for fact in self._facts(without=chosen):
                chosen[fact.memory.id] = fact
        remarks = list(islice(self._warnings(), _MOST_WARNINGS))
        room = _CHARACTERS - len("\n".join([*remarks, _MORE_RULES, ""]))
        budget = Budget(
            room,
            longest_whole_rule=sys.maxsize,
            longest_whole_fact=_LONGEST_WHOLE_RECAP,
            lines=most_lines,
        )
        choices = not_yet_given(list(chosen.values()), self._recall.conversation)
        message = fit_to_budget(choices, self._place, budget)
        # Even a line could cut a rule before its exception, so an approved one waits instead.
        if any(map(self._is_cut_short_and_approved, message.items)):
            remarks.append(_MORE_RULES)
        items = [item for item in message.shown if not self._is_cut_short_and_approved(item)]
        return Message(items, remarks)

    def _is_cut_short_and_approved(self, item: Item) -> bool:
        is_cut_short = item.choice.with_text and item.strength != TEXT
        return is_cut_short and self._place.approval_counts_for(item.choice.memory)

    def _rules(self) -> list[Choice]:
        """Choose the owner's, those that insist, and the others only where they are few."""
        approved, insisting, others = [], [], []
        already_loaded = self._client.already_loaded(self._cwd)
        for memory in self._listed(CURATED, STANDING_RULES, self._place.scope, GLOBAL):
            is_from_here = self._place.scope in memory.scopes or GLOBAL in memory.scopes
            if self._place.approval_counts_for(memory):
                approved.append(_whole(memory, "a standing rule that you approved"))
            elif not is_from_here or _is_named_in(already_loaded, memory):
                continue
            elif memory.insists:
                insisting.append(_whole(memory, "a standing rule, by its own word"))
            else:
                others.append(_whole(memory, "one of the few rules that wait for no command"))
        return approved + insisting + _if_few(others)

    def _recaps(self) -> list[Choice]:
        scope = self._place.scope
        recaps = list(islice(self._listed(OBSERVATIONS, IN_SCOPE, scope), _MOST_RECAPS))
        if not recaps:
            recaps = list(islice(self._listed(REFLECTIONS, IN_SCOPE, scope), 1))
        return [_whole(recap, "where the last conversations here ended") for recap in recaps]

    def _facts(self, without: Container[str]) -> list[Choice]:
        """Name the newest, for a client that takes nothing with a prompt and would never hear."""
        listed = self._listed(CURATED, IN_SCOPE, self._place.scope)
        facts = islice((memory for memory in listed if memory.id not in without), _MOST_FACTS)
        reason = "this client takes no notes with a prompt"
        return [Choice(fact, with_text=False, reason=reason) for fact in facts]

    def _listed(self, lane: str, listing: str, *scopes: str) -> Iterator[IndexedMemory]:
        for scope in without_repeats(scopes):
            for memory in newest_memories(self._reader, lane, listing, scope, _MOST_LOADED):
                if self._recall.asker.may_be_offered(memory) and self._recall.is_current(memory):
                    yield memory

    def _warnings(self) -> Iterator[str]:
        """Claude Code loads its own notes, and does not know that one was retired here."""
        field = retired_field(CURATED)
        for folder in notes_folders(self._cwd):
            scope = GLOBAL if folder.is_shared else self._place.scope
            for memory in newest_memories(self._reader, field, FROM_CLAUDE, scope, _MOST_LOADED):
                name = (memory.source or "").removeprefix(SOURCE_PREFIX)
                is_misleading = memory.became_false and (folder.path / name).is_file()
                if is_misleading and self._recall.asker.audience.may_see(memory):
                    day = memory.valid_until.date() if memory.valid_until else ""
                    yield (
                        f"The auto-memory file {cut(frame.defuse_tags(name), 80)!r} "
                        "was retired in the "
                        f"vault on {day}, so it is no longer true."
                    )


def _whole(memory: IndexedMemory, reason: str) -> Choice:
    return Choice(memory, with_text=True, reason=reason)


def _if_few(rules: list[Choice]) -> list[Choice]:
    """Give short rules whole and a few long ones as lines. To pick among many would be to guess."""
    size = sum(len(frame.whole_entry(rule.memory, is_owners=False).text) for rule in rules)
    if size <= _ROOM_FOR_OTHER_RULES:
        return rules
    if len(rules) <= _MOST_NAMED:
        return [rule._replace(with_text=False) for rule in rules]
    return []


def _is_named_in(memory_md: str, memory: IndexedMemory) -> bool:
    """Whether it lists the file that the memory came from, or its id as our export does."""
    if memory.id in memory_md:
        return True
    if not memory.source or not memory.source.startswith(SOURCE_PREFIX):
        return False
    file_name = memory.source.removeprefix(SOURCE_PREFIX)
    return bool(re.search(rf"(?<![\w-]){re.escape(file_name)}", memory_md))
