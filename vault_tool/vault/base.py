"""What every method of `Vault` stands on: the vault, the audience, the project and the clock."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config, vault_path
from vault_tool.memory.audience import Audience
from vault_tool.memory.contents import Contents
from vault_tool.memory.find import find_id
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import checked_scope
from vault_tool.memory.times import Clock, in_utc
from vault_tool.recall.cues.records import is_owners_word_in
from vault_tool.recall.reach import Place
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import current_snapshot, open_vault_tree
from vault_tool.workspace import Workspace

StrPath = str | os.PathLike[str]


class VaultBase:
    def __init__(
        self,
        path: StrPath | None = None,
        *,
        audience: Audience = Audience.OWNER,
        cwd: StrPath | None = None,
        clock: Clock = system_clock,
    ) -> None:
        """Open the vault at ``path``, else `VAULT_TOOL_VAULT`, else the configured one.

        ``audience`` is who will see the results. ``cwd`` is the folder whose project is the current
        one; by default it is the process's own, at each call. ``clock`` tells the time.
        """
        self._audience = Audience(audience)
        self._cwd = cwd
        self._tree = open_vault_tree(vault_path(path), lambda: in_utc(clock()))

    @property
    def path(self) -> Path:
        return self._tree.root

    def current_scope(self) -> str:
        """Return the scope of the current project."""
        return self._place().scope

    def _workspace(self) -> Workspace:
        """Start an operation that is the owner's alone, as one is unless it says otherwise."""
        self._require_owner()
        return self._workspace_for_any_audience()

    def _workspace_for_any_audience(self) -> Workspace:
        """Start an operation that passes the audience to all that it reads."""
        return Workspace(self._tree, load_config())

    def _require_owner(self) -> None:
        if self._audience is not Audience.OWNER:
            message = f"this is for the owner, and the audience here is {self._audience.value}"
            raise VaultError("owner_only", message, "ask the owner to run it")

    def _snapshot(self) -> Snapshot:
        return current_snapshot(self._tree)

    def _place(self) -> Place:
        return Place.of(Path(self._cwd or Path.cwd()))

    def _find(self, contents: Contents, id: str) -> str:
        return find_id(contents, id, self._audience)

    def _as_shown(self, snapshot: Snapshot, memory: Memory) -> Memory:
        """Prepare a memory for the audience. To an agent it is approved only where that counts."""
        if not self._audience.may_see(memory):
            # Only a writer gets here, who has given the title of a memory that is hidden from it.
            return Memory(
                id=memory.id,
                title=memory.title,
                scope=memory.scope,
                valid_from=memory.valid_from,
                privacy=memory.privacy,
            )
        if memory.approved and self._audience is Audience.AGENT:
            return replace(memory, approved=is_owners_word_in(snapshot, memory, self._place()))
        return memory

    def _read(self, memory_id: str) -> Memory:
        """Read a memory by its whole id, as it is now."""
        snapshot = self._snapshot()
        return self._as_shown(snapshot, snapshot.memory(memory_id))


def optional_scope(text: str | None) -> str | None:
    if text is None:
        return None
    return checked_scope(text)


def as_list(items: Iterable[str]) -> list[str]:
    """A caller who gives one text means a list of one, and not its letters."""
    if isinstance(items, str):
        return [items]
    return list(items)
