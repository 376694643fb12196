"""Keeps hidden what was made stricter or was forgotten, whatever version of a file comes back.

An old checkout, a revert or an editor's old buffer brings back a file as it was before. So each
machine keeps a record of what it has seen hidden, outside git. Only the commands `edit` and
`undo`, on any machine, take a memory off that record.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.audience import SENSITIVE, is_stricter
from vault_tool.memory.layout import Changes, id_in_path, kind_of
from vault_tool.memory.markdown import render
from vault_tool.store.snapshot import Snapshot


class Hidden(NamedTuple):
    levels: dict[str, str]
    """The least privacy that each of these ids has."""
    tombstones: dict[str, str]
    """The text of each tombstone, by its path."""

    @classmethod
    def load(cls, state: LocalState) -> "Hidden":
        saved = state.read(StateFile.HIDDEN)
        return cls(saved.get("levels", {}), saved.get("tombstones", {}))

    def save(self, state: LocalState) -> None:
        """Needs the vault lock."""
        if self != Hidden.load(state):
            state.write(StateFile.HIDDEN, self._asdict())

    def with_those_of(self, snapshot: Snapshot) -> "Hidden":
        """Add the sensitive and the forgotten memories of a commit."""
        levels, tombstones = dict(self.levels), dict(self.tombstones)
        for outline in snapshot.contents.notable_memories():
            if outline.privacy == SENSITIVE:
                levels[outline.id] = SENSITIVE
        if snapshot.contents.tombstones:
            for path, checked in snapshot.contents.notable_files.items():
                if path not in tombstones and checked.outline and kind_of(path) == "tombstone":
                    tombstones[path] = snapshot.read(path).decode(errors="replace")
        return Hidden(levels, tombstones)

    def after_commit(
        self, before: Snapshot, after: Snapshot, was_edited: Callable[[str], bool]
    ) -> "Hidden":
        """Follow a commit or a pull. Only a memory that ``was_edited`` can become more open."""
        levels = dict(self.levels)
        for path in after.paths_differing_from(before):
            old = before.contents.memories.get(id_in_path(path))
            new = after.contents.memories.get(id_in_path(path))
            if new is None or kind_of(path) != "memory":
                continue
            least = levels.get(new.id) or (old or new).privacy
            is_opened = new.id in levels and is_stricter(least, new.privacy) and was_edited(new.id)
            if is_opened or is_stricter(new.privacy, least):
                levels[new.id] = new.privacy
        return Hidden(levels, self.tombstones).with_those_of(after).without_forgotten(after)

    def without_forgotten(self, snapshot: Snapshot) -> "Hidden":
        """Drop what a tombstone has made needless. An id must not outlast the purge of a title."""
        contents = snapshot.contents
        levels = {
            key: level for key, level in self.levels.items() if not contents.tombstone_of(key)
        }
        tombstones = {}
        for path, text in self.tombstones.items():
            if path in snapshot.files or not contents.was_purged(id_in_path(path)):
                tombstones[path] = text
        return Hidden(levels, tombstones)

    def corrections_to(self, snapshot: Snapshot) -> Changes:
        """Return the changes that hide again whatever has come back in a snapshot."""
        changes: Changes = {}
        for path, text in self.tombstones.items():
            if path not in snapshot.files:
                changes[path] = text.encode()
        contents = snapshot.with_changes(changes).contents
        for memory_id, level in self.levels.items():
            outline = contents.memories.get(memory_id)
            if outline and is_stricter(level, outline.privacy):
                memory = replace(snapshot.memory(memory_id), privacy=level)
                changes[memory.path] = render(memory)
        return changes


def leftovers_of_forgotten(snapshot: Snapshot) -> list[str]:
    """Return the paths of the memories and conflict copies that lie beside their own tombstone.

    A conflict copy of a forgotten id may be a new text with the same title, so only one whose
    memory has come back too is counted.
    """
    contents = snapshot.contents
    back = {id_in_path(fault.path) for fault in contents.file_faults if fault.rule == "deleted"}
    if not back:
        return []
    texts = [path for path in snapshot.files if kind_of(path) in ("memory", "conflict")]
    return [path for path in texts if id_in_path(path) in back]
