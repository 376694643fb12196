"""The rules, and the git hooks that enforce them."""

from collections.abc import Sequence
from pathlib import Path

from vault_tool.memory.faults import Fault
from vault_tool.store import githooks
from vault_tool.store.autofix import repair_in_place
from vault_tool.store.checks import faults_since, working_faults
from vault_tool.store.file_rewriter import Repair
from vault_tool.store.git import common_git_dir
from vault_tool.store.githooks import ConfigChange
from vault_tool.store.worktree import WorkTree, vault_around, worktree_around
from vault_tool.sync import secrets
from vault_tool.vault.base import StrPath, VaultBase


class RuleMethods(VaultBase):
    @staticmethod
    def around(folder: StrPath) -> Path | None:
        """Return the path of the vault that a folder is in, if it is in one."""
        return vault_around(Path(folder).absolute())

    def check(self, *, since: str | None = None) -> Sequence[Fault]:
        """Return every fault in the files as they are now.

        If ``since`` names a commit, return the faults that the commits after it have added instead.
        """
        if since:
            return faults_since(self._owners_tree(), since)
        return working_faults(self._linked_worktree() or self._owners_tree())

    def autofix(self) -> Sequence[Repair]:
        """Repair the files that have only one right repair. They are not committed."""
        workspace = self._default_workspace()
        repairs = repair_in_place(self._linked_worktree() or workspace.tree)
        if repairs:
            workspace.index.refresh()
        return repairs

    def allow_secret(self, fingerprint: str) -> None:
        """Record that what the secret check found is a false alarm."""
        with self._workspace().writing() as transaction:
            secrets.allow_secret(transaction, fingerprint)

    def install_git_hooks(self) -> Path:
        """Install or repair the git hooks, and return their folder."""
        tree = self._owners_tree()
        githooks.install(tree)
        return tree.git_dir / "hooks"

    def uninstall_git_hooks(self) -> None:
        githooks.uninstall(self._owners_tree())

    @staticmethod
    def install_server_hook(repository: StrPath) -> Path:
        """Install `pre-receive` in the bare repository that machines push to. Return its path."""
        return githooks.install_on_server(Path(repository))

    def unaccepted_hook_config(self) -> ConfigChange | None:
        """Return the synced pre-commit config, if it is not the one that this machine runs."""
        return githooks.unaccepted_change(self._owners_tree())

    def accept_hook_config(self, change: ConfigChange) -> None:
        """Let this machine run the config that the owner has just read."""
        githooks.accept_config(self._owners_tree(), change)

    def _linked_worktree(self) -> WorkTree | None:
        """Return the vault's worktree that the caller is in, unless that is the vault's folder."""
        git_dir = self._owners_tree().git_dir.resolve()
        top = worktree_around(self._folder().absolute())
        if top and (top / ".git").is_file() and common_git_dir(top) == git_dir:
            return WorkTree(top, self._clock, is_linked=True)
        return None
