"""Reads a memory whose file an editor has changed harmlessly, before a sync repairs the file.

A property that Obsidian adds, or a new file name, breaks the rules. Neither changes what the memory
says, so it stays in recall meanwhile.
"""

from collections.abc import Iterator

from vault_tool.memory.handwritten import whole_memory_in
from vault_tool.memory.layout import Changes, kind_of
from vault_tool.memory.markdown import render
from vault_tool.memory.record import Memory
from vault_tool.store.snapshot import Snapshot


def in_standard_form(snapshot: Snapshot) -> Changes:
    """Return the valid form of each memory that is in its place, but has keys of another tool."""
    changes: Changes = {}
    for path, memory in _whole_memories_in_invalid_files(snapshot):
        if memory.path == path:
            changes[path] = render(memory)
    return changes


def under_their_own_names(snapshot: Snapshot) -> Changes:
    """Return the changes that put each renamed or moved memory back in its place."""
    changes: Changes = {}
    for path, memory in _whole_memories_in_invalid_files(snapshot):
        if memory.path not in snapshot.files:
            changes |= {path: None, memory.path: render(memory)}
    return changes


def _whole_memories_in_invalid_files(snapshot: Snapshot) -> Iterator[tuple[str, Memory]]:
    """Yield the path and the memory of each invalid file that has every field, and its own id."""
    faults = snapshot.contents.file_faults
    for path in sorted({fault.path for fault in faults if fault.rule in ("schema", "id")}):
        if kind_of(path) != "memory" or snapshot.is_link(path):
            continue
        memory = whole_memory_in(snapshot.read(path))
        if memory:
            yield path, memory
