"""The files in the inbox that break a rule, and mending them there."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.file_rules import MAX_FILE_BYTES
from vault_tool.memory.ids import short_hash
from vault_tool.store.checks import working_faults
from vault_tool.store.hand_edits import commit_one_edit
from vault_tool.store.transaction import exclusive
from vault_tool.store.worktree import WorkTree
from vault_tool.vault.for_wiki.notes import Notes


class InvalidFile(NamedTuple):
    vault: str
    path: str
    faults: list[Fault]
    text: str | None
    """None if it cannot be edited here. Nobody knows its privacy, so that needs a terminal."""
    digest: str
    """Names the file together with its content."""

    @property
    def can_be_repaired(self) -> bool:
        return all(fault.fix == RUN_AUTOFIX for fault in self.faults)


def invalid_files(notes: Notes) -> list[InvalidFile]:
    files = []
    for name in notes.snapshots:
        tree = notes.vault.within(name)._workspace().tree
        by_path = defaultdict(list)
        for fault in working_faults(tree):
            by_path[fault.path].append(fault)
        for path, faults in by_path.items():
            text = _editable_text(tree, path) if notes.vault.is_at_a_terminal else None
            files.append(InvalidFile(name, path, faults, text, _digest_of(tree, path)))
    return files


def count_invalid_files(notes: Notes) -> int:
    """Count the files that are invalid by themselves. Finding the others takes longer."""
    count = 0
    for snapshot in notes.snapshots.values():
        count += len({fault.path for fault in snapshot.contents.file_faults})
    return count


def mend(notes: Notes, file: InvalidFile, text: str | None) -> list[Fault]:
    """Save a file's new text, if one is given, repair it and commit it. Return what is left."""
    workspace = notes.vault.within(file.vault)._workspace()
    tree = workspace.tree
    if tree.is_team:
        notes.vault.require_the_owner()
    with exclusive(tree):
        if _digest_of(tree, file.path) != file.digest:
            raise changed_on_disk()
        if text is not None:
            notes.vault.require_a_terminal()
            if file.text is None:
                raise VaultError("usage", "this file cannot be edited here", "use your editor")
            write_file(tree.root / file.path, text.replace("\r\n", "\n").encode())
        commit_one_edit(tree, file.path)
    workspace.request_job()
    workspace.index.refresh()
    return [fault for fault in working_faults(tree) if fault.path == file.path]


def changed_on_disk() -> VaultError:
    message = "this file has changed since it was shown, so nothing was saved"
    return VaultError("conflict", message, "copy what you typed, and load the page again")


def _digest_of(tree: WorkTree, path: str) -> str:
    return short_hash(f"{tree.name}\0{path}\0{tree.oid(path)}".encode(errors="replace"))


def _editable_text(tree: WorkTree, path: str) -> str | None:
    data = tree.read(path)
    if data is None or len(data) > MAX_FILE_BYTES or (tree.root / path).is_symlink():
        return None
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode()
    return None
