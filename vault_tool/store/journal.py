"""Moving the branch, the files and the staging area to a new commit, all or nothing.

The new files are first written aside, where a full disk harms nothing. Saving the journal is the
point of no return: from there, this process or the next one rolls forward.
"""

import os
import shutil
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.files import read_state, replace, write_state
from vault_tool.store.locks import clear_orphans, take_index_lock
from vault_tool.store.snapshot import Blob, Snapshot
from vault_tool.store.worktree import WorkTree

_NO_OBJECT = "0" * 40


def advance(
    tree: WorkTree,
    old: str | None,
    new: str,
    seen: Mapping[str, str | None],
    leave: Collection[str] = (),
) -> None:
    """Needs the vault lock.

    A file is replaced only if it is still as in ``old``, or as the caller has ``seen`` it; any
    other is a hand edit, and is held. The files in ``leave`` are not touched at all.
    """
    before, after = tree.at(old), tree.at(new)
    paths = sorted({*after.differing(before), *seen}, key=lambda p: (p in after.files, p))
    take_index_lock(tree.git_dir)
    try:
        if tree.head() != old:
            raise VaultError("busy", "another commit landed in the vault", "run it again")
        (tree.state / "staging").mkdir(exist_ok=True)
        staging = Path(tempfile.mkdtemp(dir=tree.state / "staging"))
        _write_aside(tree, staging, after, paths)
        files = [
            [path, after.files.get(path), before.oid(path), seen.get(path, before.oid(path))]
            for path in paths
        ]
        journal = {"old": old, "new": new, "staging": staging.name, "files": files}
        write_state(_journal(tree), journal | {"leave": list(leave)})
    finally:
        recover(tree)


def is_interrupted(tree: WorkTree) -> bool:
    return _journal(tree).exists() or (tree.git_dir / "index.lock").is_dir()


def recover(tree: WorkTree) -> None:
    """Needs the vault lock. Safe to repeat, and to interrupt."""
    if journal := read_state(_journal(tree)):
        take_index_lock(tree.git_dir)
        _roll_forward(tree, journal)
    _journal(tree).unlink(missing_ok=True)
    shutil.rmtree(tree.state / "staging", ignore_errors=True)
    if (tree.git_dir / "index.lock").is_dir():
        (tree.git_dir / "index.lock").rmdir()


def _journal(tree: WorkTree) -> Path:
    return tree.state / "journal.json"


def _write_aside(tree: WorkTree, staging: Path, after: Snapshot, paths: list[str]) -> None:
    """Git writes the files, so its checks of names, links and line ends apply."""
    env = {"GIT_INDEX_FILE": str(staging / "changed")}
    _stage(tree, {path: after.files[path] for path in paths if path in after.files}, env)
    tree.git.run("checkout-index", "--all", f"--prefix={staging.as_posix()}/f/", env=env)


def _roll_forward(tree: WorkTree, journal: dict[str, Any]) -> None:
    old, new = journal["old"], journal["new"]
    clear_orphans(tree.git_dir / "HEAD.lock", *(tree.git_dir / "refs" / "heads").glob("*.lock"))
    head = tree.head()
    if head == old:
        tree.git.run("update-ref", "-m", "vault-tool", "HEAD", new, old or _NO_OBJECT)
    elif head != new:  # someone removed our lock and moved on
        return
    staging = tree.state / "staging" / journal["staging"]
    held = tree.unmerged_edits()
    for path, blob, old_oid, seen_oid in journal["files"]:
        current, wanted = tree.oid(path), blob and blob[1]
        if path in journal["leave"]:
            continue
        if current != wanted and current not in (None, old_oid, seen_oid):
            if seen_oid != wanted:
                held.setdefault(path, seen_oid)
            continue
        held.pop(path, None)
        if current != wanted:
            _place(tree, path, staging / "f" / path if blob else None)
    tree.save_unmerged_edits(
        {path: base for path, base in held.items() if tree.oid(path) != tree.at(new).oid(path)}
    )
    _update_staging_area(tree, {path: blob for path, blob, *_ in journal["files"]})


def _place(tree: WorkTree, path: str, source: Path | None) -> None:
    target = tree.root / path
    if ".." in Path(path).parts or any(
        (tree.root / parent).is_symlink() for parent in Path(path).parents[:-1]
    ):
        return  # never write outside the vault
    # Something of the user's may stand in the way; that must not block every later command.
    with suppress(FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError):
        if source is None:
            tree.remove(path)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            replace(source, target)


def _update_staging_area(tree: WorkTree, blobs: Mapping[str, Blob | None]) -> None:
    index = tree.git_dir / "index"
    draft = tree.state / "staging" / f"index-{os.urandom(4).hex()}"
    draft.parent.mkdir(exist_ok=True)
    env = {"GIT_INDEX_FILE": str(draft)}
    if index.exists():
        shutil.copy2(index, draft)  # git relies on its time to tell which files may have changed
    else:
        tree.git.run("read-tree", "HEAD", env=env)
    _stage(tree, blobs, env)
    tree.git.run("update-index", "-q", "--unmerged", "--refresh", env=env)
    replace(draft, index)


def _stage(tree: WorkTree, blobs: Mapping[str, Blob | None], env: Mapping[str, str]) -> None:
    lines = (f"{' '.join(blob or ('0', _NO_OBJECT))}\t{path}\0" for path, blob in blobs.items())
    entries = "".join(lines).encode(errors="surrogateescape")
    tree.git.run("update-index", "-z", "--index-info", stdin=entries, env=env)
