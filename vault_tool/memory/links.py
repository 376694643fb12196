"""Wikilinks, and which memory each one means."""

import re
from collections import defaultdict
from collections.abc import Iterable

from vault_tool.memory.ids import title_key
from vault_tool.memory.record import Memory

WIKILINK = re.compile(r"\[\[([^\[\]\n|]+?)(?:\\?\|([^\[\]\n]*))?\]\]")
"""The target, and the label if there is one."""


class Names:
    """A memory goes by its id, title and aliases, with `-`, `_` and spaces all alike."""

    def __init__(self, memories: Iterable[Memory]) -> None:
        self._named: dict[str, dict[str, Memory]] = defaultdict(dict)
        for memory in sorted(memories, key=lambda m: (m.live, m.valid_from, m.id)):
            for name in (memory.title, *memory.aliases, memory.id):
                self._named[_key(name)] |= {"": memory, memory.scope: memory}

    def resolve(self, target: str, scope: str) -> Memory | None:
        """One of the same project wins, then a live one, then the newest."""
        page = target.partition("#")[0]
        for name in (target, page, page.rpartition("/")[2]):
            if found := self._named.get(_key(name)):
                return found.get(scope, found[""])
        return None


def _key(name: str) -> str:
    return title_key(re.sub(r"[-_]", " ", re.sub(r"\.mdc?(?=#|$)", "", name.strip())))
