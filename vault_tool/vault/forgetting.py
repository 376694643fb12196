"""Removing memories: from the files, or from git's history too."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from vault_tool.across_vaults import forgetting
from vault_tool.across_vaults.purging import Purge, plan_purge
from vault_tool.errors import VaultError
from vault_tool.machine.state import Lock
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import checked_scope
from vault_tool.sync.purge import purge
from vault_tool.vault.base import as_list, optional_scope
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace


class ForgettingMethods(Showing):
    def forget(self, id: str, *, only: bool = False) -> Memory:
        """Remove a memory from every machine's files. Git's history still holds the text.

        Its earlier versions go with it, unless ``only`` is true. Later versions stay.
        """
        workspace = self._holder_to_change(id)
        memory = self._forget_in(workspace, id, only)
        for other in forgetting.vaults_with_a_copy(self._vaults(), workspace, memory):
            self._forget_in(other, memory.id, only)
        return memory

    def forget_project(self, scope: str, *, dry_run: bool = False) -> Sequence[Memory]:
        """Forget all that the owner's own vaults have of a project, and return those memories."""
        self._require_owner_in_person()
        scope = checked_scope(scope)

        def forget_in(workspace: Workspace) -> list[Memory]:
            with workspace.writing(dry_run=dry_run) as transaction:
                transaction.message = "Forget a project"
                names = transaction.view.policy.names_of(scope)
                outlines = transaction.contents.memories.values()
                ids = {outline.id for outline in outlines if outline.scope in names}
                return forgetting.forget(workspace, transaction, ids) if ids else []

        vaults = self._vaults()
        entries = [entry for entry in vaults.router.in_use if self._only or not entry.is_team]
        memories = []
        for forgotten in vaults.each(entries, forget_in):
            memories += forgotten
        vaults.require_no_problem("To forget it in one of the others, name that with --vault.")
        if not memories:
            raise VaultError("not_found", f"{scope} has no memories", "vault-tool project list")
        return memories

    def purge(
        self,
        ids: Iterable[str] = (),
        *,
        project: str | None = None,
        dry_run: bool = False,
        shown: Purge | None = None,
    ) -> Purge:
        """Take memories, or a project's, out of a vault's whole history, here and on the remote.

        All their versions go, earlier and later. This force-pushes, and cannot be undone.
        ``shown`` is the result of a dry run. If anything else would now go, nothing does.
        """
        self._require_owner_in_person()
        ids = as_list(ids)
        if bool(ids) == bool(project) or not all(ids):
            raise VaultError("usage", "give ids, or a project", "vault-tool purge --help")
        vaults = self._vaults()
        plan = plan_purge(vaults, ids, optional_scope(project))
        if dry_run:
            return plan
        if shown and (shown.vault, shown.titles) != (plan.vault, plan.titles):
            message = "nothing was purged, because the memories changed after they were shown"
            raise VaultError("conflict", message, "run it again")

        entry = next(entry for entry in vaults.router.in_use if entry.name == plan.vault)
        workspace = vaults.open(entry)
        with workspace.state.locked(Lock.SYNC):
            try:
                scope = optional_scope(project)
                purged, notices = purge(workspace.tree, workspace.config, plan.titles, scope)
            finally:  # even a purge that is refused may have pulled
                workspace.erase_what_was_purged()
        titles = dict.fromkeys(sorted(purged), "") | plan.titles
        return replace(plan, titles=titles, notices=notices, dry_run=False)

    def _forget_in(self, workspace: Workspace, id: str, only: bool) -> Memory:
        with workspace.writing() as transaction:
            contents = transaction.contents
            memory_id = self._find(contents, id)
            ids = [memory_id]
            if not only:
                ids = contents.memories_among(contents.with_predecessors(memory_id))
            self._named_ids.update(ids)
            transaction.message = "Forget a memory"
            memories = forgetting.forget(workspace, transaction, ids)
            if memory_id in workspace.tree.committed_snapshot().contents:
                transaction.message = f"Forget {memory_id}"
        return next(memory for memory in memories if memory.id == memory_id)
