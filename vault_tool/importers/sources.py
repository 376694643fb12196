"""What this machine knows of the sources that it has imported, and which of them have vanished."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from vault_tool.importers.notes import Found, Note
from vault_tool.machine.last_imported import ImportedSource, LastImported, Updates
from vault_tool.machine.state import LocalState
from vault_tool.memory.markdown import parse
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import sorted_union


class Sources:
    """The record of the last import, and what one run changes in it."""

    def __init__(self, found: Found, present: set[str], last: LastImported) -> None:
        """``present`` has the keys of the notes that were found."""
        self.updates = Updates()
        self.previous = last.sources()
        self.expected = _expected_sources(found, self.previous)
        """Those that this run should find, unless they were deleted."""
        self.vanished = _vanished_sources(found, present, self.expected)
        self.missing = last.missing()
        """The keys of those that had vanished before, and wait for the user to confirm it."""
        self.using = Counter(source.id for source in self.previous.values() if not source.is_gone)
        """How many of this machine's sources go into each memory."""
        self._found = found
        self._last = last
        self._bases: dict[str, Memory | None] = {}

    def base(self, key: str) -> Memory | None:
        """Return a source's draft at its last import, if that is known and not damaged."""
        if key not in self._bases:
            try:
                self._bases[key] = parse(self._last.base(key) or b"")
            except (ValueError, TypeError):
                self._bases[key] = None
        return self._bases[key]

    def past_versions(self, key: str) -> set[str]:
        return self._last.past_versions(key)

    def record(self, note: Note, memory_id: str, version: str, draft: Memory, data: bytes) -> None:
        """Save a source with its draft, whose file is ``data``, and count it towards its memory."""
        importer, root = self._found.importer, str(self._found.root)
        source = ImportedSource(note.key, importer, root, str(note.folder), memory_id, version)
        self.updates.sources[note.key] = source, data
        self.add_past_versions(note.key, draft.source_digests)
        self.using[memory_id] += 1
        previous = self.previous.get(note.key)
        if previous:
            self.add_past_versions(note.key, [previous.hash, *self.past_versions(note.key)])
        if previous and not previous.is_gone:
            self.using[previous.id] -= 1

    def add_past_versions(self, key: str, versions: Iterable[str]) -> None:
        known = self.updates.past_versions.get(key, ())
        self.updates.past_versions[key] = sorted_union(known, versions)

    def drop(self, source: ImportedSource) -> None:
        """Forget a vanished source, whose memory goes on without it."""
        del self.vanished[source.key]
        self.updates.dropped.append(source.key)
        self.using[source.id] -= 1

    def mark_as_missing(self, keys: set[str]) -> None:
        """Record that of the expected sources, these and no others wait for the user."""
        self.updates.missing = keys - self.missing
        expected_keys = {source.key for source in self.expected}
        self.updates.no_longer_missing = (self.missing & expected_keys) - keys

    def mark_as_gone(self, source: ImportedSource) -> None:
        """Keep a vanished source on record, so that its memory returns if it does."""
        gone = source._replace(is_gone=True)
        self.updates.sources[source.key] = gone, self._last.base(source.key)
        self.using[source.id] -= 1


def imported_roots(state: LocalState, *importers: str) -> list[tuple[str, Path]]:
    """Return the folders and files that these importers have read, if they still exist."""
    with closing(LastImported(state)) as last:
        sources = last.sources().values()
    roots = {(source.importer, source.root) for source in sources if source.importer in importers}
    return sorted((importer, Path(root)) for importer, root in roots if os.path.exists(root))


def source_file(state: LocalState, memory: Memory) -> Path | None:
    """Return the file on this machine that a memory was imported from, if it is still there."""
    if not memory.source:
        return None
    with closing(LastImported(state)) as last:
        keys = sorted(key for key, source in last.sources(memory.id).items() if not source.is_gone)
        # Equal notes of two projects share a memory. The note of its own project comes first.
        own_scope = f"\nscope: {memory.scope}\n".encode()
        keys.sort(key=lambda key: own_scope not in (last.base(key) or b""))
    for key in keys:
        for place in places_of(key):
            if os.path.isfile(place):
                return Path(place)
    return None


def places_of(key: str) -> list[str]:
    """Return a source's key, then its file if it is only a part of one, then each folder above.

    A key is a path, or a path with `#` and a name. Either of those may have a `#` in it too.
    """
    places = [key]
    while "#" in places[-1]:
        places.append(places[-1].rpartition("#")[0])
    return places + [str(folder) for folder in Path(key).parents]


def _expected_sources(found: Found, previous: dict[str, ImportedSource]) -> list[ImportedSource]:
    """Return the sources under this import's root whose folder still exists."""
    expected = []
    for source in previous.values():
        if source.is_gone or source.importer != found.importer:
            continue
        has_same_root = source.root == str(found.root)
        is_under_root = has_same_root or Path(source.folder).is_relative_to(found.root)
        if is_under_root and os.path.exists(source.folder):
            expected.append(source)
    return expected


def _vanished_sources(
    found: Found, present: set[str], expected: list[ImportedSource]
) -> dict[str, ImportedSource]:
    """Return those that were not found, unless their file or folder could not be read."""
    unread = {entry["path"] for entry in found.report.failures()}
    vanished = {}
    for source in expected:
        if source.key not in present and unread.isdisjoint(places_of(source.key)):
            vanished[source.key] = source
    return vanished
