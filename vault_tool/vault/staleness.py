"""Finding the memories that a project's code has left behind."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vault_tool.machine.checkouts import Checkout
from vault_tool.machine.projects import is_in_checkout, project_root
from vault_tool.memory.audience import Audience
from vault_tool.upkeep.staleness import mending
from vault_tool.upkeep.staleness.check import check, checkouts_of, standing_findings
from vault_tool.upkeep.staleness.mending import StaleNote
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces


@dataclass(frozen=True)
class Staleness:
    notes: tuple[StaleNote, ...]
    unchecked: Mapping[str, str]
    """Why each project that was not checked could not be, by its scope."""

    def to_json(self) -> list[dict[str, Any]]:
        return [note.to_json() for note in self.notes]


class StalenessMethods(Showing):
    def stale(self, *, fix: bool = False) -> Staleness:
        """Find the memories that name a file or an identifier which has since moved or gone.

        In a checkout this checks that project, and elsewhere all that this machine knows. ``fix``
        gives the new paths to the memories whose files only moved.
        """
        vaults = self._owners_vaults()
        here = self._current_checkout(vaults)
        entries = self._read_here(vaults) if here else self._in_sight(vaults)
        notes: list[StaleNote] = []
        unchecked: dict[str, str] = {}
        for found in vaults.each(entries, lambda each: self._stale_in(each, here, fix=fix)):
            notes += found.notes
            unchecked |= found.unchecked
        for name, problem in vaults.problems.items():
            unchecked[f"the vault {name}"] = problem.message
        return Staleness(tuple(notes), unchecked)

    def confirm(self, id: str) -> str:
        """Say that a memory still holds, which clears its findings. Return its whole id."""
        self._require_owner_in_person()
        workspace = self._holder_of(id)
        memory_id = self._find(workspace.snapshot().contents, id)
        mending.confirm(workspace, memory_id)
        return memory_id

    def _current_checkout(self, vaults: Workspaces) -> Checkout | None:
        root = project_root(self._folder().resolve())
        is_a_vault = any(entry.is_at(root) for entry in vaults.router.known)
        if is_a_vault or not is_in_checkout(root):
            return None
        scope = self.current_scope()  # this also puts the checkout on record
        own = [checkout for checkout in vaults.router.checkouts if checkout.scope == scope]
        return max(own, key=lambda checkout: str(root) in checkout.names, default=None)

    def _stale_in(self, workspace: Workspace, here: Checkout | None, *, fix: bool) -> Staleness:
        unchecked = check(workspace, here)
        snapshot = workspace.snapshot()
        scopes = {outline.scope for outline in snapshot.contents.live()}
        if here:
            scopes = {scope for scope in scopes if here in checkouts_of(workspace, snapshot, scope)}
        notes = []
        for memory_id, findings in standing_findings(workspace.root, snapshot.contents).items():
            outline = snapshot.contents.memories[memory_id]
            if (
                outline.scope not in scopes
                or snapshot.policy.project_of(outline.scope) in unchecked
            ):
                continue
            if self._audience.may_see(outline):
                notes.append(StaleNote(memory_id, outline.scope, snapshot.vault, tuple(findings)))
            else:
                self._withheld_ids.add(memory_id)
        if fix and notes:
            notes = mending.fix_notes(workspace, notes, is_owner=self._audience is Audience.OWNER)
            check(workspace, here)
        visible = filter(self._audience.may_see, snapshot.contents.live())
        projects = {snapshot.policy.project_of(outline.scope) for outline in visible}
        return Staleness(tuple(notes), {key: unchecked[key] for key in unchecked.keys() & projects})
