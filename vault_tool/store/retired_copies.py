"""Keeps a fact alive when the memory that `dedupe` kept in its place goes by accident.

A retired memory's reason names the one that was kept. Nothing else links the two, so that an older
release reads and writes the same thing.
"""

from collections.abc import Collection, Mapping

from vault_tool.memory.layout import Changes
from vault_tool.memory.markdown import render
from vault_tool.memory.plain_text import plain_text
from vault_tool.memory.record import Memory, reopened
from vault_tool.store.snapshot import Snapshot

DUPLICATE_OF = "A duplicate of"
OVERTAKEN_BY = "Overtaken by"
_SOURCE_DELETED = "Its source was deleted"


def kept_copy_of(snapshot: Snapshot, memory_id: str) -> str | None:
    """Return the id that was kept when this memory was retired as a duplicate, if it was."""
    return _id_in_reason(snapshot, memory_id, DUPLICATE_OF)


def last_kept(snapshot: Snapshot, memory_id: str) -> str:
    """Follow a retired copy to the memory that stands for it. Any other stands for itself."""
    seen = set()
    while memory_id not in seen:
        seen.add(memory_id)
        memory_id = kept_copy_of(snapshot, memory_id) or memory_id
    return memory_id


def is_no_copy_any_more(snapshot: Snapshot, copy: Memory, draft: Memory) -> bool:
    """Whether a retired copy of a live memory has a source that now says something of its own."""
    kept_id = last_kept(snapshot, copy.id)
    if kept_id == copy.id or not snapshot.contents.is_live(kept_id):
        return False
    has_same_head = (copy.title, copy.description) == (draft.title, draft.description)
    return not has_same_head or plain_text(copy.body) != plain_text(draft.body)


def reopen_copies_of(snapshot: Snapshot, kept_id: str) -> Changes:
    """Return the changes that bring back the imported copies of a memory that has lost its fact."""
    changes: Changes = {}
    for outline in snapshot.contents.notable_memories():
        if outline.source and kept_copy_of(snapshot, outline.id) == kept_id:
            copy = snapshot.memory(outline.id)
            changes[copy.path] = render(reopened(copy))
    return changes


def reopen_last_copies(snapshot: Snapshot, changed_ids: Collection[str]) -> Changes:
    """Return the changes that bring back each memory which gave way to one that is now gone.

    That happens when two machines each kept the memory that the other retired, and when the source
    of the kept copy is deleted. If the kept one was called false or forgotten, nothing comes back.
    ``changed_ids`` are the memories that have just changed, so that an old deletion stands.
    """
    kept_ids = {}
    contents = snapshot.contents
    for outline in contents.notable_memories():
        kept_id = _id_in_reason(snapshot, outline.id, DUPLICATE_OF, OVERTAKEN_BY)
        if kept_id:
            kept_ids[outline.id] = kept_id
    changes: Changes = {}
    for memory in snapshot.memories(sorted(kept_ids)):
        is_lost = _went_with_a_source(snapshot, memory, changed_ids)
        if not is_lost and not _leads_back_to_itself(memory.id, kept_ids):
            continue
        rivals = [rival.id for rival in contents.rivals_for_the_title(contents.memories[memory.id])]
        if all(
            contents.is_retired(each) and contents.paths[each] not in changes for each in rivals
        ):
            changes[memory.path] = render(reopened(memory))
    return changes


def _id_in_reason(snapshot: Snapshot, memory_id: str, *openings: str) -> str | None:
    """Return the memory that a retired one's reason names, if it starts in one of these ways."""
    contents = snapshot.contents
    outline = contents.memories.get(memory_id)
    if not outline or not outline.has_reason or memory_id in contents.successors:
        return None
    data = snapshot.read(contents.paths[memory_id])
    if not any(opening.encode() in data for opening in openings):
        return None  # this spares parsing most files
    opening, _, named = (snapshot.memory(memory_id).reason or "").rpartition(" ")
    named = named.removesuffix(".")
    if opening in openings and named in contents.memories:
        return named
    return None


def _leads_back_to_itself(memory_id: str, kept_ids: Mapping[str, str]) -> bool:
    seen = set()
    current = memory_id
    while current in kept_ids and current not in seen:
        seen.add(current)
        current = kept_ids[current]
        if current == memory_id:
            return True
    return False


def _went_with_a_source(snapshot: Snapshot, copy: Memory, changed_ids: Collection[str]) -> bool:
    """Whether the kept copy's source has just been deleted, while it still said the same."""
    kept_id = kept_copy_of(snapshot, copy.id)
    if not kept_id:
        return False
    contents = snapshot.contents
    for latest_id in contents.latest_versions(kept_id):
        is_news = latest_id in changed_ids or copy.id in changed_ids
        if not is_news or latest_id not in contents.memories:
            return False
        latest = snapshot.memory(latest_id)
        if not (latest.reason or "").startswith(_SOURCE_DELETED):
            return False
        if plain_text(latest.body or latest.title) != plain_text(copy.body or copy.title):
            return False
    return True
