"""What a wiki may show. All that its audience may not see is taken out before any page is made."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from vault_tool.health.stats import PROMPT_OUTCOMES
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import escape_invisible
from vault_tool.memory.ids import PURGED, WITHHELD, replace_ids
from vault_tool.memory.link_text import WIKILINK
from vault_tool.memory.links import LinkTargets
from vault_tool.memory.record import Memory, by_age
from vault_tool.vault import Vault

__all__ = ["PROMPT_OUTCOMES", "SiteContent"]

_VERSIONS_EACH_WAY = 20


class ShownConflict(NamedTuple):
    memory: Memory
    diff: str


class SiteContent:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._snapshot = vault._snapshot()
        self.is_public = vault._audience is Audience.PUBLIC
        everything = self._snapshot.memories(self._snapshot.contents.memories)
        self._targets = LinkTargets(everything, self._snapshot.policy.project_of)
        shown = [memory for memory in everything if vault._audience.may_see(memory)]
        self._is_hidden = partial(vault._is_hidden, self._snapshot.contents)
        self.memories: dict[str, Memory] = {}
        """By id, the newest first."""
        for memory in sorted(shown, key=by_age, reverse=True):
            self.memories[memory.id] = self._without_hidden_names(memory)

    def link_target(self, target: str, linking: Memory) -> str | None:
        """Return the id of the memory that a wikilink in ``linking`` means, if that is shown."""
        memory = self._targets.resolve(target, linking.scope, linking.source)
        if memory is None or self._is_hidden(memory.id):
            return None
        return memory.id

    def project_of(self, scope: str) -> str:
        """Return the project to list a scope under.

        A public wiki uses the scope itself, so that the project's other names stay secret.
        """
        if self.is_public:
            return scope
        return self._snapshot.policy.project_of(scope)

    def timeline(self, memory: Memory) -> list[Memory]:
        """Return the versions of a fact around this one, oldest first."""
        contents = self._snapshot.contents
        earlier = list(islice(contents.with_predecessors(memory.id), _VERSIONS_EACH_WAY + 1))
        later = list(islice(contents.with_successors(memory.id), _VERSIONS_EACH_WAY + 1))
        ids = earlier[::-1] + later[1:]  # both lists start with the memory itself
        return [self.memories[version] for version in ids if version in self.memories]

    def conflicts(self) -> list[ShownConflict]:
        if self.is_public:
            return []
        shown = []
        for conflict in self._vault.conflicts():
            memory = self.memories.get(conflict.current_id or conflict.id)
            if memory and conflict.id in self.memories:
                shown.append(ShownConflict(memory, self._withhold_names(conflict.diff, memory)))
        return shown

    def _without_hidden_names(self, memory: Memory) -> Memory:
        return replace(
            memory,
            title=self._withhold_names(memory.title, memory),
            description=self._withhold_names(memory.description or "", memory),
            reason=self._withhold_names(memory.reason or "", memory),
            body=self._withhold_names(memory.body, memory),
        )

    def _withhold_names(self, text: str, linking: Memory) -> str:
        """Replace the links and ids of hidden memories, since they give a title away.

        In public, a link that leads nowhere is replaced too: its note may have been private.
        """

        def link_or_withheld(link: re.Match[str]) -> str:
            target = self._targets.resolve(link["target"], linking.scope, linking.source)
            if target:
                is_hidden = self._is_hidden(target.id)
            else:  # the label of a link to a forgotten or purged memory is that memory's name
                name = link["target"].partition("#")[0]
                is_hidden = self.is_public or name == PURGED or self._is_hidden(name)
            return WITHHELD if is_hidden else link[0]

        text = WIKILINK.sub(link_or_withheld, escape_invisible(text))
        return replace_ids(text, self._is_hidden, WITHHELD)
