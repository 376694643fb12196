"""The vault's folder, as its owner's editor sees it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.files import read_state, write_state
from vault_tool.memory.blobs import as_committed, blob_id
from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.layout import kind_of
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.store.git import Git
from vault_tool.store.repository import Repository
from vault_tool.store.snapshot import FILE, LINK, SUBMODULE, Snapshot


class WorkTree(Repository):
    def __init__(self, root: Path) -> None:
        if not (root / ".git").is_dir():
            message = f"there is no vault at {root}"
            raise VaultError("no_vault", message, "vault-tool setup (or pass --vault PATH)")
        super().__init__(Git(root), root / ".git")
        self.root = root

    @staticmethod
    def around(folder: Path) -> Path | None:
        """The root of the vault that a folder is in."""
        roots = (f for f in (folder, *folder.parents) if (f / POLICY_FILE).is_file())
        return next((root for root in roots if (root / ".git").is_dir()), None)

    def working(self) -> Snapshot:
        """Tracked files and those of ours that are not tracked yet, hand edits included."""
        staged, head = self.staged(), self.at(self.head())
        touched = self.git.paths("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        paths = {path for path in touched if path in staged.files or kind_of(path)}
        paths |= head.files.keys() - staged.files.keys()
        working = staged
        by_mode: dict[str, dict[str, bytes | None]] = {}
        for path in paths:
            mode = staged.files.get(path, (FILE,))[0]
            if mode != SUBMODULE:
                mode = LINK if (self.root / path).is_symlink() else mode.replace(LINK, FILE)
                by_mode.setdefault(mode, {})[path] = self.read(path)
        for mode, changes in by_mode.items():
            working = working.with_changes(changes, mode)
        return head if working.files == head.files else working  # one contents serves both

    def read(self, path: str) -> bytes | None:
        file = self.root / path
        with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
            if file.is_symlink():
                return os.fsencode(os.readlink(file))
            return as_committed(file.read_bytes())
        return None

    def oid(self, path: str) -> str | None:
        data = self.read(path)
        return None if data is None else blob_id(data)

    def remove(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs((self.root / path).parent)

    def unmerged_edits(self) -> dict[str, str | None]:
        """Files that a sync changed under an unfinished hand edit, and where each edit began.

        Committing such a file as it is would undo what the sync brought.
        """
        return read_state(self.state / "held.json")

    def save_unmerged_edits(self, bases: Mapping[str, str | None]) -> None:
        if bases != self.unmerged_edits():
            write_state(self.state / "held.json", dict(bases))

    def unmerged_faults(self, changed: list[str]) -> list[Fault]:
        message = "a sync changed this file after your edit began; the two need merging"
        return [
            Fault(path, 1, "schema", message, RUN_AUTOFIX)
            for path in self.unmerged_edits()
            if path in changed
        ]
