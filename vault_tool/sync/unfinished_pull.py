"""Finishing a merge or rebase that a plain `git pull` left half done."""

import time

from vault_tool.machine.files import write_file
from vault_tool.memory.blobs import blob_id
from vault_tool.memory.file_rules import conflict_line
from vault_tool.memory.layout import conflict_copy, file_conflict, id_in_path
from vault_tool.store.locks import locked
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import is_mid_merge
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.exchange import merge_in


def finish_merge(tree: WorkTree) -> bool:
    """Undo git's attempt and merge our way. Hand edits and hand resolutions come back on top."""
    with locked(tree.state, "vault"):
        if not is_mid_merge(tree):
            return False
        git, git_dir = tree.git, tree.git_dir
        rebase = next((d for d in git_dir.glob("rebase-*") if (d / "onto").exists()), None)
        theirs = (rebase / "onto" if rebase else git_dir / "MERGE_HEAD").read_text().split()[0]
        ours = (rebase / "orig-head").read_text().strip() if rebase else tree.head()
        stash = git.commit_id("MERGE_AUTOSTASH")
        committed = git.run("rev-list", "--objects", f"{ours}...{theirs}").split()
        known = {*committed, *(oid for _, oid in tree.at(ours).files.values())}
        working, shown = tree.working(), tree.at(tree.head())
        edits = {p: working.read(p) for p, (_, oid) in working.files.items() if oid not in known}
        backup = tree.state / "rescued" / str(int(time.time()))
        for path, data in edits.items():
            write_file(backup / path, data)
        git.run(*(("rebase", "--abort") if rebase else ("reset", "--quiet", "--hard")))
        if stash and not rebase:
            git.ask("stash", "apply", stash)  # a reset only shelves what `pull` had set aside
        merge_in(tree, theirs)
        merged = tree.at(tree.head())
        for path, data in edits.items():
            if not conflict_line(data.decode(errors="replace")):
                for name, content in {**_unseen(path, shown, merged, data), path: data}.items():
                    write_file(tree.root / name, content)
        tree.save_unmerged_edits(
            {path: base for path, base in tree.unmerged_edits().items() if path not in edits}
        )
    return True


def _unseen(path: str, shown: Snapshot, merged: Snapshot, edit: bytes) -> dict[str, bytes]:
    """Git showed only one side of the file, so an edit of it must not erase the other."""
    if merged.oid(path) in (None, shown.oid(path), blob_id(edit)):
        return {}
    if merged.contents.paths.get(id_in_path(path)) == path:
        return conflict_copy(merged.memory(id_in_path(path)))
    return file_conflict(path, merged.read(path))
