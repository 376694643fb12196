"""One sync: commit hand edits, fetch, merge, validate and push."""

import random
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.config import Config
from vault_tool.memory.faults import Fault
from vault_tool.memory.layout import kind_of
from vault_tool.memory.times import from_timestamp
from vault_tool.memory.vault_rules import new_faults
from vault_tool.store import githooks, journal
from vault_tool.store.checks import outgoing_secrets, working_faults
from vault_tool.store.commits import write_commit
from vault_tool.store.git import BRANCH
from vault_tool.store.hand_edits import commit_hand_edits, withdraw_faulty
from vault_tool.store.transaction import exclusive, require_known_format
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.forks import settle_forks
from vault_tool.sync.merge import merge_vaults
from vault_tool.sync.remote import Remote, remote_url

_PUSH_ATTEMPTS = 6


@dataclass
class SyncReport:
    """What a finished sync did. One that does not finish raises VaultError instead."""

    remote: str | None = None
    committed: list[str] = field(default_factory=list)
    """Files whose hand edits were committed."""
    waiting: list[str] = field(default_factory=list)
    """Files that a later sync will repair and commit, a minute after they were last saved."""
    invalid: list[Fault] = field(default_factory=list)
    pulled: int = 0
    """How many files the merge changed here."""
    pushed: int = 0
    """How many files the push changed on the remote."""
    conflicts: int = 0
    """How many conflicts are open, earlier ones included."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"invalid": [fault.to_json() for fault in self.invalid]}


def sync(tree: WorkTree, config: Config, *, accept_rewrite: bool, test_push: bool) -> SyncReport:
    """Commit the hand edits, and exchange commits with the remote, if any. Needs the sync lock.

    ``accept_rewrite`` goes on even if the remote has lost commits since the last sync.
    ``test_push`` proves that this account may push, even when there is nothing to push.
    """
    report = SyncReport()
    with exclusive(tree):
        if tree.git.branch() != BRANCH:
            fix = f"git -C {tree.root} switch {BRANCH}"
            raise VaultError("branch", f"only the branch {BRANCH} is synced", fix)
        githooks.repair(tree)
        report.committed, report.waiting = commit_hand_edits(tree)
    url = remote_url(tree)
    if url:
        remote = Remote(tree, url, config.sync_timeout)
        report.remote = remote.name
        _exchange(tree, remote, report, accept_rewrite)
        if test_push and not report.pushed:
            remote.push("HEAD", "--dry-run")
    report.invalid = [fault for fault in working_faults(tree) if fault.path not in report.waiting]
    for path in tree.committed_snapshot().files:
        if path.startswith("conflicts/") and kind_of(path):
            report.conflicts += 1
    return report


def merge_in(tree: WorkTree, theirs: str, seen: str | None = None) -> int:
    """Merge the commit ``theirs``, and return how many files changed here. Needs the vault lock.

    ``seen`` is the remote's tip at the last sync.
    """
    require_known_format(tree.snapshot_at(theirs))
    ours = tree.head()
    base = None
    if ours:
        base = tree.git.try_run("merge-base", ours, theirs)
    if base and base != ours:
        withdraw_faulty(tree, base)
        ours = tree.head()
    tips = [tip for tip in (ours, theirs) if tip]
    merged = merge_vaults(
        tree.snapshot_at(base),
        tree.snapshot_at(ours),
        tree.snapshot_at(theirs),
        _latest_commit_time(tree, tips),
    )
    if base and seen and seen != base and tree.git.is_ancestor(seen, base):
        # A plain `git pull` has merged part of their side already, and git cannot see a fork. So
        # rebuild our side as it would be without that pull, and look for forks against that.
        own_changes = tree.snapshot_at(ours).paths_differing_from(tree.snapshot_at(base))
        ours_without_pull = tree.snapshot_at(seen).with_paths_from(
            tree.snapshot_at(ours), own_changes
        )
        merged = merged.with_changes(
            settle_forks(merged, (ours_without_pull, tree.snapshot_at(theirs)))
        )
    faults = new_faults(merged.contents, *[tree.snapshot_at(tip).contents for tip in tips])
    if faults:
        message = "the merge would break the rules:\n" + "\n".join(map(str, faults))
        raise VaultError("merge", message, "mend those memories here, then: vault-tool sync")
    parents = [tip for tip in tips if tip != base] or [theirs]
    if len(parents) == 1 and merged.files == tree.snapshot_at(parents[0]).files:
        new = parents[0]  # one side has all of the other, so no merge commit is needed
    else:
        new = write_commit(tree, merged, "Merge the remote vault", parents)
    if new != ours:
        journal.advance(tree, ours, new, seen={})
    return len(merged.paths_differing_from(tree.snapshot_at(ours)))


def _latest_commit_time(tree: WorkTree, commits: list[str]) -> datetime:
    stamps = tree.git.run("show", "-s", "--no-show-signature", "--format=%ct", *commits)
    return from_timestamp(max(map(int, stamps.split())))


def _exchange(tree: WorkTree, remote: Remote, report: SyncReport, accept_rewrite: bool) -> None:
    """Fetch, merge and push. If another machine has pushed in between, do it all again."""
    for attempt in range(1, _PUSH_ATTEMPTS + 1):
        tip, seen = remote.fetch(), remote.last_seen()
        if tip and seen and not accept_rewrite and not tree.git.is_ancestor(seen, tip):
            raise _rewritten_history_error(remote, seen)
        with exclusive(tree):
            if tip:
                report.pulled += merge_in(tree, tip, seen)
                remote.mark_seen(tip)
            else:
                withdraw_faulty(tree, None)
            head = tree.head()
        if not head or head == tip:
            return
        _refuse_secrets(tree, head, tip)
        try:
            remote.push(head)
        except VaultError as error:
            if error.code != "push_race" or attempt == _PUSH_ATTEMPTS:
                raise
            time.sleep(random.uniform(0, 0.2 * attempt))
        else:
            remote.mark_seen(head)
            report.pushed = len(tree.snapshot_at(head).paths_differing_from(tree.snapshot_at(tip)))
            return


def _refuse_secrets(tree: WorkTree, head: str, remote_tip: str | None) -> None:
    secrets = outgoing_secrets(tree, head, [remote_tip])
    if secrets:
        listed = "\n".join(fault.summary for fault in secrets)
        raise VaultError("secret", f"nothing was pushed:\n{listed}", secrets[0].fix)


def _rewritten_history_error(remote: Remote, lost_commit: str) -> VaultError:
    return VaultError(
        "rewritten",
        f"the history of {remote.name} was rewritten: commit {lost_commit[:10]} is gone from it. "
        "Nothing was merged or pushed.",
        "to push back what it lost: vault-tool sync --accept-rewrite; if it was purged on "
        "purpose, move this vault's folder aside, then: vault-tool init --remote URL",
    )
