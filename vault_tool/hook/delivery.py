"""Fits the chosen memories into one message, and keeps the conversation from getting any twice."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from vault_tool.hook.budgets import EXCERPT_CHARACTERS, Budget
from vault_tool.machine.conversations import LEFT_OUT, LINE, TEXT, Conversation, Given
from vault_tool.memory import frame
from vault_tool.memory.display import cut
from vault_tool.memory.frame import Entry
from vault_tool.recall.choice import Choice
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.reach import Place
from vault_tool.recall.text.passages import best_passage

_SMALLEST_EXCERPT = 400
_MOST_BYTES = 8_500  # past 10,000, Claude Code and Codex show only the start of a message
_SHRINK_FACTOR = 0.8
_TITLES_ANNOUNCED = 3
_LONGEST_ANNOUNCED_TITLE = 60
WarningFor = Callable[[IndexedMemory], str]
"""Returns the line that says why a memory may be stale, or ""."""


class Item(NamedTuple):
    """One chosen memory, and how much of it the message shows."""

    choice: Choice
    strength: str
    """TEXT, LINE or LEFT_OUT."""
    entry: Entry

    @property
    def id(self) -> str:
        return self.choice.memory.id


class Message(NamedTuple):
    """What the agent is told at one event."""

    items: list[Item]
    remarks: Sequence[str] = ()
    """The tool's own words.

    They go inside the frame. If a client sends them back, they are then not mistaken for something
    that the user typed.
    """
    is_frame_known: bool = False
    """Whether the agent has already read the frame's explanation."""

    @property
    def shown(self) -> list[Item]:
        return [item for item in self.items if item.strength != LEFT_OUT]

    @property
    def shown_ids(self) -> list[str]:
        return [item.id for item in self.shown]

    @property
    def text(self) -> str:
        entries = [item.entry for item in self.shown]
        entries += [Entry(f"{remark}\n") for remark in self.remarks]
        return frame.framed(entries, is_known=self.is_frame_known)

    def announcement(self) -> str:
        """Return one line that tells the user what was recalled."""
        titles = [cut(item.choice.memory.title, _LONGEST_ANNOUNCED_TITLE) for item in self.shown]
        named = "; ".join(titles[:_TITLES_ANNOUNCED])
        if len(titles) > _TITLES_ANNOUNCED:
            named += f" and {len(titles) - _TITLES_ANNOUNCED} more"
        return f"recalled {named} (vault-tool why)"


def fit_to_budget(
    choices: Sequence[Choice], place: Place, budget: Budget, warning_for: WarningFor
) -> Message:
    """Build a message from the choices, in their order.

    A memory whose text does not fit is named in one line. Once the lines are used up, the remaining
    memories are left out.
    """
    message = Message(_items_within_budget(choices, place, budget, warning_for))
    # The budget counts characters, and in a script such as Chinese each takes several bytes.
    while len(message.text.encode(errors="replace")) > _MOST_BYTES:
        budget = budget._replace(characters=int(budget.characters * _SHRINK_FACTOR))
        message = Message(_items_within_budget(choices, place, budget, warning_for))
    return message


def left_out(choice: Choice) -> Item:
    """Make an item that the agent is not shown, but that `why` lists."""
    return Item(choice, LEFT_OUT, Entry(""))


def handed_over(
    message: Message, conversation: Conversation, event_name: str, project: str, *, held: bool
) -> Message:
    """Record that the conversation now has these memories, and return the message to send.

    A memory that another hook process has just given is taken out, unless the message explains why
    a call is ``held``.
    """
    items = []
    for item in message.items:
        is_first = conversation.give(item.choice.memory.key, item.strength)
        if is_first or held:
            items.append(item)
    given = [Given(item.id, item.strength, item.choice.reason) for item in items]
    conversation.log(event_name, project, given, held=held)
    message = message._replace(items=items)
    has_unapproved = any(item.entry.warning or not item.entry.is_owners for item in message.shown)
    # Asking `is_first_time` also records it, so ask only if this message has the frame for data.
    is_frame_known = has_unapproved and not conversation.is_first_time("frame")
    return message._replace(is_frame_known=is_frame_known)


def _items_within_budget(
    choices: Sequence[Choice], place: Place, budget: Budget, warning_for: WarningFor
) -> list[Item]:
    """Give each choice its text, a line or nothing, according to the room that is left."""
    has_approved = any(place.approval_counts_for(choice.memory) for choice in choices)
    room = budget.characters - frame.size_of_frames(with_owners=has_approved)
    lines_left = budget.lines
    items = []
    for position, choice in enumerate(choices):
        memory, warning = choice.memory, warning_for(choice.memory)
        text = None
        if choice.with_text:
            later = choices[position + 1 : position + 1 + budget.lines]
            kept_for_later_lines = sum(len(frame.line(other.memory).text) for other in later)
            room_for_text = room - kept_for_later_lines - len(warning)
            text = _entry_with_text(choice, place, budget, room_for_text)
        if text:
            item = Item(choice, TEXT, text.with_warning(memory.id, warning))
        else:
            line = frame.line(memory).with_warning(memory.id, warning)
            fits = lines_left > 0 and line.size <= room
            item = Item(choice, LINE, line) if fits else left_out(choice)
            lines_left -= 1
        room -= item.entry.size
        items.append(item)
    return items


def _entry_with_text(choice: Choice, place: Place, budget: Budget, room: int) -> Entry | None:
    """Return the whole memory or an excerpt of it, or None if there is room for neither.

    A rule that is short enough to arrive whole is never cut, so it gives None if it does not fit.
    """
    memory = choice.memory
    is_owners = place.approval_counts_for(memory)
    is_rule = memory.is_rule or is_owners
    if is_owners:
        longest_whole = room
    elif is_rule:
        longest_whole = budget.longest_whole_rule
    else:
        longest_whole = budget.longest_whole_fact
    if len(memory.body) <= longest_whole:
        entry = frame.whole_entry(memory, is_owners=is_owners)
        if len(entry.text) <= room:
            return entry
    must_not_be_cut = is_rule and len(memory.body) <= budget.longest_whole_rule
    if must_not_be_cut or room < _SMALLEST_EXCERPT:
        return None

    def pick_passage(body: str, size: int) -> str:
        return best_passage(body, choice.worth, size)

    size = budget.excerpt_of_a_rule if is_rule else EXCERPT_CHARACTERS
    return frame.excerpt(memory, pick_passage, min(room, size))
