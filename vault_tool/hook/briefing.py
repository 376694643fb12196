"""What an agent is told when a conversation or a subagent starts."""

import re
import sys
from collections.abc import Container, Iterator
from itertools import islice

from vault_tool.clients import events
from vault_tool.hook.budgets import Budget
from vault_tool.hook.delivery import Item, Message
from vault_tool.hook.messenger import Messenger
from vault_tool.hook.recall import Recall
from vault_tool.machine.claude_notes import (
    SOURCE_PREFIX,
    has_all_lines,
    is_section_of_memory_md,
    notes_folders,
    still_has_note,
)
from vault_tool.machine.conversations import TEXT
from vault_tool.memory import frame
from vault_tool.memory.display import cut
from vault_tool.memory.lanes import CURATED, OBSERVATIONS, REFLECTIONS
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.choice import Choice
from vault_tool.recall.index.listings import FROM_CLAUDE, IN_SCOPE, STANDING_RULES, newest_memories
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader, retired_field

_MOST_CHARACTERS = 4000
_ROOM_FOR_OTHER_RULES = 1500
"""Characters for the rules that are neither approved nor marked as applying at all times."""
_MOST_LINES = 3
"""How many memories may be named in one line each, without their text."""
_MOST_FACTS = 8
_MOST_RECAPS = 2
_MOST_WARNINGS = 3
_LONGEST_WHOLE_RECAP = 1200
_MOST_READ_FROM_A_LISTING = 100
_LONGEST_FILE_NAME = 80
_MORE_RULES = "There are more approved rules; each arrives with a prompt that concerns it."


def briefing(recall: Recall) -> Message:
    """Return the briefing, or an empty message if this agent has already had it."""
    if not recall.conversation.is_first_time("briefing"):
        return Message([])
    message = recall.read_listings(lambda reader: _Briefing(recall, reader).message())
    return Messenger(recall).hand_over(message)


