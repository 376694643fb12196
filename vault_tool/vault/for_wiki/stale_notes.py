"""The notes in the inbox that name something which has moved or gone."""

from vault_tool.errors import VaultError
from vault_tool.memory.record import Memory
from vault_tool.upkeep.staleness import mending
from vault_tool.upkeep.staleness.check import check, standing_findings
from vault_tool.upkeep.staleness.mending import StaleNote
from vault_tool.vault.for_wiki.notes import Notes


def stale_notes(notes: Notes) -> list[StaleNote]:
    """Return what the last check found."""
    found = []
    for entry in notes.vault._in_sight(notes.vault._vaults()):
        if entry.name not in notes.snapshots:
            continue
        contents = notes.snapshots[entry.name].contents
        for memory_id, findings in standing_findings(entry.root, contents).items():
            if notes.is_shown(entry.name, memory_id):
                scope = contents.memories[memory_id].scope
                found.append(StaleNote(memory_id, scope, entry.name, tuple(findings)))
    return found


def follow_moves(notes: Notes, memory: Memory) -> StaleNote:
    """Give one note the new paths of its files, as `stale --fix` does for all."""
    found = [
        note for note in stale_notes(notes) if (note.vault, note.id) == (memory.vault, memory.id)
    ]
    if not found:
        raise VaultError("conflict", "this note has no findings any more", "load the page again")
    workspace = notes.vault.within(memory.vault)._workspace()
    [result] = mending.fix_notes(workspace, found, is_owner=notes.vault.is_the_owner)
    if not result.fixed:
        raise VaultError("conflict", f"it was left as it is: {result.obstacle}", "edit the note")
    check(workspace)
    return result
