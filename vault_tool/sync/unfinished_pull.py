"""Finishes a merge or rebase that a plain `git pull` left half done."""

import time
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.machine.state import Lock, StateFile
from vault_tool.memory.blobs import blob_id
from vault_tool.memory.file_rules import conflict_line
from vault_tool.memory.layout import conflict_copy, file_conflict, id_in_path
from vault_tool.store.preconditions import is_mid_merge
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.pulling import merge_in
from vault_tool.sync.remote import last_seen


def finish_merge(tree: WorkTree) -> bool:
    """Abort git's merge or rebase, and redo it with the vault's own merge.

    Hand edits, and conflicts resolved by hand, are then written back over the result. Return False
    if there is nothing to finish.
    """
    with tree.state.locked(Lock.VAULT):
        if not is_mid_merge(tree):
            return False
        rebase = _rebase_folder(tree)
        if rebase:
            ours = (rebase / "orig-head").read_text().strip()
            theirs = (rebase / "onto").read_text().split()[0]
        else:
            ours = tree.git.run("rev-parse", "HEAD")
            theirs = (tree.git_dir / "MERGE_HEAD").read_text().split()[0]
        shown_by_git = tree.committed_snapshot()
        edits = _uncommitted_edits(tree, ours, theirs)
        backup = tree.state.path(StateFile.RESCUED) / str(int(time.time()))
        for path, data in edits.items():
            write_file(backup / path, data)
        if rebase:
            tree.git.run("rebase", "--abort")
        else:
            _abort_merge(tree)
        merge_in(tree, theirs, last_seen(tree))
        _put_back(tree, edits, shown_by_git)
    return True


def _rebase_folder(tree: WorkTree) -> Path | None:
    for folder in tree.git_dir.glob("rebase-*"):
        if (folder / "onto").exists():
            return folder
    return None


def _uncommitted_edits(tree: WorkTree, ours: str, theirs: str) -> dict[str, bytes]:
    """Return the files whose content is in no commit of either side."""
    in_commits = set(tree.git.run("rev-list", "--objects", f"{ours}...{theirs}").split())
    in_commits.update(oid for _, oid in tree.snapshot_at(ours).files.values())
    working = tree.working_snapshot()
    edited = [path for path in working.files if working.oid(path) not in in_commits]
    for path in filter(tree.is_far_too_large, edited):
        message = f"{path} is too large to be set aside while the merge is redone"
        raise VaultError("invalid", message, "move it out of the vault, then: vault-tool resolve")
    return {path: working.read(path) for path in edited}


def _abort_merge(tree: WorkTree) -> None:
    stash = tree.git.commit_id("MERGE_AUTOSTASH")
    tree.git.run("reset", "--quiet", "--hard")
    if stash:  # a reset does not bring back what `pull --autostash` had set aside
        tree.git.try_run("stash", "apply", stash)


def _put_back(tree: WorkTree, edits: dict[str, bytes], shown_by_git: Snapshot) -> None:
    """Write the edits over the merge, except those that still have git's conflict markers."""
    merged = tree.committed_snapshot()
    for path, data in edits.items():
        if conflict_line(data.decode(errors="replace")):
            continue
        for copy_path, copy in _copy_of_unseen_side(path, shown_by_git, merged, data).items():
            write_file(tree.root / copy_path, copy)
        write_file(tree.root / path, data)
    tree.drop_unmerged_edits(edits)


def _copy_of_unseen_side(
    path: str, shown_by_git: Snapshot, merged: Snapshot, edit: bytes
) -> dict[str, bytes]:
    """Return a conflict copy of the merged file, if writing the edit over it would lose text.

    Git showed the user only one side of the file, so an edit of that side must not erase the other.
    """
    if merged.oid(path) in (None, shown_by_git.oid(path), blob_id(edit)):
        return {}
    memory_id = id_in_path(path)
    if merged.contents.paths.get(memory_id) == path:
        return conflict_copy(merged.memory(memory_id))
    return file_conflict(path, merged.read(path))
