"""Moves the branch, the files and the staging area to a new commit, all or nothing.

The new files are first written aside, where a full disk harms nothing. Saving the journal is the
point of no return: from there, this process or the next one rolls forward.
"""

import os
import shutil
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.files import replace_file
from vault_tool.machine.state import StateFile
from vault_tool.memory.layout import kind_of
from vault_tool.store.baseline import Blob
from vault_tool.store.hidden import Hidden
from vault_tool.store.locks import clear_orphaned_locks, staging_lock, take_staging_lock
from vault_tool.store.snapshot import FILE
from vault_tool.store.worktree import WorkTree

OWN_MOVE = "vault-tool"
"""What git's reflog says when the tool has moved the branch."""
_NO_OBJECT = "0" * 40
_MOST_IN_A_USUAL_WRITE = 100  # files


class _FileMove(NamedTuple):
    """One row of the journal. An object id is None where there is no file."""

    path: str
    new_blob: Blob | None
    old_oid: str | None
    """The file's object id in the old commit."""
    seen_oid: str | None
    """The file's object id when the writer read it from disk."""

    @property
    def new_oid(self) -> str | None:
        if self.new_blob is None:
            return None
        _mode, oid = self.new_blob
        return oid


def advance(
    tree: WorkTree,
    old: str | None,
    new: str,
    seen: Mapping[str, str | None],
    leave: Collection[str] = (),
) -> None:
    """Move the vault from the commit ``old`` to the commit ``new``. Needs the vault lock.

    ``seen`` maps paths to the object ids that the caller read from disk. A file is replaced only if
    it is missing, or is still as in ``old`` or as in ``seen``. Any other file is a hand edit, and
    stays as it is. The files in ``leave`` are not touched at all.
    """
    before, after = tree.snapshot_at(old), tree.snapshot_at(new)
    paths = set(after.paths_differing_from(before)) | seen.keys()
    moves = []
    for path in sorted(paths, key=lambda path: (path in after.files, path)):  # removals first
        old_oid = before.oid(path)
        moves.append(_FileMove(path, after.files.get(path), old_oid, seen.get(path, old_oid)))
    take_staging_lock(tree.git_dir)
    try:
        if tree.head() != old:
            raise VaultError("busy", "another commit landed in the vault", "run it again")
        staging = _write_aside(tree, moves)
        journal = {
            "old": old,
            "new": new,
            "staging": staging.name,
            "files": moves,
            "leave": list(leave),
        }
        tree.state.write(StateFile.JOURNAL, journal)
    finally:
        recover(tree)  # rolls forward if the journal was saved, and cleans up in any case


def is_interrupted(tree: WorkTree) -> bool:
    return tree.state.has(StateFile.JOURNAL) or staging_lock(tree.git_dir).is_dir()


def recover(tree: WorkTree) -> None:
    """Finish the write in the journal, if any. Needs the vault lock, and is safe to interrupt."""
    journal = tree.state.read(StateFile.JOURNAL)
    if journal:
        take_staging_lock(tree.git_dir)
        _roll_forward(tree, journal)
    tree.state.remove(StateFile.JOURNAL)
    shutil.rmtree(tree.state.path(StateFile.STAGING), ignore_errors=True)
    if staging_lock(tree.git_dir).is_dir():
        staging_lock(tree.git_dir).rmdir()


def _write_aside(tree: WorkTree, moves: list[_FileMove]) -> Path:
    """Write the new files under `f/` in a fresh temporary folder, and return that folder.

    Git writes them, so that its checks of names, links and line ends apply.
    """
    tree.state.path(StateFile.STAGING).mkdir(exist_ok=True)
    staging = Path(tempfile.mkdtemp(dir=tree.state.path(StateFile.STAGING)))
    env = {"GIT_INDEX_FILE": str(staging / "changed")}
    _stage(tree, [move for move in moves if move.new_blob], env)
    tree.git.run("checkout-index", "--all", f"--prefix={staging.as_posix()}/f/", env=env)
    return staging


