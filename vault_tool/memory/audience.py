"""The levels of privacy, and who may see each. Nothing else in the code compares the levels."""

from enum import Enum
from typing import Protocol

PRIVACY_LEVELS = ("public", "private", "sensitive")
"""From the most open to the strictest. `schemas/memory.schema.json` lists them too."""
DEFAULT_PRIVACY = "private"
SENSITIVE = "sensitive"


class HasPrivacy(Protocol):
    """A memory in any form: whole, in outline, or as the index stores it."""

    @property
    def privacy(self) -> str: ...


class Audience(Enum):
    """Who will see what the tool gives out."""

    OWNER = "owner"
    """The owner at a terminal, or a program of theirs."""
    AGENT = "agent"
    """A model: through the hook, over MCP, or as the summariser."""
    ONLOOKER = "onlooker"
    """The owner, where others may look too: a built wiki, a notification, a client's message."""
    PUBLIC = "public"
    """Anyone."""

    def may_see(self, memory: HasPrivacy) -> bool:
        return not is_stricter(memory.privacy, _STRICTEST_SEEN_BY[self])


_STRICTEST_SEEN_BY = {
    Audience.OWNER: PRIVACY_LEVELS[-1],
    Audience.AGENT: "private",
    Audience.ONLOOKER: "private",
    Audience.PUBLIC: "public",
}


def is_stricter(level: str, other: str) -> bool:
    return PRIVACY_LEVELS.index(level) > PRIVACY_LEVELS.index(other)


def strictest(*levels: str) -> str:
    return max(levels, key=PRIVACY_LEVELS.index)
