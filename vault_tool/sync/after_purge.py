"""Moves a clone onto a history that a purge has rewritten, and deletes the old one from it.

The machine that purges does this at once, and each other machine when its owner agrees.
"""

import time
from dataclasses import replace
from typing import NamedTuple

from vault_tool.machine.files import write_file
from vault_tool.machine.state import StateFile
from vault_tool.memory.ids import PURGED, purged_id, replace_ids, title_key
from vault_tool.memory.layout import Changes, id_in_path, removal_of
from vault_tool.memory.markdown import render
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.store import journal
from vault_tool.store.checks import outgoing_purged
from vault_tool.store.commits import write_commit
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.merge import merge_vaults

_FILES_THAT_NAME_OLD_COMMITS = ("ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG")


class _OwnWork(NamedTuple):
    """What this machine has written, and not pushed, on top of the purged memories."""

    ids: set[str]
    """The purged memories, and their successors here."""
    independent: list[Memory]
    """The successors that have nothing of the purged text, as memories that stand alone."""
    lines: list[str]
    """The lines that the other successors, and any edits, have added."""


def has_purge_to_follow(tree: WorkTree, tip: str, seen: str | None) -> bool:
    """Whether the remote was purged of something that this clone's history may still have."""
    head = tree.head()
    purged = tree.snapshot_at(tip).contents.purge_tombstones()
    if not head or not purged:
        return False
    is_rewritten = bool(seen) and not tree.git.is_ancestor(seen or tip, tip)
    is_news = bool(purged - tree.snapshot_at(seen).contents.purge_tombstones())
    return (is_rewritten and is_news) or bool(outgoing_purged(tree, head, [tip]))


def follow_purge(
    tree: WorkTree, tip: str, base: str | None, *, is_own_purge: bool = False
) -> list[str]:
    """Put what was done here since ``base`` on top of ``tip``. Needs the vault lock.

    Return what the owner has to be told. The machine that purges keeps nothing of those memories.
    """
    head = tree.head()
    theirs, working = tree.snapshot_at(tip), tree.working_snapshot()
    work = _own_work(tree.snapshot_at(base), working, theirs)
    if is_own_purge:
        work = _OwnWork(work.ids, [], [])
    notices = []
    if work.lines:
        file = tree.state.path(StateFile.RESCUED) / f"{int(time.time())}-{tip[:8]}.md"
        write_file(file, "\n".join([*work.lines, ""]).encode())
        notices.append(f"The lines that you had added to a purged memory are in {file}")

    ours = _without(tree.snapshot_at(head), work.ids, theirs)
    ours = ours.with_changes(_with_ids_replaced(ours, tree.snapshot_at(base), theirs))
    ours = ours.with_changes({memory.path: render(memory) for memory in work.independent})
    before = _without(tree.snapshot_at(base), work.ids, theirs)
    merged = merge_vaults(before, ours, theirs, tree.clock())
    new = tip
    if merged.files != theirs.files:
        new = write_commit(tree, merged, "Keep the work that was not pushed before a purge", [tip])
    to_delete = working.files.keys() - _without(working, work.ids, theirs).files.keys()
    journal.advance(tree, head, new, seen={path: working.oid(path) for path in to_delete})
    return notices


def delete_old_history(tree: WorkTree) -> list[str]:
    """Delete the commits that no ref needs. Needs the vault lock.

    The user's own branches, tags and stashes stay. Return a notice for each that has purged text.
    """
    git = tree.git
    notices = []
    refs = git.run("for-each-ref", "--format=%(refname)").split()
    for ref in refs:
        commit = git.commit_id(ref)
        if not commit or not outgoing_purged(tree, commit, ["HEAD"]):
            continue
        if ref.startswith("refs/vault-tool/"):
            git.run("update-ref", "-d", ref)
        else:
            notices.append(f"{ref} still has the text. Delete it, then: git gc --prune=now")
    for ref in ("HEAD", *refs):
        if ref != "refs/stash":  # its log is the list of stashes
            git.try_run("reflog", "expire", "--expire=now", "--expire-unreachable=now", ref)
    for name in _FILES_THAT_NAME_OLD_COMMITS:
        (tree.git_dir / name).unlink(missing_ok=True)
    git.run("-c", "gc.autoDetach=false", "gc", "--prune=now", "--quiet")
    return notices


def _own_work(base: Snapshot, working: Snapshot, theirs: Snapshot) -> _OwnWork:
    contents = working.contents
    purged = set(filter(theirs.contents.was_purged, [*contents.memories, *contents.tombstones]))
    ids = set(purged)
    for memory_id in purged:
        ids.update(contents.with_successors(memory_id))
    known = base.memories(filter(theirs.contents.was_purged, base.contents.memories))
    known_titles = {title_key(memory.title) for memory in known}
    known_lines = {line.strip() for memory in known for line in memory.body.split("\n")}

    work = _OwnWork(ids, [], [])
    for memory in working.memories(sorted(contents.memories_among(ids))):
        lines = [line for line in memory.body.split("\n") if line.strip()]
        new_lines = [line for line in lines if line.strip() not in known_lines]
        alone = _standing_alone(memory, known)
        has_own_title = title_key(memory.title) not in known_titles
        is_id_free = purged_id(alone.id) not in theirs.contents and alone.id not in theirs.contents
        if memory.live and has_own_title and is_id_free and new_lines == lines:
            work.independent.append(alone)
        else:
            work.lines.extend(new_lines)
    return work


def _standing_alone(memory: Memory, purged: list[Memory]) -> Memory:
    """Return a successor without its predecessors, and without the fields that it had from them."""
    for old in purged:
        if memory.description == old.description:
            memory = replace(memory, description=None)
        memory = replace(memory, tags=tuple(tag for tag in memory.tags if tag not in old.tags))
    return with_derived_id(replace(memory, supersedes=(), aliases=(), extra={}))


def _without(snapshot: Snapshot, ids: set[str], theirs: Snapshot) -> Snapshot:
    """Remove every file that is about a purged memory, or about one of ``ids``."""
    paths = []
    for path in snapshot.files:
        if id_in_path(path) in ids or theirs.contents.was_purged(id_in_path(path)):
            paths.append(path)
    return snapshot.with_changes(removal_of(paths))


def _with_ids_replaced(ours: Snapshot, base: Snapshot, theirs: Snapshot) -> Changes:
    """Take the ids of purged memories out of the files that were changed here."""
    changes: Changes = {}
    for path in ours.paths_differing_from(base):
        text = (ours.get(path) or b"").decode(errors="surrogateescape")
        replaced = replace_ids(text, theirs.contents.was_purged, PURGED)
        if replaced != text:
            changes[path] = replaced.encode(errors="surrogateescape")
    return changes