class _Briefing:
    def __init__(self, recall: Recall, reader: Reader) -> None:
        self._recall = recall
        self._reader = reader
        self._place = recall.place
        self._client = recall.request.client
        self._cwd = recall.request.event.cwd

    def message(self) -> Message:
        chosen: dict[str, Choice] = {}
        for choice in self._rules() + self._recaps():
            if not any(_is_another_vaults_copy(choice, other) for other in chosen.values()):
                chosen[choice.memory.key] = choice
        most_lines = _MOST_LINES
        if not self._client.takes_context(events.PROMPT):
            most_lines += _MOST_FACTS
            for fact in self._facts(without=chosen):
                chosen[fact.memory.key] = fact
        remarks = list(islice(self._warnings(), _MOST_WARNINGS))
        room = _MOST_CHARACTERS - len("\n".join([*remarks, _MORE_RULES, ""]))
        budget = Budget(
            room,
            longest_whole_rule=sys.maxsize,
            longest_whole_fact=_LONGEST_WHOLE_RECAP,
            lines=most_lines,
        )
        choices = self._recall.not_yet_given(list(chosen.values()))
        message = Messenger(self._recall).fit(choices, budget)
        # A shortened rule might lose its "except" clause, so an approved rule that does not fit is
        # left out. A later prompt recalls it.
        if any(map(self._is_cut_short_and_approved, message.items)):
            remarks.append(_MORE_RULES)
        items = [item for item in message.shown if not self._is_cut_short_and_approved(item)]
        return Message(items, remarks)

    def _is_cut_short_and_approved(self, item: Item) -> bool:
        is_cut_short = item.choice.with_text and item.strength != TEXT
        return is_cut_short and self._place.approval_counts_for(item.choice.memory)

    def _rules(self) -> list[Choice]:
        """Choose the standing rules, which are not tied to a command or a file.

        Approved rules come first, then those marked as applying at all times (`insists`), and then
        the rest if they are few. An unapproved rule is skipped if the client has loaded it by
        itself.
        """
        approved, insisting, others = [], [], []
        already_loaded = self._client.already_loaded(self._cwd)
        for memory in self._read_listing(CURATED, STANDING_RULES, self._place.scope, GLOBAL):
            is_from_here = self._place.scope in memory.scopes or GLOBAL in memory.scopes
            if self._place.approval_counts_for(memory):
                approved.append(_choice_with_text(memory, "a standing rule that you approved"))
            elif not is_from_here or _is_named_in(already_loaded, memory):
                continue
            elif memory.insists:
                insisting.append(_choice_with_text(memory, "a rule that says it always applies"))
            else:
                others.append(
                    _choice_with_text(memory, "a general rule, tied to no command or file")
                )
        return approved + insisting + _keep_if_few(others)

    def _recaps(self) -> list[Choice]:
        """Choose the project's latest recaps or, if it has none, its latest reflection."""
        scope = self._place.scope
        recaps = list(islice(self._read_listing(OBSERVATIONS, IN_SCOPE, scope), _MOST_RECAPS))
        if not recaps:
            recaps = list(islice(self._read_listing(REFLECTIONS, IN_SCOPE, scope), 1))
        return [
            _choice_with_text(recap, "where the last conversations here ended") for recap in recaps
        ]

    def _facts(self, without: Container[str]) -> list[Choice]:
        """Choose the project's newest facts, to be named in one line each.

        This is for a client that accepts no context with a prompt, whose agent would otherwise
        never hear of them.
        """
        listed = self._read_listing(CURATED, IN_SCOPE, self._place.scope)
        facts = islice((memory for memory in listed if memory.key not in without), _MOST_FACTS)
        reason = "this client takes no notes with a prompt"
        return [Choice(fact, with_text=False, reason=reason) for fact in facts]

    def _read_listing(self, lane: str, listing: str, *scopes: str) -> Iterator[IndexedMemory]:
        """From one of the index's lists, yield the memories that may be offered, scope by scope."""
        for scope in without_repeats(scopes):
            for memory in newest_memories(
                self._reader, lane, listing, scope, _MOST_READ_FROM_A_LISTING
            ):
                if memory.is_only_a_teammates_word:
                    continue
                if self._recall.asker.may_be_offered(memory) and self._recall.is_current(memory):
                    yield memory

    def _warnings(self) -> Iterator[str]:
        """Yield a warning for each note that the vault has retired but Claude Code still loads."""
        field = retired_field(CURATED)
        for folder in notes_folders(self._cwd):
            scope = GLOBAL if folder.is_shared else self._place.scope
            for memory in newest_memories(
                self._reader, field, FROM_CLAUDE, scope, _MOST_READ_FROM_A_LISTING
            ):
                source = memory.source or ""
                name = source.removeprefix(SOURCE_PREFIX)
                is_misleading = memory.became_false and still_has_note(
                    folder.path, source, memory.body
                )
                if (
                    is_misleading
                    and not memory.is_team
                    and self._recall.asker.audience.may_see(memory)
                ):
                    day = memory.valid_until.date() if memory.valid_until else ""
                    shown_name = cut(frame.defuse_tags(name), _LONGEST_FILE_NAME)
                    yield (
                        f"The auto-memory file {shown_name!r} "
                        f"was retired in the vault on {day}, so it is no longer true."
                    )


def _choice_with_text(memory: IndexedMemory, reason: str) -> Choice:
    return Choice(memory, with_text=True, reason=reason)


def _is_another_vaults_copy(choice: Choice, other: Choice) -> bool:
    one, two = choice.memory, other.memory
    return one.vault != two.vault and (one.title, one.body) == (two.title, two.body)


def _keep_if_few(rules: list[Choice]) -> list[Choice]:
    """Return the rules in full if they fit, as lines if they are few, and otherwise none.

    With many rules, any choice among them would be a guess.
    """
    size = sum(len(frame.whole_entry(rule.memory, is_owners=False).text) for rule in rules)
    if size <= _ROOM_FOR_OTHER_RULES:
        return rules
    if len(rules) <= _MOST_LINES:
        return [rule._replace(with_text=False) for rule in rules]
    return []


def _is_named_in(notes_index: str, memory: IndexedMemory) -> bool:
    """Whether the client's index of notes (`MEMORY.md`) already lists this memory.

    It may name the file that the memory was imported from or, if we exported it, the memory's id.
    A memory that came from the index itself, or from another file, is there if all its lines are.
    """
    if memory.id in notes_index:
        return True
    if not memory.source:
        return False
    if is_section_of_memory_md(memory.source) or not memory.source.startswith(SOURCE_PREFIX):
        return bool(memory.body) and has_all_lines(notes_index, memory.body)
    file_name = memory.source.removeprefix(SOURCE_PREFIX)
    # "style.md" must not match the end of "code-style.md".
    return bool(re.search(rf"(?<![\w-]){re.escape(file_name)}", notes_index))
