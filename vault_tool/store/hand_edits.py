"""Commits hand edits. An invalid edit stays uncommitted, and does not block the others."""

from collections.abc import Callable, Container
from itertools import chain
from typing import NamedTuple

from vault_tool.machine.files import age
from vault_tool.memory.faults import Fault
from vault_tool.memory.layout import Changes, kind_of, removal_of
from vault_tool.memory.tidy import without_repeats
from vault_tool.memory.vault_rules import new_faults
from vault_tool.store import journal
from vault_tool.store.as_meant import in_standard_form
from vault_tool.store.autofix import Autofixer, changes_of
from vault_tool.store.commits import write_commit
from vault_tool.store.file_rewriter import Repair
from vault_tool.store.hidden import Hidden, leftovers_of_forgotten
from vault_tool.store.left_out import new_attachments
from vault_tool.store.preconditions import require_known_format
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import commit
from vault_tool.store.worktree import WorkTree

SECONDS_FOR_AN_EDIT_TO_SETTLE = 60.0
"""Seconds without a save before a file is rewritten or moved: its editor may still be open."""


class HandEdits(NamedTuple):
    committed: list[str]
    waiting: list[str]
    """The paths that need a repair, but were saved too recently to be rewritten."""
    kept_hidden: list[str]
    """The paths whose edit would have lowered the memory's privacy, and did not."""
    repairs: list[Repair]
    """The repairs that were committed."""


def commit_hand_edits(tree: WorkTree, leave: Container[str] = ()) -> HandEdits:
    """Commit the valid edits, and those that can be repaired. Needs the vault lock.

    The paths in ``leave`` stay uncommitted.
    """
    committed, working = tree.committed_snapshot(), tree.working_snapshot()
    require_known_format(committed, working)
    edited = [
        path
        for path in working.paths_differing_from(committed)
        if (kind_of(path) or path in committed.files) and path not in leave
    ]
    if not tree.is_team:  # an app without our git hooks may have committed another tool's keys
        edited = without_repeats([*edited, *in_standard_form(committed)])
    if not edited:
        return HandEdits([], [], [], [])
    return _commit_edits(tree, working, edited, SECONDS_FOR_AN_EDIT_TO_SETTLE)


def commit_one_edit(tree: WorkTree, path: str) -> None:
    """Repair and commit a file that its owner has finished with. Needs the vault lock."""
    working = tree.working_snapshot()
    require_known_format(tree.committed_snapshot(), working)
    _commit_edits(tree, working, [path], seconds_to_settle=0)


def _commit_edits(
    tree: WorkTree, working: Snapshot, edited: list[str], seconds_to_settle: float
) -> HandEdits:
    parent = tree.head()
    committed = tree.snapshot_at(parent)
    repairs = [
        repair for repair in Autofixer(tree, committed, working).plan() if repair.path in edited
    ]
    waiting = [
        repair.path for repair in repairs if abs(age(tree.root / repair.path)) < seconds_to_settle
    ]
    ready = [repair for repair in repairs if repair.path not in waiting]
    repaired = working.with_changes(changes_of(ready))

    unfit_as_saved = {fault.path for fault in working.contents.file_faults}
    unfit_as_saved.update(tree.unmerged_edits(), changes_of(repairs))
    groups = [list(repair.changes) for repair in ready]
    groups += [[path] for path in edited if path not in unfit_as_saved]
    paths = admissible(committed, repaired, groups)
    corrections: Changes = {}
    if paths:
        seen = {path: working.oid(path) for path in paths}
        target = committed.with_paths_from(repaired, paths)
        corrections = Hidden.load(tree.state).corrections_to(target)
        commit(tree, parent, target.with_changes(corrections), "Adopt hand edits", seen)
    done = [repair for repair in ready if repair.changes.keys() <= set(paths)]
    return HandEdits([path for path in paths if path in edited], waiting, list(corrections), done)


def commit_attachments(tree: WorkTree) -> list[str]:
    """Commit the new images and PDFs that memories link to, and return their paths.

    Needs the vault lock.
    """
    files: Changes = {path: tree.read(path) for path in new_attachments(tree)}
    if not files:
        return []
    parent = tree.head()
    committed = tree.snapshot_at(parent)
    with_files = committed.with_changes(files)
    paths = admissible(committed, with_files, [[path] for path in files])
    if paths:
        seen = {path: with_files.oid(path) for path in paths}
        commit(tree, parent, committed.with_paths_from(with_files, paths), "Add attachments", seen)
    return paths


def hide_again(tree: WorkTree) -> list[str]:
    """Undo what a revert or a reset did to hidden memories, and return the paths that changed.

    Needs the vault lock.
    """
    parent = tree.head()
    committed = tree.snapshot_at(parent)
    target = committed.with_changes(Hidden.load(tree.state).corrections_to(committed))
    target = target.with_changes(removal_of(leftovers_of_forgotten(target)))
    paths = target.paths_differing_from(committed)
    if paths:
        commit(tree, parent, target, "Hide again what was hidden", seen={})
    return [path for path in paths if kind_of(path) == "memory"]


def withdraw_faulty(tree: WorkTree, base: str | None) -> None:
    """Turn faulty files that bypassed the git hooks back into hand edits. Needs the vault lock.

    Only files that have changed since the commit ``base`` count. They stay as they are on disk, but
    the next push neither carries them nor fails because of them.
    """
    parent = tree.head()
    committed, before = tree.snapshot_at(parent), tree.snapshot_at(base)
    if not any(map(_needs_a_manual_fix, new_faults(committed.contents, before.contents))):
        return
    changed = committed.paths_differing_from(before)
    fine = admissible(before, committed, [[path] for path in changed], counts=_needs_a_manual_fix)
    faulty = sorted(set(changed) - set(fine))
    if parent and faulty:
        target = committed.with_paths_from(before, faulty)
        new = write_commit(tree, target, "Set invalid files aside", [parent])
        journal.advance(tree, parent, new, seen={}, leave=faulty)


def admissible(
    base: Snapshot,
    plan: Snapshot,
    groups: list[list[str]],
    counts: Callable[[Fault], bool] = lambda fault: True,
) -> list[str]:
    """Pick the groups of paths in ``plan`` that add no fault to ``base``, and return their paths.

    A group is taken or left whole. Only a fault for which ``counts`` is true keeps a group out.
    """
    while True:
        paths = list(chain.from_iterable(groups))
        faults = new_faults(base.with_paths_from(plan, paths).contents, base.contents)
        faults = [fault for fault in faults if counts(fault)]
        if not faults:
            return paths
        blamed = {fault.path for fault in faults}.intersection(paths)
        if not blamed:  # the faults show in files that did not change
            blamed = {fault.cause for fault in faults}
        unblamed = [group for group in groups if blamed.isdisjoint(group)]
        if len(unblamed) == len(groups):
            return []
        groups = unblamed


def _needs_a_manual_fix(fault: Fault) -> bool:
    """Whether this fault needs an edit of the file, by hand or by autofix.

    The merge repairs deletions and unclosed predecessors, and `sync --scrub` removes secrets.
    """
    return fault.rule not in ("deleted", "secret") and not fault.is_unclosed_predecessor
