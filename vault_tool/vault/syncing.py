"""Between machines: sync, conflicts, and the names of projects."""

from collections.abc import Sequence

from vault_tool.memory.faults import Fault
from vault_tool.memory.scope import checked_scope
from vault_tool.sync import conflicts, project_names, secrets, unfinished_pull
from vault_tool.sync.conflicts import Conflict
from vault_tool.sync.exchange import SyncReport
from vault_tool.sync.project_names import MergedProject, Project
from vault_tool.sync.remote import remote_name
from vault_tool.vault.base import VaultBase


class SyncMethods(VaultBase):
    def sync(self, *, accept_rewrite: bool = False, test_push: bool = False) -> SyncReport:
        """Commit valid hand edits, fetch, merge, push and reindex.

        ``test_push`` proves that this account may push, even when there is nothing to push.
        """
        return self._workspace().sync(accept_rewrite=accept_rewrite, test_push=test_push)

    def remote(self) -> str | None:
        """Return the address that the vault syncs with, without any credentials."""
        return remote_name(self._workspace().tree)

    def unpushed_secrets(self) -> Sequence[Fault]:
        """Return the secrets in commits that have not been pushed, which stop every sync."""
        return secrets.unpushed_secrets(self._workspace().tree)

    def scrub(self) -> None:
        """Redact the secrets in the unpushed commits, and squash those commits into one."""
        secrets.scrub(self._workspace().tree)

    def conflicts(self) -> Sequence[Conflict]:
        """Return the versions that a merge or an import kept aside."""
        return conflicts.list_conflicts(self._snapshot(), self._audience)

    def resolve(self, id: str, *, keep: str = "current") -> Sequence[Conflict]:
        """Settle a memory's conflicts by keeping the "current" text, the "other" or "both".

        ``id`` may also be the path of a conflict copy, or of any other file that has a conflict.
        """
        with self._workspace().writing() as transaction:
            return conflicts.resolve(transaction, id, keep)

    def finish_merge(self) -> bool:
        """Finish a merge that a plain `git pull` left half done. False if there is none."""
        workspace = self._workspace()
        was_unfinished = unfinished_pull.finish_merge(workspace.tree)
        if was_unfinished:
            workspace.index.refresh()
        return was_unfinished

    def projects(self) -> Sequence[Project]:
        """List the projects, with their other names."""
        workspace = self._workspace()
        return project_names.list_projects(workspace.snapshot(), workspace.config)

    def merge_projects(self, old: str, new: str) -> MergedProject:
        """Make ``old`` another name for ``new``, and retire notes that were imported under both."""
        old, new = checked_scope(old), checked_scope(new)
        with self._workspace().writing() as transaction:
            return project_names.merge_projects(transaction, old, new)
