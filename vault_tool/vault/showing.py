"""Keeps what the methods of `Vault` return to what their audience may see."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from vault_tool.memory.audience import Audience
from vault_tool.memory.contents import Contents
from vault_tool.memory.find import find_id, ids_starting_with
from vault_tool.memory.ids import WITHHELD, replace_ids
from vault_tool.memory.properties import with_texts_changed
from vault_tool.memory.record import Memory
from vault_tool.recall.cues.records import is_owners_word_in
from vault_tool.store.snapshot import Snapshot
from vault_tool.vault.base import VaultBase
from vault_tool.workspace import Workspace


class Showing(VaultBase):
    @cached_property
    def _withheld_ids(self) -> set[str]:
        """The memories that the owner would have been given, for an agent's shell to count."""
        return set()

    @cached_property
    def _named_ids(self) -> set[str]:
        """The memories that the caller has named or written, and so knows of even once hidden."""
        return set()

    def _find(self, contents: Contents, id: str) -> str:
        if not ids_starting_with(contents, id, self._audience):
            self._withheld_ids.update(ids_starting_with(contents, id, Audience.OWNER))
        memory_id = find_id(contents, id, self._audience)
        self._named_ids.add(memory_id)
        return memory_id

    def _read(self, workspace: Workspace, memory_id: str) -> Memory:
        """Read a memory by its whole id, as it is now."""
        snapshot = workspace.snapshot()
        return self._as_shown(snapshot, snapshot.memory(memory_id))

    def _as_shown(self, snapshot: Snapshot, memory: Memory) -> Memory:
        """Return a memory as the audience may have it.

        An agent sees it as approved only in a project where the approval counts.
        """
        if self._audience is Audience.OWNER:
            return memory
        if not self._audience.may_see(memory):
            # An agent's own `remember` can result in a memory that it may not see. It then gets
            # back the title that it gave, and none of the other text.
            self._named_ids.add(memory.id)
            return Memory(
                id=memory.id,
                title=memory.title,
                scope=memory.scope,
                valid_from=memory.valid_from,
                privacy=memory.privacy,
                live=memory.live,
                vault=memory.vault,
            )
        if memory.approved and self._audience is Audience.AGENT:
            memory = replace(memory, approved=is_owners_word_in(snapshot, memory, self._place()))
        return self._without_hidden_ids(snapshot.contents, memory)

    def _is_visible(self, contents: Contents, memory_id: str) -> bool:
        """Whether the vault has this memory, and the audience may see it."""
        outline = contents.memories.get(memory_id)
        return outline is not None and self._audience.may_see(outline)

    def _is_hidden(self, contents: Contents, memory_id: str) -> bool:
        """Whether the audience may not see this memory, or it is forgotten and so nobody knows."""
        return memory_id in contents and not self._is_visible(contents, memory_id)

    def _without_hidden_ids(self, contents: Contents, memory: Memory) -> Memory:
        """Take out the ids of hidden memories, since they spell out titles."""
        is_hidden = partial(self._is_hidden, contents)
        supersedes = tuple(old_id for old_id in memory.supersedes if not is_hidden(old_id))
        texts: dict[str, Any] = {}
        for name in ("title", "description", "body", "reason"):
            if getattr(memory, name):
                texts[name] = replace_ids(getattr(memory, name), is_hidden, WITHHELD)
        extra = with_texts_changed(
            memory.extra, lambda text: replace_ids(text, is_hidden, WITHHELD)
        )
        return replace(memory, supersedes=supersedes, extra=extra, **texts)
