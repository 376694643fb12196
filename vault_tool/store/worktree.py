"""The vault's folder, as its owner's editor sees it."""

import os
from collections import defaultdict
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.state import StateFile
from vault_tool.machine.vaults import entry_at
from vault_tool.memory.blobs import as_committed, blob_id
from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.layout import Changes, kind_of
from vault_tool.memory.policy import POLICY_FILE, read_boundaries
from vault_tool.memory.times import Clock
from vault_tool.store.git import Git
from vault_tool.store.repository import Repository
from vault_tool.store.snapshot import FILE, LINK, SUBMODULE, Snapshot


class WorkTree(Repository):
    """A vault's repository, together with the files in its folder."""

    def __init__(self, root: Path, clock: Clock) -> None:
        if not (root / ".git").is_dir():
            message = f"there is no vault at {root}"
            raise VaultError("no_vault", message, "vault-tool setup (or pass --vault PATH)")
        super().__init__(Git(root), root / ".git", clock)
        self.root = root
        entry = entry_at(root)
        self.name = entry.name
        self.empty_snapshot = replace(self.empty_snapshot, vault=entry.name)
        self._is_listed_as_team = entry.is_team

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

    def working_snapshot(self) -> Snapshot:
        """Read the folder as it is now: the tracked files, and untracked files of a known kind."""
        staged = self.staged_snapshot()
        committed = self.committed_snapshot()
        touched = self.git.items("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        paths = {path for path in touched if path in staged.files or kind_of(path)}
        paths |= committed.files.keys() - staged.files.keys()
        changes_by_mode: dict[str, Changes] = defaultdict(dict)
        for path in paths:
            mode = self._mode_of(path, staged)
            if mode != SUBMODULE:
                changes_by_mode[mode][path] = self.read(path)
        working = staged
        for mode, changes in changes_by_mode.items():
            working = working.with_changes(changes, mode)
        if working.files == committed.files:
            return committed  # its `contents` may be cached already
        return working

    def read(self, path: str) -> bytes | None:
        """Read a file as git would store it, or return None if there is no such file."""
        file = self.root / path
        with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
            if file.is_symlink():
                return os.fsencode(os.readlink(file))
            return as_committed(file.read_bytes())
        return None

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

    def _mode_of(self, path: str, staged: Snapshot) -> str:
        """Return the file's staged mode, corrected if it has become a link or is no longer one."""
        staged_mode, _ = staged.files.get(path, (FILE, ""))
        if staged_mode == SUBMODULE:
            return SUBMODULE
        if (self.root / path).is_symlink():
            return LINK
        if staged_mode == LINK:
            return FILE
        return staged_mode


def vault_around(folder: Path) -> Path | None:
    """Return the root of the vault that a folder is in."""
    for candidate in (folder, *folder.parents):
        if (candidate / POLICY_FILE).is_file() and (candidate / ".git").is_dir():
            return candidate
    return None
