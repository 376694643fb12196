"""What must be true of a vault's repository before the tool changes it."""

from vault_tool.errors import VaultError
from vault_tool.memory.policy import FORMAT
from vault_tool.store.git import BRANCH
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree

_SIGNS_OF_AN_UNFINISHED_MERGE = ("MERGE_HEAD", "rebase-merge", "rebase-apply")


def require_git_at_rest(tree: WorkTree) -> None:
    """Raise VaultError if git is in the middle of something, or is on no branch."""
    if is_mid_merge(tree):
        message = "a git merge or rebase is unfinished in the vault"
        raise VaultError("unfinished_merge", message, "vault-tool resolve")
    _require_no_stopped_pick(tree)
    if not (tree.git_dir / "HEAD").read_bytes().startswith(b"ref:"):
        fix = f"git -C {tree.root} switch {BRANCH}"
        raise VaultError("branch", "the vault is on no branch", fix)


def is_mid_merge(tree: WorkTree) -> bool:
    return any((tree.git_dir / name).exists() for name in _SIGNS_OF_AN_UNFINISHED_MERGE)


def require_known_format(*snapshots: Snapshot) -> None:
    """Raise VaultError if any snapshot has a newer format than this release can write."""
    newest = max(snapshot.policy.format for snapshot in snapshots)
    if newest > FORMAT:
        message = f"the vault has format {newest}, and this release writes only format {FORMAT}"
        raise VaultError("newer_format", message, "upgrade vault-tool on this machine")


def _require_no_stopped_pick(tree: WorkTree) -> None:
    """Refuse to go on while a revert or a cherry-pick waits with half of its changes applied."""
    for command, sign in (("revert", "REVERT_HEAD"), ("cherry-pick", "CHERRY_PICK_HEAD")):
        if (tree.git_dir / sign).exists() and tree.git.run("ls-files", "--unmerged"):
            message = f"a git {command} has stopped at a conflict in the vault"
            fix = f"finish it with git, or: git -C {tree.root} {command} --abort"
            raise VaultError("unfinished_merge", message, fix)


def require_main_branch(tree: WorkTree) -> None:
    if not tree.is_on_main:
        fix = f"git -C {tree.root} switch {BRANCH}"
        raise VaultError("branch", f"only the branch {BRANCH} is synced", fix)
