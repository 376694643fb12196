"""Fits the chosen memories into one message, and keeps the conversation from getting any twice."""

from collections.abc import Sequence
from typing import NamedTuple

from vault_tool.machine.conversations import LEFT_OUT, LINE, TEXT, Conversation, Given
from vault_tool.memory import frame
from vault_tool.memory.display import cut
from vault_tool.memory.frame import Entry
from vault_tool.recall.choosing import Choice
from vault_tool.recall.reach import Place
from vault_tool.recall.text.passages import best_passage

_EXCERPT, _SMALLEST_EXCERPT = 700, 400
_MOST_BYTES = 8_500  # past 10,000, Claude Code and Codex show only the start of a message
_SHRINK = 0.8


class Budget(NamedTuple):
    characters: int
    whole_rule: int
    """A rule of up to so many characters arrives whole or as a line, and is never cut."""
    whole_fact: int = _EXCERPT
    excerpt_of_a_rule: int = _EXCERPT
    lines: int = 3


FOR_A_COMMAND = Budget(characters=7500, whole_rule=2000, excerpt_of_a_rule=1500, lines=10)


class Item(NamedTuple):
    choice: Choice
    strength: str
    entry: Entry

    @property
    def id(self) -> str:
        return str(self.choice.memory.id)


class Message(NamedTuple):
    items: list[Item]
    notes: Sequence[str] = ()
    """The tool's own remarks. They go inside the frame, so that no client returns them as typed."""
    is_frame_known: bool = False

    @property
    def shown(self) -> list[Item]:
        return [item for item in self.items if item.strength != LEFT_OUT]

    @property
    def text(self) -> str:
        entries = [item.entry for item in self.shown]
        entries += (Entry(f"{note}\n") for note in self.notes)
        return frame.framed(entries, is_known=self.is_frame_known)

    def announcement(self) -> str:
        """One line for the user."""
        titles = [cut(item.choice.memory.title, 60) for item in self.shown]
        more = f" and {len(titles) - 3} more" if len(titles) > 3 else ""
        return f"recalled {'; '.join(titles[:3])}{more} (vault-tool why)"


def fitted(choices: Sequence[Choice], place: Place, budget: Budget) -> Message:
    """In the order given. What does not fit gets a line, and past the lines is left out."""
    message = Message(_items(choices, place, budget))
    if len(message.text.encode(errors="replace")) > _MOST_BYTES:
        return fitted(choices, place, budget._replace(characters=int(budget.characters * _SHRINK)))
    return message


def left_out(choice: Choice) -> Item:
    """The agent is not shown it, but `why` lists it."""
    return Item(choice, LEFT_OUT, Entry(""))


def unseen(choices: Sequence[Choice], conversation: Conversation) -> list[Choice]:
    """A memory that was only named may still come with its text."""
    fresh = []
    for choice in choices:
        repeats = (TEXT,) if choice.with_text else (TEXT, LINE)
        if not any(conversation.was_given(choice.memory.id, strength) for strength in repeats):
            fresh.append(choice)
    return fresh


def handed_over(message: Message, conversation: Conversation, event: str, *, held: bool) -> Message:
    """Note what the message gives, for `why`.

    What another hook has just given is taken out, unless the call is ``held`` for it.
    """
    items = [item for item in message.items if conversation.give(item.id, item.strength) or held]
    conversation.log(
        event, [Given(item.id, item.strength, item.choice.reason) for item in items], held=held
    )
    message = message._replace(items=items)
    has_data = any(not item.entry.is_owners for item in message.shown)
    return message._replace(is_frame_known=has_data and not conversation.is_first_time("frame"))


def _items(choices: Sequence[Choice], place: Place, budget: Budget) -> list[Item]:
    kinds = {False, *(place.is_bound_by(choice.memory) for choice in choices)}
    room = budget.characters - len(frame.framed([Entry("", kind) for kind in kinds]))
    items, lines = [], 0
    for position, choice in enumerate(choices):
        later = choices[position + 1 :][: budget.lines]
        kept_for_lines = sum(len(frame.line(other.memory).text) for other in later)
        entry = _text(choice, place, budget, room - kept_for_lines) if choice.with_text else None
        item = Item(choice, TEXT, entry) if entry else Item(choice, LINE, frame.line(choice.memory))
        if item.strength == LINE:
            lines += 1
            if lines > budget.lines or len(item.entry.text) > room:
                item = left_out(choice)
        room -= len(item.entry.text)
        items.append(item)
    return items


def _text(choice: Choice, place: Place, budget: Budget, room: int) -> Entry | None:
    """None if there is no room for it."""
    stored, is_owners = choice.memory, place.is_bound_by(choice.memory)
    is_rule = stored.is_rule or is_owners
    longest_whole = budget.whole_rule if is_rule else budget.whole_fact
    if len(stored.body) <= (room if is_owners else longest_whole):
        entry = frame.whole(stored, is_owners=is_owners)
        if len(entry.text) <= room:
            return entry
    if room < _SMALLEST_EXCERPT or (is_rule and len(stored.body) <= budget.whole_rule):
        return None

    def passage(body: str, size: int) -> str:
        return best_passage(body, choice.worth, size)

    size = budget.excerpt_of_a_rule if is_rule else _EXCERPT
    return frame.excerpt(stored, passage, min(room, size))
