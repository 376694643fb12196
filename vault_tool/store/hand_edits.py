"""Committing hand edits. One that does not pass stays where it is and holds nothing back."""

from collections.abc import Iterable

from vault_tool.machine.files import age
from vault_tool.memory.faults import Fault
from vault_tool.memory.layout import kind_of
from vault_tool.memory.vault_rules import new_faults
from vault_tool.store import journal
from vault_tool.store.autofix import Autofixer
from vault_tool.store.commits import write_commit
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import commit, require_known_format
from vault_tool.store.worktree import WorkTree

STILL_FOR = 60.0
"""Seconds without a save before a file is rewritten or moved: its editor may still be open."""


def adopt_hand_edits(tree: WorkTree) -> tuple[list[str], list[str]]:
    """Needs the vault lock. Returns the files committed, and those that are too fresh."""
    parent = tree.head()
    head, working = tree.at(parent), tree.working()
    require_known_format(head, working)
    edited = [p for p in working.differing(head) if kind_of(p) or p in head.files]
    if not edited:
        return [], []
    repairs = [m for m in Autofixer(tree, head, working).plan() if m.path in edited]
    waiting = [m.path for m in repairs if abs(age(tree.root / m.path)) < STILL_FOR]
    ready = [m for m in repairs if m.path not in waiting]
    plan = working.with_changes({path: data for m in ready for path, data in m.changes.items()})
    unfit = {*tree.unmerged_edits(), *(fault.path for fault in working.contents.file_faults)}
    unfit.update(path for m in repairs for path in m.changes)
    groups = [list(m.changes) for m in ready] + [[path] for path in edited if path not in unfit]
    paths = admissible(head, plan, groups)
    target = head.taking(plan, paths)
    seen = {path: working.oid(path) for path in paths}
    if target.files != head.files:
        commit(tree, parent, target, "Adopt hand edits", seen)
    elif parent and seen:
        journal.advance(tree, parent, parent, seen)
    return [path for path in paths if path in edited], waiting


def withdraw_faulty(tree: WorkTree, base: str | None) -> None:
    """Needs the vault lock. Turn faults committed past the hooks back into hand edits.

    The files stay as they are, but the next push neither carries them nor fails over them.
    """
    parent = tree.head()
    head, before = tree.at(parent), tree.at(base)
    if not any(map(_needs_its_author, new_faults(head.contents, before.contents))):
        return
    changed = head.differing(before)
    faulty = sorted({*changed} - {*admissible(before, head, ([p] for p in changed), tolerant=True)})
    if parent and faulty:
        new = write_commit(tree, head.taking(before, faulty), "Set invalid files aside", [parent])
        journal.advance(tree, parent, new, {}, leave=faulty)


def admissible(
    base: Snapshot, plan: Snapshot, groups: Iterable[list[str]], *, tolerant: bool = False
) -> list[str]:
    """The paths of those groups of changes in ``plan`` that add no fault to ``base``."""
    groups = list(groups)
    while True:
        paths = [path for group in groups for path in group]
        faults = new_faults(base.taking(plan, paths).contents, base.contents)
        faults = [fault for fault in faults if not tolerant or _needs_its_author(fault)]
        if not faults:
            return paths
        blamed = {fault.path for fault in faults} & {*paths} or {fault.cause for fault in faults}
        kept = [group for group in groups if blamed.isdisjoint(group)]
        groups = kept if len(kept) < len(groups) else []


def _needs_its_author(fault: Fault) -> bool:
    """The merge mends deletions and open predecessors, and a secret needs scrubbing instead."""
    return fault.rule not in ("deleted", "secret") and not (
        fault.rule == "superseded" and fault.cause
    )
