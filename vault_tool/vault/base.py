"""What all the methods of `Vault` share: opening it, and keeping to its audience."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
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
from vault_tool.store.worktree import WorkTree
from vault_tool.workspace import Workspace

StrPath = str | os.PathLike[str]
WITHHELD = "(withheld)"
_ID_IN_TEXT = re.compile(r"(?<![a-z0-9-])[a-z0-9-]{1,40}-[a-z2-7]{12}\b")


class VaultBase:
    """Holds the vault, the audience, the project's folder and the clock for all the methods."""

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
        # `astimezone` reads a time without a zone as local, which is what `datetime.now` gives.
        self._tree = open_vault_tree(vault_path(path), lambda: in_utc(clock().astimezone()))

    @property
    def path(self) -> Path:
        return self._tree.root

    def current_scope(self) -> str:
        """Return the scope of the current project."""
        if self._cwd and not Path(self._cwd).is_dir():
            message = f"the project's folder {self._cwd} does not exist"
            raise VaultError("not_found", message, "give a scope, or a folder that exists")
        return self._place().scope

    def _workspace(self) -> Workspace:
        """Start an operation for the owner alone. Any other audience is refused."""
        self._require_owner()
        return self._workspace_for_any_audience()

    def _workspace_for_owner_or_agent(self) -> Workspace:
        """Start a write that an agent may make too. The other audiences only read."""
        if self._audience is not Audience.AGENT:
            self._require_owner()
        return self._workspace_for_any_audience()

    def _workspace_for_any_audience(self) -> Workspace:
        """Start an operation for anyone. The caller must pass the audience to all that it reads."""
        self._require_still_there()
        return Workspace(self._tree, load_config())

    def _owners_tree(self) -> WorkTree:
        """Like ``_workspace``, for what has to work even while the settings are broken."""
        self._require_owner()
        self._require_still_there()
        return self._tree

    def _require_owner(self) -> None:
        if self._audience is not Audience.OWNER:
            message = f"this is for the owner, and the audience here is {self._audience.value}"
            raise VaultError("owner_only", message, "ask the owner to run it")

    def _require_still_there(self) -> None:
        if not self._tree.git_dir.is_dir():
            message = f"the vault at {self.path} has been moved or deleted"
            raise VaultError("no_vault", message, "open it again where it is now")

    def _snapshot(self) -> Snapshot:
        self._require_still_there()
        return current_snapshot(self._tree)

    def _place(self) -> Place:
        try:
            folder = Path(self._cwd or Path.cwd())
        except FileNotFoundError:
            message = "the current folder has been deleted"
            raise VaultError("io", message, "change to a folder that exists") from None
        return Place.of(folder)

    def _find(self, contents: Contents, id: str) -> str:
        return find_id(contents, id, self._audience)

    def _as_shown(self, snapshot: Snapshot, memory: Memory) -> Memory:
        """Return a memory as the audience may have it.

        An agent sees it as approved only in a project where the approval counts.
        """
        if self._audience is Audience.OWNER:
            return memory
        if not self._audience.may_see(memory):
            # An agent's own `remember` can result in a memory that it may not see. It then gets
            # back the title that it gave, and none of the other text.
            return Memory(
                id=memory.id,
                title=memory.title,
                scope=memory.scope,
                valid_from=memory.valid_from,
                privacy=memory.privacy,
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
        """Take hidden ids, which spell out titles, out of the fields that the tool fills in."""
        is_hidden = partial(self._is_hidden, contents)
        supersedes = tuple(old_id for old_id in memory.supersedes if not is_hidden(old_id))
        reason = memory.reason
        if reason:
            reason = withhold_ids(reason, is_hidden)
        return replace(memory, supersedes=supersedes, reason=reason)

    def _read(self, memory_id: str) -> Memory:
        """Read a memory by its whole id, as it is now."""
        snapshot = self._snapshot()
        return self._as_shown(snapshot, snapshot.memory(memory_id))


def withhold_ids(text: str, is_hidden: Callable[[str], bool]) -> str:
    """Replace each id of a hidden memory in a text."""

    def id_or_withheld(found: re.Match[str]) -> str:
        return WITHHELD if is_hidden(found[0]) else found[0]

    return _ID_IN_TEXT.sub(id_or_withheld, text)


def optional_scope(text: str | None) -> str | None:
    if text is None:
        return None
    return checked_scope(text)


def as_list(items: Iterable[str]) -> list[str]:
    """Return the items as a list. A single string becomes one item, and not its letters."""
    if isinstance(items, str):
        return [items]
    return list(items)
