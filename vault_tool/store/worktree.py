"""The vault's folder, as its owner's editor sees it."""

import os
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.state import StateFile
from vault_tool.machine.vaults import entry_at
from vault_tool.memory.blobs import as_committed, blob_id
from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.file_rules import MAX_FILE_BYTES
from vault_tool.memory.layout import Changes, kind_of
from vault_tool.memory.policy import POLICY_FILE, read_boundaries
from vault_tool.memory.times import Clock
from vault_tool.store.git import (
    BRANCH,
    Git,
    Process,
    common_git_dir,
    own_git_dir,
    require_sha1,
    stop,
)
from vault_tool.store.repository import Repository
from vault_tool.store.scans import Scan, finish_scan, start_scan, take_early_scan
from vault_tool.store.snapshot import FILE, LINK, SUBMODULE, Snapshot

_MOST_BYTES_READ = 4 * MAX_FILE_BYTES
"""Of a memory or a record. The rules refuse a file that is larger, whatever the rest of it says."""
_STAGED_AS_IT_IS = ("A ", "M ", "T ")


class WorkTree(Repository):
    """A vault's repository, together with the files in its folder."""

    def __init__(self, root: Path, clock: Clock, *, is_linked: bool = False) -> None:
        """``is_linked`` opens a worktree that `git worktree add` made, only to check its files."""
        if not is_linked and not (root / ".git").is_dir():
            raise _no_vault_error(root)
        require_sha1(root)
        super().__init__(Git(root), own_git_dir(root), clock)
        self.root = root
        entry = entry_at(root)
        self.name = entry.name
        self.last_commit: str | None = None
        """The last commit that a transaction on this object has made."""
        self.empty_snapshot = replace(self.empty_snapshot, vault=entry.name)
        self._is_listed_as_team = entry.is_team
        self._keeps_scan = False
        self._kept_scan: Scan | None = None
        self._running_scan: Process | None = None

    @property
    def is_team(self) -> bool:
        """Whether this is a team vault. Once it is one, no change to its files undoes that."""
        if self.state.has(StateFile.IS_TEAM_VAULT):
            return True
        with suppress(OSError, ValueError):
            if self._is_listed_as_team or read_boundaries(self.read(POLICY_FILE) or b"").team:
                self.state.touch(StateFile.IS_TEAM_VAULT)
                return True
        return self._is_listed_as_team

    @property
    def is_on_main(self) -> bool:
        return (self.git_dir / "HEAD").read_bytes().strip() == f"ref: refs/heads/{BRANCH}".encode()

    @property
    def has_left_main(self) -> bool:
        """Whether another branch is checked out, in a vault that does have `main`."""
        return not self.is_on_main and bool(self.git.commit_id(f"refs/heads/{BRANCH}"))

    def unknown_files(self) -> list[str]:
        """Return the untracked files that are of no known kind, and neither hidden nor ignored."""
        return [path for path in self._scan().unknown if "/." not in f"/{path}"]

    def uncommitted_paths(self) -> list[str]:
        """Return the edited files, and the untracked ones that git does not ignore."""
        scan = self._scan()
        return [*scan.edited, *scan.unknown]

    def has_edits(self) -> bool:
        return bool(self._scan().edited)

    @contextmanager
    def scanning_once(self) -> Iterator[None]:
        """Within the block, a folder that had no edits is taken to have none still.

        To scan a large vault is most of a write's time. An edit that is saved meanwhile is seen by
        the next operation, and is safe: the journal reads each file before it replaces it.
        """
        was_keeping, self._keeps_scan = self._keeps_scan, True
        try:
            yield
        finally:
            self._keeps_scan = was_keeping
            if not was_keeping:
                self.scan_again()

    def begin_scan(self) -> None:
        """Within `scanning_once`, have git scan the folder while this process does other work."""
        if not self._keeps_scan or self._kept_scan or self._running_scan:
            return
        self._kept_scan = take_early_scan(self.git)
        if not self._kept_scan:
            self._running_scan = start_scan(self.git)

    def scan_again(self) -> None:
        if self._running_scan:
            stop(self._running_scan)
        self._kept_scan = self._running_scan = None

    def working_snapshot(self) -> Snapshot:
        """Read the folder as it is now: the tracked files, and untracked files of a known kind."""
        edited = self._scan().edited
        committed = self.committed_snapshot()
        if not edited:
            return committed
        staged = self.staged_snapshot()
        changes_by_mode: dict[str, Changes] = defaultdict(dict)
        for path, status in edited.items():
            if status in _STAGED_AS_IT_IS:
                continue
            mode = self._mode_of(path, staged)
            if mode != SUBMODULE:
                changes_by_mode[mode][path] = self.read(path)
        working = staged
        for mode, changes in changes_by_mode.items():
            working = working.with_changes(changes, mode)
        if not working.paths_differing_from(committed):
            return committed  # its `contents` may be cached already
        return working

    def read(self, path: str) -> bytes | None:
        """Read a file as git would store it, or return None if there is no such file.

        Of a file that is far too large for its kind, this reads only enough to show that.
        """
        file = self.root / path
        with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
            if file.is_symlink():
                return os.fsencode(os.readlink(file))
            with file.open("rb") as opened:
                if self.is_far_too_large(path):
                    return opened.read(_MOST_BYTES_READ)
                return as_committed(opened.read())
        return None

    def is_far_too_large(self, path: str) -> bool:
        has_a_limit = kind_of(path) not in (None, "file conflict")
        return has_a_limit and (self.root / path).lstat().st_size > _MOST_BYTES_READ

    def oid(self, path: str) -> str | None:
        data = self.read(path)
        if data is None:
            return None
        return blob_id(data)

    def remove(self, path: str) -> None:
        """Delete a file, and the folders that this leaves empty."""
        (self.root / path).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs((self.root / path).parent)

    def unmerged_edits(self) -> dict[str, str | None]:
        """Return the files that a sync changed while they had an uncommitted hand edit.

        Each comes with the object id from which its edit began. To commit such a file as it is
        would undo what the sync brought.
        """
        return self.state.read(StateFile.UNMERGED_EDITS)

    def save_unmerged_edits(self, bases: Mapping[str, str | None]) -> None:
        if bases != self.unmerged_edits():
            self.state.write(StateFile.UNMERGED_EDITS, dict(bases))

    def drop_unmerged_edits(self, paths: Container[str]) -> None:
        edits = self.unmerged_edits()
        self.save_unmerged_edits({path: edits[path] for path in edits if path not in paths})

    def unmerged_faults(self, changed: list[str]) -> list[Fault]:
        """Return a fault for each of the ``changed`` paths that is an unmerged edit."""
        message = "a sync changed this file after your edit began; the two need merging"
        paths = [path for path in self.unmerged_edits() if path in changed]
        return [Fault(path, 1, "schema", message, RUN_AUTOFIX) for path in paths]

    def _scan(self) -> Scan:
        if self._kept_scan:
            return self._kept_scan
        process, self._running_scan = self._running_scan or start_scan(self.git), None
        scan = finish_scan(self.git, process)
        if self._keeps_scan and not scan.edited:
            self._kept_scan = scan
        return scan

    def _mode_of(self, path: str, staged: Snapshot) -> str:
        """Return the file's staged mode, corrected if it has become a link or is no longer one."""
        staged_mode = FILE
        if path in staged.files:
            staged_mode, _oid = staged.files[path]
        if staged_mode == SUBMODULE:
            return SUBMODULE
        if (self.root / path).is_symlink():
            return LINK
        if staged_mode == LINK:
            return FILE
        return staged_mode


def vault_around(folder: Path) -> Path | None:
    """Return the root of the vault that a folder is in, or in one of whose worktrees it is."""
    top = worktree_around(folder)
    if top is None or (top / ".git").is_dir():
        return top
    return common_git_dir(top).parent


def worktree_around(folder: Path) -> Path | None:
    """Return the top of the vault's folder, or of the linked worktree, that a folder is in."""
    for candidate in (folder, *folder.parents):
        if (candidate / POLICY_FILE).is_file():
            git_dir = common_git_dir(candidate)
            if git_dir.name == ".git" and git_dir.is_dir():
                return candidate
    return None


def _no_vault_error(root: Path) -> VaultError:
    if worktree_around(root) == root:
        vault = vault_around(root)
        message = f"{root} is a worktree of the vault at {vault}, and only that folder is synced"
        return VaultError("no_vault", message, f"use --vault {vault}")
    message = f"there is no vault at {root}"
    return VaultError("no_vault", message, "vault-tool setup (or pass --vault PATH)")
