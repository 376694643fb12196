"""What a site may show. The rest is taken out before any page is made."""

import re
from dataclasses import replace

from vault_tool.memory.display import harmless
from vault_tool.memory.links import WIKILINK, LinkTargets
from vault_tool.memory.record import Memory

_WITHHELD = "(withheld)"
_ID = re.compile(r"(?<![a-z0-9-])[a-z0-9-]{1,40}-[a-z2-7]{12}\b")


class Visible:
    def __init__(self, memories: list[Memory], *, public: bool) -> None:
        self._names, self._public = LinkTargets(memories), public
        levels = ("public",) if public else ("public", "private")
        self._shown = {memory.id for memory in memories if memory.privacy in levels}
        self._hidden = {memory.id for memory in memories} - self._shown
        self.memories = {m.id: self._scrubbed(m) for m in memories if m.id in self._shown}

    def resolve(self, target: str, scope: str) -> str | None:
        memory = self._names.resolve(target, scope)
        return memory.id if memory and memory.id in self._shown else None

    def scrub(self, text: str, scope: str) -> str:
        """A link or an id gives a title away. In public, so may a link to a note that is gone."""

        def link(match: re.Match[str]) -> str:
            is_known = self._names.resolve(match[1], scope)
            return (
                match[0]
                if self.resolve(match[1], scope) or not (is_known or self._public)
                else _WITHHELD
            )

        text = WIKILINK.sub(link, harmless(text))
        return _ID.sub(lambda match: _WITHHELD if match[0] in self._hidden else match[0], text)

    def _scrubbed(self, memory: Memory) -> Memory:
        return replace(
            memory,
            title=self.scrub(memory.title, memory.scope),
            description=self.scrub(memory.description or "", memory.scope),
            reason=self.scrub(memory.reason or "", memory.scope),
            body=self.scrub(memory.body, memory.scope),
        )
