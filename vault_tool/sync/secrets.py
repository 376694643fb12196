"""Deals with a secret that stops a push: takes it out of the unpushed commits, or allows it."""

import re

from vault_tool.errors import VaultError
from vault_tool.memory.encoding import decode
from vault_tool.memory.faults import Fault
from vault_tool.memory.layout import Changes
from vault_tool.memory.secrets import redact
from vault_tool.store import journal
from vault_tool.store.checks import outgoing_secrets
from vault_tool.store.commits import write_commit
from vault_tool.store.git import TRACKING
from vault_tool.store.transaction import Transaction, exclusive
from vault_tool.store.worktree import WorkTree


def allow_secret(transaction: Transaction, fingerprint: str) -> None:
    """Record in `vault.toml` that the secret with this fingerprint is a false alarm."""
    if not re.fullmatch("[a-z2-7]{12}", fingerprint):
        message = f"{fingerprint!r} is not a fingerprint"
        raise VaultError("usage", message, "copy the 12 characters that the refusal printed")
    with transaction.editing_policy() as document:
        document["allowed_secrets"] = sorted(
            transaction.view.policy.allowed_secrets | {fingerprint}
        )
    transaction.message = "Allow a false alarm"


def allow_old_false_alarms(tree: WorkTree) -> None:
    """Keep what was committed by hand valid for machines that have format 1's secret check.

    Needs the vault lock.
    """
    committed = tree.committed_snapshot()
    fingerprints: set[str] = set()
    for checked in committed.contents.notable_files.values():
        fingerprints.update(checked.old_false_alarms)
    if fingerprints - committed.policy.allowed_secrets:
        transaction = Transaction(tree)
        transaction.message = "Allow the false alarms of an older secret check"
        transaction.allow_secrets(fingerprints)
        transaction.commit()


def unpushed_secrets(tree: WorkTree) -> list[Fault]:
    head = tree.head()
    if not head:
        return []
    return outgoing_secrets(tree, head, [_last_pushed_commit(tree)])


def scrub(tree: WorkTree) -> None:
    """Replace the unpushed commits with one that holds the same files, with secrets redacted."""
    with exclusive(tree):
        old = tree.head()
        committed = tree.snapshot_at(old)
        changes: Changes = {}
        for path in {fault.path for fault in unpushed_secrets(tree)} & committed.files.keys():
            try:
                text = decode(committed.read(path))
            except ValueError as error:
                fix = "remove the secret from it by hand, commit, and scrub again"
                raise VaultError("secret", f"{path} cannot be redacted: {error}", fix) from None
            changes[path] = redact(text, committed.policy.allowed_secrets).encode()
        message = "Squash unpushed commits to remove a secret"
        new = write_commit(
            tree, committed.with_changes(changes), message, [_last_pushed_commit(tree)]
        )
        journal.advance(tree, old, new, seen={})


def _last_pushed_commit(tree: WorkTree) -> str | None:
    return tree.git.try_run("merge-base", "HEAD", TRACKING)
