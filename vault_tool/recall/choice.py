"""A memory that is worth the agent's attention, whether words or a cue have brought it."""

from collections.abc import Mapping
from typing import NamedTuple

from vault_tool.recall.index.record import IndexedMemory


class Choice(NamedTuple):
    memory: IndexedMemory
    with_text: bool
    """Whether the memory's text is shown. If not, one line names the memory."""
    reason: str
    """Why it was chosen, as the command `why` prints it."""
    worth: Mapping[str, float] = {}
    """What each matching term is worth, for choosing a passage of a long memory."""
    is_doubtful: bool = False
    """Whether it gets only a line, and is below the floor or barely above it."""
