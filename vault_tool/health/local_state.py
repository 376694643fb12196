"""Finds and repairs the damaged files under `.git`, as after a power cut or a careless copy.

It reads the files themselves, because git refuses to run at all while some of them are damaged.
"""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.files import age, read_text, write_file
from vault_tool.machine.state import IfDeleted, StateFile
from vault_tool.store.git import BRANCH
from vault_tool.store.worktree import WorkTree
from vault_tool.workspace import Workspace

_STALE_LOCK_SECONDS = 60
_COMMIT_ID = re.compile(r"[0-9a-f]{40}")
_NAME_OF_A_REF = re.compile(r"ref: refs/[^\x00-\x20\ufffd]+")
_CHECKSUM_BYTES = 20
_FOLDERS = (
    StateFile.CONVERSATIONS,
    StateFile.EDITOR_DRAFTS,
    StateFile.EVIDENCE,
    StateFile.INDEX,
    StateFile.LONG_ANSWERS,
    StateFile.MOVED_EDITS,
    StateFile.STAGING,
)


class _Damage(NamedTuple):
    file: Path
    repair: Callable[[], object]


def look(workspace: Workspace) -> str:
    damaged = [str(damage.file) for damage in _all_damage(workspace.tree)]
    if not damaged and _outdated_in_the_index(workspace.tree):
        damaged.append(str(workspace.tree.git_dir / "index"))
    if damaged:
        message = f"damaged, or left behind by a crash: {', '.join(damaged)}"
        raise VaultError("local_state", message, "vault-tool doctor --fix")
    return "git's files and the tool's own are whole"


def repair(workspace: Workspace) -> None:
    for damage in _all_damage(workspace.tree):
        damage.repair()
    paths = b"\0".join(map(os.fsencode, _outdated_in_the_index(workspace.tree)))
    if paths:
        options = ("--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
        workspace.tree.git.run("reset", *options, stdin=paths)


def _all_damage(tree: WorkTree) -> Iterator[_Damage]:
    """Yield each damage after those whose repair its own repair needs."""
    yield from _damaged_state_files(tree)
    yield from _stale_locks(tree.git_dir)
    yield from _damaged_refs(tree)
    index = tree.git_dir / "index"
    if not _is_whole_index(index):
        yield _Damage(index, partial(_rebuild_index, tree))


def _stale_locks(git_dir: Path) -> Iterator[_Damage]:
    for lock in (*git_dir.glob("*.lock"), *git_dir.glob("refs/**/*.lock")):
        if lock.is_file() and age(lock) > _STALE_LOCK_SECONDS:
            yield _Damage(lock, lock.unlink)


def _damaged_refs(tree: WorkTree) -> Iterator[_Damage]:
    head = tree.git_dir / "HEAD"
    if not _is_whole_ref(head):
        yield _Damage(head, partial(write_file, head, f"ref: refs/heads/{BRANCH}\n".encode()))
    main = tree.git_dir / "refs" / "heads" / BRANCH
    packed = read_text(tree.git_dir / "packed-refs")
    is_only_packed = not main.exists() and f" refs/heads/{BRANCH}\n" in packed
    last_logged = read_text(tree.git_dir / "logs/refs/heads" / BRANCH).strip().rpartition("\n")[2]
    ids = _COMMIT_ID.findall(last_logged)  # a line has the old commit, and then the new one
    if not is_only_packed and not _is_whole_ref(main) and len(ids) > 1:
        yield _Damage(main, partial(write_file, main, f"{ids[1]}\n".encode()))
    for folder in ("remotes", "vault-tool"):  # the next sync writes these again
        for ref in (tree.git_dir / "refs" / folder).rglob("*"):
            if ref.is_file() and ref.suffix != ".lock" and not _is_whole_ref(ref):
                yield _Damage(ref, ref.unlink)


def _is_whole_ref(file: Path) -> bool:
    text = read_text(file).strip()
    return bool(_NAME_OF_A_REF.fullmatch(text) or _COMMIT_ID.fullmatch(text))


def _is_whole_index(file: Path) -> bool:
    """Git's index ends in a checksum, which is all zeros where `index.skipHash` is set."""
    if not file.is_file():
        return False
    data = file.read_bytes()
    entries, stored = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
    checksum = hashlib.sha1(entries, usedforsecurity=False).digest()
    return data.startswith(b"DIRC") and stored in (checksum, bytes(_CHECKSUM_BYTES))


def _outdated_in_the_index(tree: WorkTree) -> list[str]:
    """Return the paths that git's index has as they once were, while their files are up to date."""
    committed, staged = tree.committed_snapshot(), tree.staged_snapshot()
    differing = staged.paths_differing_from(committed)
    paths = [path for path in differing if tree.oid(path) == committed.oid(path)]
    if not paths:
        return []
    in_history = {None, *tree.git.run("rev-list", "--objects", "HEAD").split()}
    return [path for path in paths if staged.oid(path) in in_history]


def _rebuild_index(tree: WorkTree) -> None:
    """Stage the last commit again. The vault's files stay as they are."""
    (tree.git_dir / "index").unlink(missing_ok=True)
    tree.git.run("read-tree", "HEAD")
    tree.git.try_run("update-index", "-q", "--refresh")


def _damaged_state_files(tree: WorkTree) -> Iterator[_Damage]:
    state = tree.state
    if state.folder.is_file():
        yield _Damage(state.folder, state.folder.unlink)
    for kind in StateFile:
        for file in state.all_paths(kind):
            is_no_folder = kind in _FOLDERS and file.is_file()
            if is_no_folder or not _is_whole_state_file(file):
                yield _Damage(file, partial(_discard, tree, kind, file))


def _is_whole_state_file(file: Path) -> bool:
    if not file.suffix:  # a folder, or a file whose existence is all that it says
        return True
    if not file.is_file():
        return not file.exists()
    try:
        if file.suffix == ".json":
            return isinstance(json.loads(file.read_bytes()), dict)
        if file.suffix == ".sqlite":
            with closing(sqlite3.connect(file)) as database:
                return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except (sqlite3.OperationalError, FileNotFoundError):  # another process is at work on it
        return True
    except (ValueError, sqlite3.DatabaseError):
        return False
    return True


def _discard(tree: WorkTree, kind: StateFile, file: Path) -> None:
    """Delete a file, or set it aside if something in it might still be worth reading."""
    if file.is_file() and kind.if_deleted is not IfDeleted.LOSES_WORK:
        for ending in ("", "-journal", "-wal", "-shm"):
            Path(f"{file}{ending}").unlink(missing_ok=True)
    else:
        rescued = tree.state.path(StateFile.RESCUED)
        rescued.mkdir(exist_ok=True)
        file.rename(rescued / f"{file.name}.{os.urandom(3).hex()}")
