"""Keeps a fact alive when the memory that `dedupe` kept in its place goes by accident.

A retired memory's reason names the one that was kept. Nothing else links the two, so that an older
release reads and writes the same thing.
"""

import re
from collections.abc import Mapping

from vault_tool.memory.contents import Contents
from vault_tool.memory.layout import Changes
from vault_tool.memory.markdown import render
from vault_tool.memory.plain_text import plain_text
from vault_tool.memory.record import Memory, reopened
from vault_tool.store.snapshot import Snapshot

DUPLICATE_OF = "A duplicate of"
OVERTAKEN_BY = "Overtaken by"
_REASON = re.compile(rf"(?:{DUPLICATE_OF}|{OVERTAKEN_BY}) ([a-z0-9-]+)\.")
_SOURCE_DELETED = "Its source was deleted"


def is_retired_copy(memory: Memory) -> bool:
    """Whether `dedupe` retired this memory because another one says the same."""
    reason = memory.reason or ""
    return reason.startswith(DUPLICATE_OF) and bool(_REASON.fullmatch(reason))


def kept_instead_of(snapshot: Snapshot, memory_id: str) -> str | None:
    """Return the id that `dedupe` kept when it retired this memory, or None if it did not."""
    contents = snapshot.contents
    if not contents.memories[memory_id].has_reason or memory_id in contents.successors:
        return None
    data = snapshot.read(contents.paths[memory_id])
    if DUPLICATE_OF.encode() not in data and OVERTAKEN_BY.encode() not in data:
        return None  # this spares parsing most files
    named = _REASON.fullmatch(snapshot.memory(memory_id).reason or "")
    if named and named[1] in contents.memories:
        return named[1]
    return None


def reopen_last_copies(snapshot: Snapshot) -> Changes:
    """Return the changes that bring back each memory which gave way to one that is now gone.

    That happens when two machines each kept the memory that the other retired, and when the source
    of the kept copy is deleted. If the kept one was called false or forgotten, nothing comes back.
    """
    kept_ids = {}
    for memory_id in snapshot.contents.memories:
        kept_id = kept_instead_of(snapshot, memory_id)
        if kept_id:
            kept_ids[memory_id] = kept_id
    changes: Changes = {}
    taken_titles = _titles_in_use(snapshot.contents)
    for memory in snapshot.memories(sorted(kept_ids)):
        is_lost = _lost_its_source(snapshot, kept_ids[memory.id], memory)
        if not is_lost and not _leads_back_to_itself(memory.id, kept_ids):
            continue
        if not memory.source:  # only imported memories may share a title
            title = (memory.scope, snapshot.contents.memories[memory.id].title_key)
            if title in taken_titles:
                continue
            taken_titles.add(title)
        changes[memory.path] = render(reopened(memory))
    return changes


def _leads_back_to_itself(memory_id: str, kept_ids: Mapping[str, str]) -> bool:
    seen = set()
    current = memory_id
    while current in kept_ids and current not in seen:
        seen.add(current)
        current = kept_ids[current]
        if current == memory_id:
            return True
    return False


def _lost_its_source(snapshot: Snapshot, kept_id: str, copy: Memory) -> bool:
    """Whether the kept memory went with its source, while it still said what the copy says."""
    contents = snapshot.contents
    for latest_id in contents.latest_versions(kept_id):
        if latest_id not in contents.memories or not contents.memories[latest_id].has_reason:
            return False
        latest = snapshot.memory(latest_id)
        if not (latest.reason or "").startswith(_SOURCE_DELETED):
            return False
        if plain_text(latest.body or latest.title) != plain_text(copy.body or copy.title):
            return False
    return is_retired_copy(copy)


def _titles_in_use(contents: Contents) -> set[tuple[str, str]]:
    titles = set()
    for outline in contents.memories.values():
        if not outline.source and not contents.is_retired(outline.id):
            titles.add((outline.scope, outline.title_key))
    return titles
