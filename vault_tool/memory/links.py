"""Wikilinks, and which memory each one means."""

import re
from collections.abc import Iterable
from datetime import datetime

from vault_tool.memory.ids import title_key
from vault_tool.memory.record import Memory

WIKILINK = re.compile(r"\[\[([^\[\]\n|]+?)(?:\\?\|([^\[\]\n]*))?\]\]")
"""Matches `[[target]]` and `[[target|label]]`. The groups are the target and the label."""


class LinkTargets:
    """Looks memories up by id, title or alias, treating `-`, `_` and spaces as the same."""

    def __init__(self, memories: Iterable[Memory]) -> None:
        self._anywhere: dict[str, Memory] = {}
        self._in_scope: dict[tuple[str, str], Memory] = {}
        # Where names collide the later memory overwrites the earlier, so the best comes last.
        for memory in sorted(memories, key=_preference):
            for name in (memory.title, *memory.aliases, memory.id):
                key = _link_key(name)
                self._anywhere[key] = memory
                self._in_scope[key, memory.scope] = memory

    def resolve(self, target: str, scope: str) -> Memory | None:
        """Return the memory that a link in ``scope`` names, preferring one in that scope."""
        without_heading = target.partition("#")[0]
        without_folder = without_heading.rpartition("/")[2]
        for name in (target, without_heading, without_folder):
            key = _link_key(name)
            if key in self._anywhere:
                return self._in_scope.get((key, scope), self._anywhere[key])
        return None


def _preference(memory: Memory) -> tuple[bool, datetime, str]:
    """The sort key that puts live memories after retired ones, and newer after older."""
    return memory.live, memory.valid_from, memory.id


def _link_key(name: str) -> str:
    without_suffix = re.sub(r"\.mdc?(?=#|$)", "", name.strip())
    return title_key(re.sub(r"[-_]", " ", without_suffix))
