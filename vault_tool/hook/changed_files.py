"""Reads a memory's file after all, in the rare case that it is not the file that was indexed."""

from dataclasses import replace
from pathlib import Path

from vault_tool.memory.file_rules import MAX_FILE_BYTES
from vault_tool.memory.handwritten import whole_memory_in
from vault_tool.memory.record import from_fields
from vault_tool.recall.index.record import IndexedMemory


def says_the_same(root: Path, indexed: IndexedMemory) -> bool:
    """Whether only the file's layout or another tool's keys have changed, as Obsidian does."""
    try:
        with (root / indexed.path).open("rb") as file:
            memory = whole_memory_in(file.read(MAX_FILE_BYTES))
    except OSError:
        return False
    if memory is None:
        return False
    as_indexed = from_fields(indexed.frontmatter, indexed.body)
    return replace(memory, extra={}) == replace(as_indexed, extra={})
