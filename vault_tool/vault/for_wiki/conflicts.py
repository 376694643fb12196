"""The conflicts in the inbox, of notes and of other files."""

from dataclasses import replace
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.memory.ids import short_hash
from vault_tool.memory.layout import FILE_CONFLICTS
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.record import Memory
from vault_tool.sync.conflicts import Conflict, list_conflicts
from vault_tool.vault.for_wiki.notes import Notes


class ShownConflict(NamedTuple):
    vault: str
    name: str
    """The note's id, or the path of any other file."""
    path: str
    """Where the other version is kept."""
    memory: Memory | None
    """The note that is there now. None for a file that is no note."""
    current: str
    other: str

    @property
    def digest(self) -> str:
        return short_hash(f"{self.path}\0{self.current}".encode(errors="replace"))


def open_conflicts(notes: Notes) -> list[ShownConflict]:
    if notes.vault.is_public:
        return []
    shown = []
    for name, snapshot in notes.snapshots.items():
        for conflict in list_conflicts(snapshot, notes.vault._audience):
            if conflict.path.startswith(FILE_CONFLICTS):
                texts = conflict.current, conflict.other
                shown.append(ShownConflict(name, conflict.id, conflict.path, None, *texts))
            elif notes.vault.is_at_a_terminal or notes.is_shown(name, conflict.id):
                shown.append(_of_a_note(notes, name, conflict))
    return shown


def settle(notes: Notes, digest: str, keep: str) -> None:
    """Settle a conflict, unless its current side has changed since it was shown."""
    for conflict in open_conflicts(notes):
        if conflict.digest == digest:
            vault = notes.vault.within(conflict.vault)
            if notes.snapshots[conflict.vault].is_team:
                vault.require_the_owner()
            vault.resolve(conflict.path, keep=keep)
            return
    message = "this conflict has changed or been settled since it was shown"
    raise VaultError("conflict", message, "load the page again")


def _of_a_note(notes: Notes, vault_name: str, conflict: Conflict) -> ShownConflict:
    def shown(text: str) -> str:
        if not text:
            return ""
        memory = notes.as_shown(replace(parse(text.encode()), vault=vault_name))
        return render(replace(memory, source_digests=())).decode()

    memory_id = conflict.current_id or conflict.id
    memory = notes.read(vault_name, memory_id) if notes.is_shown(vault_name, memory_id) else None
    texts = shown(conflict.current), shown(conflict.other)
    return ShownConflict(vault_name, conflict.id, conflict.path, memory, *texts)
