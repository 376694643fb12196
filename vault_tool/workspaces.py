"""The vaults that one operation may use, of which none can stop the others."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from vault_tool.errors import VaultError, reason_of
from vault_tool.machine.error_log import log_error
from vault_tool.machine.routing import Router
from vault_tool.machine.state import LocalState
from vault_tool.machine.vaults import VaultEntry, vaults_file
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.recall.index.joined import read_indexes
from vault_tool.recall.index.storage import Reader
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import open_vault_tree
from vault_tool.store.worktree import WorkTree
from vault_tool.workspace import Workspace

T = TypeVar("T")


class Workspaces:
    def __init__(self, router: Router, open_tree: Callable[[Path], WorkTree]) -> None:
        self.router = router
        self.problems: dict[str, VaultError] = {}
        """Why each vault that had to be left out could not be used, by its name."""
        self._open_tree = open_tree
        self._is_unattended = False

    @classmethod
    def beside(cls, workspace: Workspace) -> "Workspaces":
        """Return the vaults of the machine, for work that is done in one of them."""

        def open_tree(root: Path) -> WorkTree:
            if workspace.entry.is_at(root):
                return workspace.tree
            return open_vault_tree(root, workspace.tree.clock)

        vaults = cls(workspace.router, open_tree)
        vaults._is_unattended = workspace.is_unattended
        return vaults

    def open(self, entry: VaultEntry) -> Workspace:
        """Raises VaultError if the vault is not there."""
        if entry.name != DEFAULT_VAULT and not entry.exists:
            message = f"the vault {entry.name} is not at {entry.root}"
            fix = (
                f"correct its `path` in {vaults_file()}, or clone it: "
                f"vault-tool vaults add {entry.name} {entry.root} --remote URL"
            )
            raise VaultError("no_vault", message, fix)
        workspace = Workspace(self._open_tree(entry.root), self.router.config)
        workspace.is_unattended = self._is_unattended
        return workspace

    def each(self, entries: Sequence[VaultEntry], work: Callable[[Workspace], T]) -> list[T]:
        """Do some work in each vault, and return the results.

        Among several vaults, one that fails is put in `problems` and left out. If all of them
        fail, this raises the first one's error.
        """
        if len(entries) == 1:
            return [work(self.open(entries[0]))]
        results = self.each_that_works(entries, work)
        if entries and not results:
            raise self.problems[entries[0].name]
        return results

    def each_that_works(
        self, entries: Sequence[VaultEntry], work: Callable[[Workspace], T]
    ) -> list[T]:
        """Like `each`, but for vaults that the caller can do without, so it never raises."""
        results = []
        for entry in entries:
            try:
                results.append(work(self.open(entry)))
            except VaultError as error:
                self.problems[entry.name] = error
            except Exception as error:  # git's files can be damaged in any way
                log_error(LocalState.of_vault(entry.root), f"the vault {entry.name}", error)
                message = f"{entry.root} cannot be read: {reason_of(error)}"
                self.problems[entry.name] = VaultError("git", message, f"git -C {entry.root} fsck")
        return results

    def snapshots(self, entries: Sequence[VaultEntry]) -> list[Snapshot]:
        return self.each(entries, _readable_snapshot)

    def snapshots_that_work(self, entries: Sequence[VaultEntry]) -> list[Snapshot]:
        return self.each_that_works(entries, _readable_snapshot)

    def snapshots_of_others(
        self, workspace: Workspace, entries: Sequence[VaultEntry]
    ) -> list[Snapshot]:
        """Return a snapshot of each of these vaults that can be read, except ``workspace``."""
        others = [entry for entry in entries if not entry.is_at(workspace.root)]
        return self.snapshots_that_work(others)

    def read_as_one(self, entries: Sequence[VaultEntry], use_index: Callable[[Reader], T]) -> T:
        """Refresh the indexes of these vaults, and call ``use_index`` with a reader of them all."""

        def refreshed(workspace: Workspace) -> VaultEntry:
            workspace.index.refresh_unless_busy()
            return workspace.entry

        def rebuild(entry: VaultEntry) -> bool:
            self.open(entry).index.rebuild()
            return True

        return read_indexes(self.each(entries, refreshed), use_index, rebuild)

    def require_no_problem(self, what_was_done: str) -> None:
        """Raise one VaultError for all the vaults that were left out, if any were."""
        if not self.problems:
            return
        lines = [f"{name}: {error.message}" for name, error in self.problems.items()]
        if len(self.problems) < len(self.router.in_use):
            lines.append(what_was_done)
        first = next(iter(self.problems.values()))
        raise VaultError(first.code, "\n".join(lines), first.fix)


def _readable_snapshot(workspace: Workspace) -> Snapshot:
    snapshot = workspace.snapshot()
    snapshot.contents  # noqa: B018  # read now, so that a damaged vault fails here
    return snapshot
