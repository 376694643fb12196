"""Merges a commit of the remote into the vault's branch, and moves the files to match."""

from datetime import datetime
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.memory.times import from_timestamp
from vault_tool.memory.vault_rules import new_faults
from vault_tool.store import journal
from vault_tool.store.commits import write_commit
from vault_tool.store.hand_edits import withdraw_faulty
from vault_tool.store.preconditions import require_known_format
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.forks import settle_forks
from vault_tool.sync.local_rewrites import find_rewrite, has_revert
from vault_tool.sync.merge import merge_vaults
from vault_tool.sync.moved_edits import set_aside_edits_of_moved
from vault_tool.sync.notices import of_deletions


class Merge(NamedTuple):
    changed: int
    """How many files changed here."""
    notices: list[str]


def merge_in(tree: WorkTree, theirs: str, seen: str | None = None) -> Merge:
    """Merge the commit ``theirs``. Needs the vault lock.

    ``seen`` is the remote's tip at the last sync.
    """
    require_known_format(tree.snapshot_at(theirs))
    ours, ancestor, rewrite = tree.head(), None, None
    if ours:
        ancestor = tree.git.try_run("merge-base", ours, theirs)
    if ancestor:
        rewrite = find_rewrite(tree, ancestor, theirs, seen)
    if ancestor and ancestor != ours:
        withdraw_faulty(tree, seen if rewrite else ancestor)
        ours = tree.head()
    tips = [tip for tip in (ours, theirs) if tip]
    base, our_side, their_side = map(tree.snapshot_at, (ancestor, ours, theirs))

    notices = []
    if rewrite:
        base = rewrite.base
        notices.append(rewrite.notice)
    when = _latest_commit_time(tree, tips)
    is_deliberate = has_revert(tree, ancestor, tips)
    merged = merge_vaults(base, our_side, their_side, when, has_revert=is_deliberate)
    if ancestor and seen and seen != ancestor and tree.git.is_ancestor(seen, ancestor):
        # A plain `git pull` has merged part of their side already, and git cannot see a fork. So
        # rebuild our side as it would be without that pull, and look for forks against that.
        own_changes = our_side.paths_differing_from(base)
        ours_without_pull = tree.snapshot_at(seen).with_paths_from(our_side, own_changes)
        merged = merged.with_changes(settle_forks(merged, (ours_without_pull, their_side)))
    _require_valid(tree, merged, tips)

    if ancestor and ours and ancestor not in tips:
        set_aside_edits_of_moved(tree, ancestor, ours, theirs)
    parents = [tip for tip in tips if tip != ancestor] or [theirs]
    if len(parents) == 1 and merged.files == tree.snapshot_at(parents[0]).files:
        new = parents[0]  # one side has all of the other, so no merge commit is needed
    else:
        new = write_commit(tree, merged, "Merge the remote vault", parents)
    if new != ours:
        journal.advance(tree, ours, new, seen={})
    notices += of_deletions(base, our_side, merged)
    return Merge(len(merged.paths_differing_from(our_side)), notices)


def _require_valid(tree: WorkTree, merged: Snapshot, tips: list[str]) -> None:
    faults = new_faults(merged.contents, *[tree.snapshot_at(tip).contents for tip in tips])
    if faults:
        message = "the merge would break the rules:\n" + "\n".join(map(str, faults))
        raise VaultError("merge", message, "mend those memories here, then: vault-tool sync")


def _latest_commit_time(tree: WorkTree, commits: list[str]) -> datetime:
    stamps = tree.git.run("show", "-s", "--no-show-signature", "--format=%ct", *commits)
    return from_timestamp(max(map(int, stamps.split())))
