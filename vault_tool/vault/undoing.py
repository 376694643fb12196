"""Taking back a write."""

from dataclasses import replace
from itertools import islice

from vault_tool.errors import VaultError
from vault_tool.machine.files import age
from vault_tool.store.transaction import Transaction
from vault_tool.undo.taking_back import Undone, is_for_the_owner_alone, take_back
from vault_tool.undo.writes import Write, own_writes, write_named
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace


class UndoMethods(Showing):
    def undo(self, commit: str | None = None, *, dry_run: bool = False) -> Undone:
        """Take back this machine's last write, or else that ``commit``, in a new commit.

        Each further call goes one write further back. What the background job wrote is passed over.
        """
        workspace, write = self._named_write(commit) if commit else self._last_write()
        try:
            write.require_reversible()
            with workspace.writing(dry_run=dry_run) as transaction:
                self._require_may_undo(transaction, write)
                return replace(take_back(transaction, write), dry_run=dry_run)
        except VaultError as error:
            earlier = list(islice(own_writes(workspace.tree), 1, 2))
            if error.code != "cannot_undo" or commit or not earlier:
                raise
            fix = f"{error.fix}. For the write before it: vault-tool undo {earlier[0].commit[:8]}"
            raise VaultError(error.code, error.message, fix) from None

    def _require_may_undo(self, transaction: Transaction, write: Write) -> None:
        if is_for_the_owner_alone(transaction, write):
            self._require_owner_in_person()

    def _last_write(self) -> tuple[Workspace, Write]:
        found = []
        for workspace in self._workspaces_to_undo_in():
            write = next(own_writes(workspace.tree), None)
            if write:
                found.append((workspace, write))
        if not found:
            fix = "to take back another machine's, name its commit from: vault-tool history ID"
            raise VaultError("not_found", "this machine has no write left to undo", fix)
        return max(found, key=_recency)

    def _named_write(self, commit: str) -> tuple[Workspace, Write]:
        for workspace in self._workspaces_to_undo_in():
            write = write_named(workspace.tree, commit)
            if write:
                return workspace, write
        message = f"no commit has an id that starts with {commit!r}"
        raise VaultError("not_found", message, "take one from: vault-tool history ID")

    def _workspaces_to_undo_in(self) -> list[Workspace]:
        vaults = self._owners_vaults()
        workspaces = vaults.each(self._in_sight(vaults), lambda workspace: workspace)
        vaults.require_no_problem("To undo in one of the others, name it with --vault.")
        return workspaces


def _recency(found: tuple[Workspace, Write]) -> tuple[float, float]:
    """A commit's time is in whole seconds, so a tie goes to the vault whose branch moved last."""
    workspace, write = found
    return write.time.timestamp(), -age(workspace.tree.git_dir / "logs" / "HEAD")
