"""What a team vault has beyond its files: the authors of its memories, and one reader's records.

A reader's approvals, cues, mutes and grades stay in local state, so that the team's remote gets
only what someone has shared.
"""

from contextlib import suppress
from dataclasses import replace

from vault_tool.machine.state import StateFile
from vault_tool.memory.layout import READERS_KINDS, Changes, kind_of
from vault_tool.store.history import commits_by_path
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree


def as_this_reader_has_it(tree: WorkTree, snapshot: Snapshot) -> Snapshot:
    """Add the authors and this reader's records. Other readers' approvals and mutes are dropped."""
    changes: Changes = {}
    for path in snapshot.files:
        if kind_of(path) in ("approval", "mute"):
            changes[path] = None
    changes |= own_records(tree)
    return replace(snapshot.with_changes(changes), authors=_authors(tree), is_team=True)


def own_records(tree: WorkTree) -> dict[str, bytes]:
    saved = tree.state.read(StateFile.OWN_RECORDS)
    return {path: text.encode() for path, text in saved.items()}


def keep_own_records(tree: WorkTree, changes: Changes) -> Changes:
    """Save the changes to a reader's records here, and return the rest. Needs the vault lock."""
    saved = tree.state.read(StateFile.OWN_RECORDS)
    rest = {}
    for path, data in changes.items():
        if data and kind_of(path) in READERS_KINDS:
            saved[path] = data.decode()
        elif not saved.pop(path, None):
            rest[path] = data
    tree.state.write(StateFile.OWN_RECORDS, saved)
    return rest


def _authors(tree: WorkTree) -> dict[str, str]:
    """Return who last changed each memory's file. The answer is kept until the next commit."""
    head = tree.head()
    saved = tree.state.read(StateFile.AUTHORS)
    if saved.get("commit") == head:
        return dict(saved.get("authors", {}))
    committed = tree.snapshot_at(head)
    authors = {}
    for path, commits in commits_by_path(committed, "memories").items():
        if path in committed.files:
            authors[path] = commits[0].author
    with suppress(OSError):
        tree.state.write(StateFile.AUTHORS, {"commit": head, "authors": authors})
    return authors
