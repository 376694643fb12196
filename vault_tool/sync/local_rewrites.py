"""Works out what to merge against, after commits that were already synced have been rewritten here.

Git would merge the old commits with their replacements, as if two people had written them. An
amended line would then stand beside the line that it corrects.
"""

from typing import NamedTuple

from vault_tool.memory.layout import removal_of
from vault_tool.store.git import BRANCH
from vault_tool.store.journal import OWN_MOVE
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree

_AMENDED = (
    "You amended or rebased commits that were already synced. Your change was kept, as a new "
    "commit, and the earlier ones stay in the history."
)
_RESET = (
    "A git reset dropped commits that were already synced, so they came back from the remote. "
    "To take a change back on every machine: vault-tool undo, or git revert."
)


class Rewrite(NamedTuple):
    base: Snapshot
    """The state from which both sides count as having changed."""
    notice: str


def find_rewrite(tree: WorkTree, ancestor: str, theirs: str, seen: str | None) -> Rewrite | None:
    """Return what was done if the branch once had ``seen``, the tip at the last sync, and lost it.

    ``ancestor`` is the commit that the branch still has in common with ``theirs``.
    """
    git = tree.git
    if not seen or git.is_ancestor(seen, ancestor) or not git.is_ancestor(seen, theirs):
        return None
    moves = _moves_since_it_had(tree, seen)
    if not moves or moves[-1] == OWN_MOVE:
        return None
    if moves[-1].startswith(("commit (amend)", "rebase")) and not any(map(_is_reset, moves)):
        return Rewrite(tree.snapshot_at(seen), _AMENDED)

    # After a reset, nobody knows whether a new change replaces a dropped one or was made without
    # it. A file that has no base makes the two a conflict.
    base, ours, synced = map(tree.snapshot_at, (ancestor, tree.head(), seen))
    changed_twice = set(ours.paths_differing_from(base)) & set(synced.paths_differing_from(base))
    changed_twice &= ours.files.keys() & tree.snapshot_at(theirs).files.keys()
    return Rewrite(base.with_changes(removal_of(changed_twice)), _RESET)


def has_revert(tree: WorkTree, ancestor: str | None, tips: list[str]) -> bool:
    """Whether either side has a `git revert`, which makes even a large deletion deliberate."""
    if not ancestor:
        return False
    pattern = "--grep=^This reverts commit"
    return bool(tree.git.run("rev-list", "-1", pattern, *tips, "--not", ancestor))


def _moves_since_it_had(tree: WorkTree, commit: str) -> list[str]:
    """Return how the branch has moved since it last had a commit, the latest move first."""
    options = ("--walk-reflogs", "--no-show-signature", "--max-count=200", "--format=%H %gs")
    moves: list[str] = []
    for line in (tree.git.try_run("log", *options, f"refs/heads/{BRANCH}") or "").splitlines():
        tip, _, move = line.partition(" ")
        if tree.git.is_ancestor(commit, tip):
            return moves
        moves.append(move)
    return []


def _is_reset(move: str) -> bool:
    return move.startswith(("reset", "branch"))
