"""One sync: commit hand edits, fetch, merge, validate and push."""

import random
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.config import Config
from vault_tool.memory.faults import Fault
from vault_tool.memory.layout import kind_of
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.store import githooks, journal
from vault_tool.store.checks import working_faults
from vault_tool.store.git import BRANCH
from vault_tool.store.hand_edits import (
    commit_attachments,
    commit_hand_edits,
    hide_again,
    withdraw_faulty,
)
from vault_tool.store.left_out import left_out
from vault_tool.store.preconditions import require_main_branch
from vault_tool.store.transaction import exclusive
from vault_tool.store.worktree import WorkTree
from vault_tool.sync import notices
from vault_tool.sync.after_purge import delete_old_history, follow_purge, has_purge_to_follow
from vault_tool.sync.keeping_back import keep_back_excluded, uncommitted_excluded
from vault_tool.sync.publishing import publish
from vault_tool.sync.pulling import merge_in
from vault_tool.sync.remote import Remote, remote_url
from vault_tool.sync.secrets import allow_old_false_alarms
from vault_tool.sync.unapplied_changes import merge_unapplied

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
    kept_hidden: list[str] = field(default_factory=list)
    """Files that would have brought back a sensitive or forgotten memory, and were corrected."""
    kept_back: list[str] = field(default_factory=list)
    """Files of excluded projects, which stay on this machine."""
    review: str | None = None
    """Where to open a pull request, if the changes went to a branch for review."""
    notices: list[str] = field(default_factory=list)
    """What the sync repaired or put back, and what is left to do after following a purge."""
    left_out: list[str] = field(default_factory=list)
    """Files in the vault's folder that do not sync."""
    warnings: list[str] = field(default_factory=list)
    """What to do about those files, and about memories on other branches."""
    vault: str = DEFAULT_VAULT
    others: list["SyncReport"] = field(default_factory=list)
    """The reports of the other vaults that were synced."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "invalid": [fault.to_json() for fault in self.invalid],
            "others": [report.to_json() for report in self.others],
        }


class Consent(NamedTuple):
    """What the owner has agreed to, if the remote's history has changed since the last sync."""

    to_rewrite: bool = False
    """To push back what the remote has lost."""
    to_purge: bool = False
    """To drop what was purged from it."""


def sync(tree: WorkTree, config: Config, consent: Consent, *, test_push: bool) -> SyncReport:
    """Commit the hand edits, and exchange commits with the remote, if any. Needs the sync lock.

    ``test_push`` proves that this account may push, even when there is nothing to push.
    """
    report = SyncReport(vault=tree.name)
    commit_local_work(tree, config, report)
    remote = remote_of(tree, config)
    if remote:
        report.remote = remote.name
        for attempt in push_attempts():
            with attempt:
                tip = pull(tree, remote, config, consent, report)
                _push(tree, remote, tip, report)
                break
        if test_push and not report.pushed and not tree.is_team:
            remote.push("HEAD", "--dry-run")
    report.kept_back = uncommitted_excluded(tree, config)
    unsynced = left_out(tree)
    report.left_out, report.warnings = unsynced.files, unsynced.messages()
    report.invalid = [fault for fault in working_faults(tree) if fault.path not in report.waiting]
    for path in tree.committed_snapshot().contents.notable_files:
        if path.startswith("conflicts/") and kind_of(path):
            report.conflicts += 1
    return report


def remote_of(tree: WorkTree, config: Config) -> Remote | None:
    url = remote_url(tree)
    if not url:
        return None
    return Remote(tree, url, config.sync_timeout)


def commit_local_work(tree: WorkTree, config: Config, report: SyncReport) -> None:
    with exclusive(tree):
        require_main_branch(tree)
        githooks.repair(tree)
        notices.keep(tree.state, merge_unapplied(tree))
        hidden_again = hide_again(tree)
        edits = commit_hand_edits(tree, leave=uncommitted_excluded(tree, config))
        attachments = commit_attachments(tree)
        allow_old_false_alarms(tree)
    report.committed, report.waiting = edits.committed + attachments, edits.waiting
    notices.keep(tree.state, notices.of_repairs(edits.repairs))
    report.kept_hidden = hidden_again + edits.kept_hidden


def pull(
    tree: WorkTree, remote: Remote, config: Config, consent: Consent, report: SyncReport
) -> str | None:
    """Fetch and merge, leaving a branch that may be pushed. Return the remote's tip, if any."""
    tip, seen = remote.fetch(), remote.last_seen()
    with exclusive(tree):
        if not tip:
            withdraw_faulty(tree, None)
        elif has_purge_to_follow(tree, tip, seen):
            if not consent.to_purge:
                raise _purged_error(remote)
            base = tree.git.try_run("merge-base", "HEAD", seen or tip)
            tree.scan_again()
            report.notices += follow_purge(tree, tip, base)
            tree.scan_again()
            remote.mark_seen(tip)
            report.notices += delete_old_history(tree)
        elif seen and not consent.to_rewrite and not tree.git.is_ancestor(seen, tip):
            raise _rewritten_history_error(remote, seen)
        else:
            merge = merge_in(tree, tip, seen)
            report.pulled += merge.changed
            notices.keep(tree.state, merge.notices)
            remote.mark_seen(tip)
            report.kept_hidden += hide_again(tree)
        keep_back_excluded(tree, config, tip)
    return tip


def push_attempts() -> Iterator[AbstractContextManager[None]]:
    """Yield a context for each try. It swallows the error if another machine has pushed first."""
    for attempt in range(1, _PUSH_ATTEMPTS + 1):
        yield _attempt(attempt)


@contextmanager
def _attempt(number: int) -> Iterator[None]:
    try:
        yield
    except VaultError as error:
        if error.code != "push_race" or number == _PUSH_ATTEMPTS:
            raise
        time.sleep(random.uniform(0, 0.2 * number))


def _push(tree: WorkTree, remote: Remote, tip: str | None, report: SyncReport) -> None:
    head = tree.head()
    if not head or head == tip:
        return
    changed = tree.snapshot_at(head).paths_differing_from(tree.snapshot_at(tip))
    if tip and tree.is_team and not changed:  # a review has merged them in another commit
        _replace_head(tree, head, tip)
        return
    unpushed = tree.git.run("rev-list", "--topo-order", head, "--not", *filter(None, [tip])).split()
    first_tree = tree.git.run("rev-parse", f"{unpushed[-1]}^{{tree}}")
    published = publish(tree, remote, head, tip, f"changes/{first_tree[:10]}")
    _replace_head(tree, head, published.commit)
    report.review = published.address
    if published.branch == BRANCH:
        remote.mark_seen(published.commit)
        report.pushed = len(changed)


def _replace_head(tree: WorkTree, old: str, new: str) -> None:
    """Move the branch to another commit with the same files, unless a write has come in between."""
    if new != old:
        with exclusive(tree):
            if tree.head() == old:
                journal.advance(tree, old, new, seen={})


def _purged_error(remote: Remote) -> VaultError:
    return VaultError(
        "purged",
        f"memories were purged from {remote.name}, and this clone still has them. "
        "Nothing was merged or pushed.",
        "to drop them here too, and keep your other work: vault-tool sync --accept-purge",
    )


def _rewritten_history_error(remote: Remote, lost_commit: str) -> VaultError:
    return VaultError(
        "rewritten",
        f"the history of {remote.name} was rewritten: commit {lost_commit[:10]} is gone from it. "
        "Nothing was merged or pushed.",
        "to push back what it lost: vault-tool sync --accept-rewrite; if it was purged on "
        "purpose, move this vault's folder aside, then: vault-tool init --remote URL",
    )
