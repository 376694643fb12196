"""Between machines: sync, conflicts, and the names of projects."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

from vault_tool.across_vaults.moving import carry_edits_over
from vault_tool.errors import VaultError
from vault_tool.memory.faults import Fault
from vault_tool.memory.scope import checked_scope, is_local
from vault_tool.store.snapshot import Snapshot
from vault_tool.sync import conflicts, project_names, secrets, unfinished_pull
from vault_tool.sync.conflicts import Conflict
from vault_tool.sync.exchange import SyncReport
from vault_tool.sync.notices import take_untold
from vault_tool.sync.project_names import MergedProject, Project
from vault_tool.sync.remote import remote_name
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace

T = TypeVar("T")

__all__ = ["SyncMethods", "SyncReport"]


class SyncMethods(Showing):
    def sync(
        self, *, accept_rewrite: bool = False, accept_purge: bool = False, test_push: bool = False
    ) -> SyncReport:
        """Commit valid hand edits, fetch, merge, push and reindex, in every vault.

        ``test_push`` proves that this account may push, even when there is nothing to push. If one
        vault fails, the others are synced before this raises.
        """
        if accept_purge:
            self._require_owner_in_person()

        def sync_one(workspace: Workspace) -> SyncReport:
            report = workspace.sync(
                accept_rewrite=accept_rewrite, accept_purge=accept_purge, test_push=test_push
            )
            report.notices += take_untold(workspace.state)
            return report

        vaults = self._owners_vaults()
        if accept_rewrite and len(vaults.router.in_use) > 1:
            message = "--accept-rewrite pushes back what a remote lost, so it is for one vault"
            raise VaultError("usage", message, "name the vault with --vault")
        first, *others = vaults.each(vaults.router.in_use, sync_one)
        changed = carry_edits_over(vaults)
        vaults.each_that_works([entry for entry in changed if not self._only], sync_one)
        vaults.require_no_problem("The other vaults were synced.")
        first.others = others
        return first

    def remote(self) -> str | None:
        """Return the address that the vault syncs with, without any credentials."""
        return remote_name(self._default_workspace().tree)

    def unpushed_secrets(self) -> Sequence[Fault]:
        """Return the secrets in commits that have not been pushed, which stop every sync."""
        return self._from_each(lambda workspace: secrets.unpushed_secrets(workspace.tree))

    def scrub(self) -> None:
        """Redact the secrets in the unpushed commits, and squash those commits into one."""

        def scrub_one(workspace: Workspace) -> None:
            if len(vaults.router.in_use) == 1 or secrets.unpushed_secrets(workspace.tree):
                secrets.scrub(workspace.tree)

        vaults = self._owners_vaults()
        vaults.each(vaults.router.in_use, scrub_one)
        vaults.require_no_problem("The other vaults were scrubbed.")

    def conflicts(self) -> Sequence[Conflict]:
        """Return the versions that a merge or an import kept aside."""
        vaults = self._vaults()
        found = []
        for snapshot in vaults.snapshots(self._in_sight(vaults)):
            found += conflicts.list_conflicts(snapshot, self._audience)
        return found

    def resolve(self, id: str, *, keep: str = "current") -> Sequence[Conflict]:
        """Settle a memory's conflicts by keeping the "current" text, the "other" or "both".

        ``id`` may also be the path of a conflict copy, or of any other file that has a conflict.
        """

        def has_it(snapshot: Snapshot) -> bool:
            found = conflicts.list_conflicts(snapshot, self._audience)
            names = [name for each in found for name in (each.id, each.path, each.current_id)]
            return any(name and name.startswith(id) for name in names)

        with self._first_where(has_it).writing() as transaction:
            return conflicts.resolve(transaction, id, keep)

    def finish_merge(self) -> bool:
        """Finish a merge that a plain `git pull` left half done. False if there is none."""

        def finish(workspace: Workspace) -> bool:
            was_unfinished = unfinished_pull.finish_merge(workspace.tree)
            if was_unfinished:
                workspace.index.refresh()
            return was_unfinished

        vaults = self._owners_vaults()
        return any(vaults.each(vaults.router.in_use, finish))

    def projects(self) -> Sequence[Project]:
        """List the projects, with their other names."""

        def list_in(workspace: Workspace) -> list[Project]:
            snapshot = workspace.snapshot()
            return project_names.list_projects(snapshot, workspace.router, workspace.entry)

        return self._from_each(list_in)

    def merge_projects(self, old: str, new: str) -> MergedProject:
        """Make ``old`` another name for ``new``, and retire notes that were imported under both."""
        old, new = checked_scope(old), checked_scope(new)
        self._require_one_home(old, new)
        workspace = self._first_where(
            lambda snapshot: not snapshot.is_team and snapshot.contents.has_memories_in([old, new])
        )
        with workspace.writing() as transaction:
            return project_names.merge_projects(transaction, old, new)

    def _require_one_home(self, *scopes: str) -> None:
        """To join two names gives them one home, which must not carry a project across a boundary.

        The owner may do it for a folder's name, which is often an earlier name of the other.
        """
        router = self._owners_vaults().router
        homes = {router.matching_home(router.project_named(scope)).name for scope in scopes}
        if len(homes) > 1:
            self._require_owner_in_person()
            if not any(map(is_local, scopes)):
                message = f"these projects have different vaults: {' and '.join(sorted(homes))}"
                fix = "if they are one project, first give its vault a pattern for both names"
                raise VaultError("usage", message, fix)

    def _from_each(self, find: Callable[[Workspace], Sequence[T]]) -> list[T]:
        vaults = self._owners_vaults()
        return list(chain.from_iterable(vaults.each(self._in_sight(vaults), find)))

    def _first_where(self, is_meant: Callable[[Snapshot], bool]) -> Workspace:
        """Return the first vault that fits, or else the current project's home."""
        vaults = self._owners_vaults()
        if len(vaults.router.in_use) > 1:
            for snapshot in vaults.snapshots(self._in_sight(vaults)):
                if is_meant(snapshot):
                    return vaults.open(vaults.router.named(snapshot.vault))
        return self._workspace()