def _roll_forward(tree: WorkTree, journal: dict[str, Any]) -> None:
    """Move the branch, the files and the staging area as the journal says. Safe to repeat."""
    old, new = journal["old"], journal["new"]
    branch_locks = (tree.git_dir / "refs" / "heads").glob("*.lock")
    clear_orphaned_locks(tree.git_dir / "HEAD.lock", *branch_locks)
    head = tree.head()
    if head == old:
        tree.git.run("update-ref", "-m", OWN_MOVE, "HEAD", new, old or _NO_OBJECT)
    elif head != new:  # someone removed our lock and has moved the branch since
        return
    moves = [_FileMove(*row) for row in journal["files"]]
    new_files = tree.state.path(StateFile.STAGING) / journal["staging"] / "f"
    unmerged = tree.unmerged_edits()
    in_place = 0
    for move in moves:
        if move.path in journal["leave"]:
            continue
        on_disk = tree.oid(move.path)
        is_hand_edit = on_disk not in (None, move.new_oid, move.old_oid, move.seen_oid)
        if not is_hand_edit:
            unmerged.pop(move.path, None)
            if on_disk != move.new_oid:
                _put_in_place(tree, move, new_files)
            if len(moves) <= _MOST_IN_A_USUAL_WRITE and tree.oid(move.path) == move.new_oid:
                in_place += 1
        elif move.seen_oid != move.new_oid:
            unmerged.setdefault(move.path, move.seen_oid)
    for path in list(unmerged):
        edit_matches_commit = tree.oid(path) == tree.snapshot_at(new).oid(path)
        if edit_matches_commit:
            del unmerged[path]
    tree.save_unmerged_edits(unmerged)
    are_in_place = in_place == len(moves)
    if not are_in_place or not all(kind_of(move.path) for move in moves):
        tree.scan_again()
    _update_staging_area(tree, moves, are_in_place=are_in_place)
    was_edited = partial(_was_edited, tree, old, new)
    hidden = Hidden.load(tree.state)
    hidden.after_commit(tree.snapshot_at(old), tree.snapshot_at(new), was_edited).save(tree.state)


def _was_edited(tree: WorkTree, old: str | None, new: str, memory_id: str) -> bool:
    """Whether `edit` or `undo` made one of these commits, and not a revert or a hand edit."""
    marks = ("-E", "--all-match", f"--grep=^(Edit|Opens:) {memory_id}$", "--grep=^Machine: ")
    return bool(tree.git.run("rev-list", *marks, new, "--not", *filter(None, [old])))


def _put_in_place(tree: WorkTree, move: _FileMove, new_files: Path) -> None:
    """Move one new file into the vault's folder, or remove a file that the commit deletes."""
    if _leaves_the_vault(tree.root, Path(move.path)):
        return
    # Something of the user's may be in the way. That must not block every later command.
    with suppress(FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError):
        if move.new_blob is None:
            tree.remove(move.path)
        else:
            target = tree.root / move.path
            target.parent.mkdir(parents=True, exist_ok=True)
            replace_file(new_files / move.path, target)


def _leaves_the_vault(root: Path, path: Path) -> bool:
    """Whether the path could lead out of the vault, through `..` or a linked folder."""
    folders = path.parents[:-1]
    return ".." in path.parts or any((root / folder).is_symlink() for folder in folders)


def _update_staging_area(tree: WorkTree, moves: list[_FileMove], *, are_in_place: bool) -> None:
    """Apply the moves to a copy of git's index, and then replace the index with the copy."""
    index = tree.git_dir / "index"
    draft = tree.state.path(StateFile.STAGING) / f"index-{os.urandom(4).hex()}"
    draft.parent.mkdir(exist_ok=True)
    env = {"GIT_INDEX_FILE": str(draft)}
    if index.exists():
        # Keep the index's modification time, by which git tells which files may have changed.
        try:
            os.link(index, draft)  # git replaces the file, and never writes into it
        except OSError:
            shutil.copy2(index, draft)
    else:
        tree.git.run("read-tree", "HEAD", env=env)
    is_a_usual_write = index.exists() and all(map(_writes_a_known_file, moves))
    if are_in_place and is_a_usual_write:  # git then looks at these files alone
        paths = os.fsencode("".join(f"{move.path}\0" for move in moves))
        options = ("--add", "--remove", "--replace", "-z", "--stdin")
        tree.git.run("update-index", *options, stdin=paths, env=env)
    else:
        _stage(tree, moves, env)
        tree.git.run("update-index", "-q", "--unmerged", "--refresh", env=env)
        # Git then knows each folder's tree, and a scan compares only the folders that have changed.
        tree.git.try_run("write-tree", env=env)
    replace_file(draft, index)


def _writes_a_known_file(move: _FileMove) -> bool:
    return bool(kind_of(move.path) and move.new_blob and move.new_blob[0] == FILE)


def _stage(tree: WorkTree, moves: list[_FileMove], env: Mapping[str, str]) -> None:
    lines = []
    for move in moves:
        mode, oid = move.new_blob or ("0", _NO_OBJECT)  # mode 0 removes the entry
        lines.append(f"{mode} {oid}\t{move.path}\0")
    entries = "".join(lines).encode(errors="surrogateescape")
    tree.git.run("update-index", "-z", "--index-info", stdin=entries, env=env)
