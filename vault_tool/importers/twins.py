"""Keeps a hidden note hidden when it arrives under another project name, or in another vault.

A note's *twin* is a memory from a source of the same name that has much the same text.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from vault_tool.memory.audience import SENSITIVE
from vault_tool.memory.ids import slug_of_id
from vault_tool.memory.record import Memory, closed
from vault_tool.memory.scope import have_one_name
from vault_tool.recall.retirement import became_false
from vault_tool.recall.text.terms import content_terms, share_within
from vault_tool.store.history import forgotten_memories
from vault_tool.store.snapshot import Snapshot

_SHARE_OF_WORDS = 0.7
_SHARE_OF_LINES = 0.8


class _HiddenMemory(NamedTuple):
    memory: Memory
    is_forgotten: bool
    is_untrue: bool


class Twins:
    def __init__(self, own: Snapshot, others: Callable[[], list[Snapshot]]) -> None:
        """``others`` gives the owner's other vaults, which are read only for a new note."""
        self._own = own
        self._others = others
        self._forgotten: dict[str, list[Memory]] = {}

    def as_hidden(self, draft: Memory) -> Memory | None:
        """Return a new memory, as hidden as its twins are. None means that one was forgotten.

        Two projects can have notes that differ in one word. So a note is left out or retired only
        on good evidence, while a mere likeness is enough to make it sensitive.
        """
        if self._is_forgotten_elsewhere(draft):
            return None
        for twin in self._hidden_namesakes(draft):
            is_same_note = _is_same_note(twin.memory, draft)
            if twin.is_forgotten and is_same_note:
                return None
            is_secret = twin.is_forgotten or twin.memory.privacy == SENSITIVE
            if is_secret and (is_same_note or _is_alike(twin.memory, draft)):
                draft = replace(draft, privacy=SENSITIVE)
            if twin.is_untrue and is_same_note:
                draft = closed(
                    draft, self._own.clock(), "It was retired under another project name."
                )
        return draft

    def forgotten_text(self, memory_id: str) -> Memory | None:
        """Return a forgotten memory of this vault, if git's history still has it."""
        for memory in self._forgotten_in(self._own):
            if memory.id == memory_id:
                return memory
        return None

    @cached_property
    def _snapshots(self) -> list[Snapshot]:
        return [self._own, *self._others()]

    @cached_property
    def _ids_by_slug(self) -> dict[str, list[tuple[Snapshot, str]]]:
        """The memories that may be hidden, and the tombstones. A source's name gives the slug."""
        found = defaultdict(list)
        for snapshot in self._snapshots:
            contents = snapshot.contents
            for outline in (*contents.memories.values(), *contents.tombstones.values()):
                if outline.privacy == SENSITIVE or contents.is_retired(outline.id):
                    found[slug_of_id(outline.id)].append((snapshot, outline.id))
        return found

    @cached_property
    def _purged_versions(self) -> set[str]:
        versions = set()
        for snapshot in self._snapshots:
            for tombstone_id in snapshot.contents.purge_tombstones():
                versions.update(snapshot.contents.tombstones[tombstone_id].source_digests)
        return versions

    def _is_forgotten_elsewhere(self, draft: Memory) -> bool:
        if not self._purged_versions.isdisjoint(draft.source_digests):
            return True
        return any(snapshot.contents.tombstone_of(draft.id) for snapshot in self._snapshots)

    def _hidden_namesakes(self, draft: Memory) -> Iterator[_HiddenMemory]:
        for snapshot, memory_id in self._ids_by_slug.get(slug_of_id(draft.id), []):
            if memory_id in snapshot.contents.memories:
                memory = snapshot.memory(memory_id)
                if memory.source == draft.source:
                    yield _HiddenMemory(memory, False, became_false(snapshot, memory))
                continue
            for memory in self._forgotten_in(snapshot):
                if memory.id == memory_id and memory.source == draft.source:
                    yield _HiddenMemory(memory, is_forgotten=True, is_untrue=False)

    def _forgotten_in(self, snapshot: Snapshot) -> list[Memory]:
        if snapshot.vault not in self._forgotten:
            tombstones = snapshot.contents.tombstones
            self._forgotten[snapshot.vault] = forgotten_memories(snapshot, tombstones)
        return self._forgotten[snapshot.vault]


def _is_same_note(old: Memory, new: Memory) -> bool:
    if old.id == new.id:
        return True
    old_lines, new_lines = _lines_of(old), _lines_of(new)
    if old_lines and share_within(old_lines, new_lines) >= _SHARE_OF_LINES:
        return True
    return have_one_name(old.scope, new.scope) and _is_alike(old, new)


def _is_alike(old: Memory, new: Memory) -> bool:
    """Whether either text has most of the other's words. So it may have grown, or been cut."""
    old_terms, new_terms = (
        content_terms(old.body or old.title),
        content_terms(new.body or new.title),
    )
    if not old_terms or not new_terms:
        return False
    shares = share_within(old_terms, new_terms), share_within(new_terms, old_terms)
    return max(shares) >= _SHARE_OF_WORDS


def _lines_of(memory: Memory) -> set[str]:
    return {line.strip() for line in memory.body.split("\n") if line.strip()}
