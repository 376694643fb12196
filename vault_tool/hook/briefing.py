"""What an agent is told when a conversation or a subagent starts."""

import re
import sys
from collections.abc import Iterator
from itertools import islice

from vault_tool.hook.delivery import Budget, Item, Message, fitted, unseen
from vault_tool.hook.recall import Recall
from vault_tool.machine.claude_notes import loaded_memory_md, notes_folders
from vault_tool.machine.conversations import TEXT
from vault_tool.memory import frame
from vault_tool.memory.display import cut
from vault_tool.memory.lanes import CURATED
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.choosing import Choice
from vault_tool.recall.index.listings import FROM_CLAUDE, IN_SCOPE, STANDING_RULES, newest_memories
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader, retired_field

_CHARACTERS = 4000
_FEW_RULES = 1500
"""The characters that rules may take which nobody has approved and which do not insist."""
_MOST_NAMED, _MOST_FACTS, _MOST_RECAPS, _MOST_STALE = 3, 8, 2, 3
_WHOLE_RECAP = 1200
_LOOKED_AT = 100
_MORE_RULES = "There are more approved rules; each arrives with a prompt that concerns it."


def briefing(recall: Recall) -> Message:
    if not recall.conversation.is_first_time("briefing"):
        return Message([])
    return recall.hand_over(recall.read(lambda reader: _Briefing(recall, reader).message()))


class _Briefing:
    def __init__(self, recall: Recall, reader: Reader) -> None:
        self._recall, self._reader, self._place = recall, reader, recall.place

    def message(self) -> Message:
        chosen = {choice.memory.id: choice for choice in (*self._rules(), *self._recaps())}
        named = _MOST_NAMED
        if not self._recall.event.takes_context_with_prompts:
            named += _MOST_FACTS
            chosen |= {fact.memory.id: fact for fact in self._facts(without=set(chosen))}
        notes = list(islice(self._stale_native_notes(), _MOST_STALE))
        room = _CHARACTERS - len("\n".join([*notes, _MORE_RULES, ""]))
        choices = unseen(list(chosen.values()), self._recall.conversation)
        budget = Budget(room, whole_rule=sys.maxsize, whole_fact=_WHOLE_RECAP, lines=named)
        items = fitted(choices, self._place, budget).items
        # Even a line could cut a rule before its exception, so an approved one waits instead.
        waiting = [item for item in items if item.strength != TEXT and self._is_approved(item)]
        if waiting:
            notes.append(_MORE_RULES)
        return Message([item for item in Message(items).shown if item not in waiting], notes)

    def _is_approved(self, item: Item) -> bool:
        return item.choice.with_text and self._place.is_bound_by(item.choice.memory)

    def _rules(self) -> list[Choice]:
        """The owner's, those that insist, and the others only where they are few."""
        approved, insisting, others = [], [], []
        native = (
            loaded_memory_md(self._recall.event.cwd)
            if self._recall.event.may_be_claude_code
            else ""
        )
        for stored in self._on(CURATED, STANDING_RULES, self._place.scope, GLOBAL):
            if self._place.is_bound_by(stored):
                approved.append(_whole(stored, "a standing rule that you approved"))
            elif _is_listed_in(native, stored):
                continue
            elif stored.insists and self._is_own(stored):
                insisting.append(_whole(stored, "a standing rule, by its own word"))
            elif self._is_own(stored):
                others.append(_whole(stored, "one of the few rules that wait for no command"))
        size = sum(len(frame.whole(choice.memory, is_owners=False).text) for choice in others)
        if size > _FEW_RULES:
            # To pick among many would be to guess, so they wait for a prompt.
            is_few = len(others) <= _MOST_NAMED
            others = [choice._replace(with_text=False) for choice in others if is_few]
        return [*approved, *insisting, *others]

    def _recaps(self) -> list[Choice]:
        recaps = list(islice(self._on("observations", IN_SCOPE, self._place.scope), _MOST_RECAPS))
        recaps = recaps or list(islice(self._on("reflections", IN_SCOPE, self._place.scope), 1))
        return [
            Choice(stored, True, "where the last conversations here ended") for stored in recaps
        ]

    def _facts(self, without: set[str]) -> list[Choice]:
        """For a client that can be told nothing with a prompt, and would never hear of them."""
        facts = (s for s in self._on(CURATED, IN_SCOPE, self._place.scope) if s.id not in without)
        reason = "this client takes no notes with a prompt"
        return [Choice(stored, False, reason) for stored in islice(facts, _MOST_FACTS)]

    def _is_own(self, stored: IndexedMemory) -> bool:
        return not {self._place.scope, GLOBAL}.isdisjoint(stored.scopes)

    def _on(self, lane: str, kind: str, *scopes: str) -> Iterator[IndexedMemory]:
        for scope in dict.fromkeys(scopes):
            for stored in newest_memories(self._reader, lane, kind, scope, _LOOKED_AT):
                if self._recall.asker.may_be_offered(stored) and self._recall.is_current(stored):
                    yield stored

    def _stale_native_notes(self) -> Iterator[str]:
        """Claude Code loads its own notes, and does not know that one was retired here."""
        for folder, is_shared in notes_folders(self._recall.event.cwd):
            scope = GLOBAL if is_shared else self._place.scope
            retired = newest_memories(
                self._reader, retired_field(CURATED), FROM_CLAUDE, scope, _LOOKED_AT
            )
            for stored in islice(retired, _LOOKED_AT):
                name = (stored.source or "").removeprefix("claude:")
                is_shown = self._recall.asker.audience.may_see(stored) and (folder / name).is_file()
                if is_shown and stored.became_false:
                    yield (
                        f"The auto-memory file {cut(frame.defused(name), 80)!r} was retired in the "
                        f"vault on {str(stored.valid_until or '')[:10]}, so it is no longer true."
                    )


def _whole(stored: IndexedMemory, reason: str) -> Choice:
    return Choice(stored, True, reason)


def _is_listed_in(memory_md: str, memory: IndexedMemory) -> bool:
    kind, _, name = (memory.source or "").partition(":")
    is_linked = kind == "claude" and re.search(rf"(?<![\w-]){re.escape(name)}", memory_md)
    return bool(is_linked) or memory.id in memory_md
