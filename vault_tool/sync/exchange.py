"""Sync: commit hand edits, fetch, merge, validate, push."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.background import recorded
from vault_tool.memory.faults import Fault
from vault_tool.memory.layout import kind_of
from vault_tool.memory.vault_rules import new_faults
from vault_tool.store import githooks, journal
from vault_tool.store.checks import outgoing_secrets, working_faults
from vault_tool.store.commits import write_commit
from vault_tool.store.hand_edits import adopt_hand_edits, withdraw_faulty
from vault_tool.store.locks import locked
from vault_tool.store.transaction import exclusive, require_known_format
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.merge import converge, settle_forks
from vault_tool.sync.remote import BRANCH, Remote, remote_url

_PUSH_ATTEMPTS = 6


@dataclass
class SyncReport:
    """What a finished sync did. One that does not finish raises VaultError instead."""

    remote: str | None = None
    committed: list[str] = field(default_factory=list)
    """Files whose hand edits were committed."""
    waiting: list[str] = field(default_factory=list)
    """Files that a later sync will mend and commit, once they have been still for a minute."""
    invalid: list[Fault] = field(default_factory=list)
    pulled: int = 0
    """Files that the merge changed here."""
    pushed: int = 0
    conflicts: int = 0

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"invalid": [fault.to_json() for fault in self.invalid]}


def sync(
    tree: WorkTree, changed: Callable[[], object], accept_rewrite: bool, test_push: bool
) -> SyncReport:
    """``changed`` is called once the files are final, whether or not the push went through.

    ``test_push`` proves that this account may push, even when there is nothing to push.
    """
    with locked(tree.state, "sync"), recorded(tree.root, "sync"):
        try:
            report = _sync(tree, accept_rewrite)
            if test_push and not report.pushed and (url := remote_url(tree)):
                Remote(tree, url).push("HEAD", "--dry-run")
            return report
        finally:
            changed()


def merge_in(tree: WorkTree, theirs: str, seen: str | None = None) -> int:
    """Needs the vault lock. Returns how many files changed here.

    ``seen`` is the remote's tip at the last sync.
    """
    ours = tree.head()
    base = ours and tree.git.ask("merge-base", ours, theirs)
    require_known_format(tree.at(theirs))
    if base and base != ours:
        withdraw_faulty(tree, base)
        ours = tree.head()
    tips = [tip for tip in (ours, theirs) if tip]
    stamps = tree.git.run("show", "-s", "--no-show-signature", "--format=%ct", *tips).split()
    when = datetime.fromtimestamp(max(map(int, stamps)), UTC)
    merged = converge(tree.at(base), tree.at(ours), tree.at(theirs), when)
    if base and seen and seen != base and tree.git.is_ancestor(seen, base):
        own = tree.at(seen).taking(tree.at(ours), tree.at(ours).differing(tree.at(base)))
        merged = settle_forks(tree.at(seen), own, tree.at(theirs), merged)
    if faults := new_faults(merged.contents, *(tree.at(tip).contents for tip in tips)):
        message = "the merge would break the rules:\n" + "\n".join(map(str, faults))
        raise VaultError("merge", message, "mend those memories here, then: vault-tool sync")
    parents = [tip for tip in tips if tip != base] or [theirs]
    if len(parents) == 1 and merged.files == tree.at(parents[0]).files:
        new = parents[0]
    else:
        new = write_commit(tree, merged, "Merge the remote vault", parents)
    if new != ours:
        journal.advance(tree, ours, new, {})
    return len(merged.differing(tree.at(ours)))


def _sync(tree: WorkTree, accept_rewrite: bool) -> SyncReport:
    report = SyncReport()
    with exclusive(tree):
        if tree.git.ask("symbolic-ref", "--short", "HEAD") != BRANCH:
            fix = f"git -C {tree.root} switch {BRANCH}"
            raise VaultError("branch", f"only the branch {BRANCH} is synced", fix)
        githooks.repair(tree)
        report.committed, report.waiting = adopt_hand_edits(tree)
    if url := remote_url(tree):
        remote = Remote(tree, url)
        report.remote = remote.name
        _exchange(tree, remote, report, accept_rewrite)
    report.invalid = [fault for fault in working_faults(tree) if fault.path not in report.waiting]
    files = tree.at(tree.head()).files
    report.conflicts = sum(kind_of(p) is not None for p in files if p.startswith("conflicts/"))
    return report


def _exchange(tree: WorkTree, remote: Remote, report: SyncReport, accept_rewrite: bool) -> None:
    for attempt in range(1, _PUSH_ATTEMPTS + 1):
        tip, seen = remote.fetch(), remote.last_seen()
        if tip and seen and not accept_rewrite and not tree.git.is_ancestor(seen, tip):
            raise VaultError(
                "rewritten",
                f"the history of {remote.name} was rewritten: commit {seen[:10]} is gone from it. "
                "Nothing was merged or pushed.",
                "to push back what it lost: vault-tool sync --accept-rewrite; if it was purged on "
                "purpose, move this vault's folder aside, then: vault-tool init --remote URL",
            )
        with exclusive(tree):
            if tip:
                report.pulled += merge_in(tree, tip, seen)
                remote.mark_seen(tip)
            else:
                withdraw_faulty(tree, None)
            head = tree.head()
        if not head or head == tip:
            return
        if secrets := outgoing_secrets(tree, head, [tip] if tip else []):
            lines = (str(fault).partition("\n")[0] for fault in secrets)
            raise VaultError("secret", "nothing was pushed:\n" + "\n".join(lines), secrets[0].fix)
        try:
            remote.push(head)
        except VaultError as error:
            if error.code != "push_race" or attempt == _PUSH_ATTEMPTS:
                raise
            time.sleep(random.uniform(0, 0.2 * attempt))
        else:
            remote.mark_seen(head)
            report.pushed = len(tree.at(head).differing(tree.at(tip)))
            return
