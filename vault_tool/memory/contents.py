"""What a whole vault holds, in outline: which memories are live, and what supersedes what."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import Any

from vault_tool.memory.audience import is_stricter
from vault_tool.memory.faults import Fault
from vault_tool.memory.file_rules import CheckedFile
from vault_tool.memory.ids import PURGED_PREFIX, purged_id
from vault_tool.memory.layout import INHERITED_KINDS, kind_of
from vault_tool.memory.outline import Outline
from vault_tool.memory.plain_files import OnDemand, PlainFiles, is_plain
from vault_tool.memory.times import Clock, format_time


class Contents:
    """The valid files of a vault. A file with a fault of its own is treated as absent.

    `id in contents` is true for a memory and for a tombstone, since both have used that id.

    To go through all of `files`, `memories` or `inherited` takes time in a large vault. A write or
    a sync looks up what it needs by id, or uses `namesakes` and `notable_memories`.
    """

    def __init__(
        self,
        files: OnDemand[CheckedFile],
        plain: PlainFiles,
        other_paths: Iterable[str],
        allowed_secrets: Collection[str],
        clock: Clock,
    ) -> None:
        """Of ``files``, those in ``plain`` are read on demand, and the others now."""
        self.files = files
        self.notable_files = {path: files[path] for path in sorted(other_paths)}
        """All the notable files, and the plain ones that have changed lately."""
        self.paths = plain.memories.copy()
        """The path of each memory, by its id."""
        self.memories: OnDemand[Outline] = OnDemand(self.paths, self._read_outline)
        self.tombstones: dict[str, Outline] = {}
        self.conflict_copies: list[str] = []
        self.successors: dict[str, list[str]] = defaultdict(list)
        """For each superseded id, the ids that supersede it directly."""
        self.records: dict[str, list[dict[str, Any]]] = defaultdict(list)
        """The records that no successor inherits, such as approvals and grades, by their kind."""
        self._record_paths = plain.records.copy()
        self.inherited = OnDemand(self._record_paths, self._read_inherited)
        """The records of cues and mutes, by the id that they name and then by their path."""
        self.file_faults: list[Fault] = []
        self.secret_warnings: list[Fault] = []
        """The secrets that do not make their file invalid, since an upgrade must hide no note."""
        self._clock = clock
        self._plain = plain
        for path, checked in self.notable_files.items():
            faults = []
            for fault in checked.faults:
                if fault.fingerprint in allowed_secrets:
                    continue
                if fault.spares_stored_text:
                    self.secret_warnings.append(fault)
                else:
                    faults.append(fault)
            if faults:
                self.file_faults += faults
            else:
                self._add(path, checked)
        self._drop_forgotten_memories()
        self._notable_ids = list(self.memories.loaded)
        for memory_id in (*self._notable_ids, *self.tombstones):
            for old_id in self.predecessors(memory_id):
                self.successors[old_id].append(memory_id)
        self._pass_privacy_back()

    def __contains__(self, memory_id: str) -> bool:
        return memory_id in self.memories or memory_id in self.tombstones

    def notable_memories(self) -> list[Outline]:
        """Return each memory that supersedes, is retired or is sensitive, and a few others."""
        ids = self.memories_among({*self._notable_ids, *self.successors})
        return [self.memories[memory_id] for memory_id in sorted(ids)]

    def namesakes(self, title_key: str) -> list[Outline]:
        """Return the memories that have this title, in any project, live or not."""
        ids = {*self._plain.titles.get(title_key, ()), *self._notable_ids_by_title[title_key]}
        outlines = [self.memories[memory_id] for memory_id in self.memories_among(sorted(ids))]
        return [outline for outline in outlines if outline.title_key == title_key]

    def rivals_for_the_title(self, outline: Outline) -> list[Outline]:
        """Return the other memories that must not be live under one title with this one.

        Imported memories are exempt, because one source always gives one id.
        """
        if outline.source:
            return []
        others = [other for other in self.namesakes(outline.title_key) if other.id != outline.id]
        return [other for other in others if other.scope == outline.scope and not other.source]

    def plain_and_notable(self) -> tuple[PlainFiles, list[str]]:
        """Sort all the files into the plain ones and the paths of the rest."""
        newly_plain, notable = {}, []
        for path, checked in self.notable_files.items():
            may_clash = checked.outline and self.rivals_for_the_title(checked.outline)
            if is_plain(path, checked) and not may_clash:
                newly_plain[path] = checked
            else:
                notable.append(path)
        return self._plain.with_added(newly_plain), notable

    def stored_secrets(self) -> set[str]:
        """Return the fingerprints of the secrets that are only warned of."""
        return {fault.fingerprint for fault in self.secret_warnings}

    def tombstone_of(self, memory_id: str) -> str | None:
        """Return the id of the tombstone that a memory left, if it was forgotten or purged."""
        for candidate in (memory_id, purged_id(memory_id)):
            if candidate in self.tombstones:
                return candidate
        return None

    def was_purged(self, memory_id: str) -> bool:
        """Whether this is the id of a purged memory, and not that of its tombstone."""
        return purged_id(memory_id) in self.tombstones and purged_id(memory_id) != memory_id

    def purge_tombstones(self) -> set[str]:
        return {name for name in self.tombstones if name.startswith(PURGED_PREFIX)}

    def is_retired(self, memory_id: str) -> bool:
        """Whether a memory is absent, invalidated or superseded.

        Expiry does not count here, because it depends on a clock.
        """
        outline = self.memories.get(memory_id)
        return outline is None or outline.has_reason or memory_id in self.successors

    def is_live(self, memory_id: str) -> bool:
        """Whether a memory is neither retired nor past its expiry."""
        if self.is_retired(memory_id):
            return False
        expiry = self.memories[memory_id].valid_until
        return expiry is None or expiry > format_time(self._clock())

    def live(self) -> list[Outline]:
        return [outline for outline in self.memories.values() if self.is_live(outline.id)]

    def live_among(self, ids: Iterable[str]) -> list[str]:
        return [memory_id for memory_id in ids if self.is_live(memory_id)]

    def memories_among(self, ids: Iterable[str]) -> list[str]:
        """Return the ids that name a memory, leaving out tombstones and unknown ids."""
        return [memory_id for memory_id in ids if memory_id in self.memories]

    def has_memories_in(self, scopes: Collection[str]) -> bool:
        return any(outline.scope in scopes for outline in self.memories.values())

    def predecessors(self, memory_id: str) -> list[str]:
        """Return the ids that a memory or tombstone supersedes directly, and not by mistake."""
        outline = self.memories.get(memory_id) or self.tombstones.get(memory_id)
        if outline is None:
            return []
        ids = []
        for old_id in outline.supersedes:
            old = self.memories.get(old_id)
            if old is None or memory_id not in old.mistaken_successors:
                ids.append(old_id)
        return ids

    def with_predecessors(self, memory_id: str) -> Iterator[str]:
        """Yield a memory's id and the ids of all its earlier versions, nearest first."""
        return _walk(memory_id, self.predecessors)

    def with_successors(self, memory_id: str) -> Iterator[str]:
        """Yield a memory's id and the ids of all its later versions, nearest first."""
        return _walk(memory_id, lambda version: self.successors.get(version, []))

    def chain_of(self, memory_id: str) -> set[str]:
        """Return the ids of a memory and of all its earlier and later versions."""
        return {*self.with_predecessors(memory_id), *self.with_successors(memory_id)}

    def later_versions(self, memory_id: str) -> list[str]:
        return list(self.with_successors(memory_id))[1:]

    def latest_versions(self, memory_id: str) -> list[str]:
        """Return the ids of a memory's latest versions: those that nothing supersedes.

        That may be the memory's own id, or the id of a tombstone.
        """
        return [later for later in self.with_successors(memory_id) if later not in self.successors]

    def family_heads(self, memory_id: str) -> set[str]:
        """Return the latest version of every chain that shares an ancestor with this memory."""
        heads = set()
        for ancestor in self.with_predecessors(memory_id):
            if not self.predecessors(ancestor):
                heads.update(self.latest_versions(ancestor))
        return heads

    def to_supersede(self, memory_id: str) -> set[str]:
        """Return the ids that a new version must supersede, to be the only live version."""
        heads = self.latest_versions(memory_id)
        replaced = set(heads)
        if not self.live_among(heads):  # its chain has ended, but a fork of it may be live
            for head in heads:
                replaced.update(self.live_among(self.family_heads(head)))
        return replaced

    @cached_property
    def _notable_ids_by_title(self) -> dict[str, list[str]]:
        ids_by_title = defaultdict(list)
        for memory_id in self._notable_ids:
            ids_by_title[self.memories[memory_id].title_key].append(memory_id)
        return ids_by_title

    def _read_outline(self, memory_id: str) -> Outline:
        outline = self.files[self.paths[memory_id]].outline
        assert outline, "a plain memory has an outline"
        return outline

    def _read_inherited(self, memory_id: str) -> dict[str, dict[str, Any]]:
        return {path: self.files[path].record or {} for path in self._record_paths[memory_id]}

    def _add(self, path: str, checked: CheckedFile) -> None:
        outline, record = checked.outline, checked.record
        if record and kind_of(path) in INHERITED_KINDS:
            self._record_paths[record["id"]] = (*self._record_paths.get(record["id"], ()), path)
        elif record:
            self.records[kind_of(path) or ""].append(record)
        elif outline and path.startswith("memories/"):
            self.memories.loaded[outline.id] = outline
            self.paths[outline.id] = path
        elif outline and path.startswith("forgotten/"):
            self.tombstones[outline.id] = outline
        elif outline:
            self.conflict_copies.append(path)

    def _drop_forgotten_memories(self) -> None:
        """Drop each memory that has come back beside its tombstone, and record a fault for it."""
        forgotten = self.paths.keys() & self.tombstones.keys()
        if self.purge_tombstones():
            forgotten.update(filter(self.was_purged, self.paths))
        for memory_id in sorted(forgotten):
            self.memories.loaded.pop(memory_id, None)
            path = self.paths.pop(memory_id)
            fix = "delete the file; to have the fact again: vault-tool remember"
            self.file_faults.append(Fault(path, 1, "deleted", "this memory was forgotten", fix))

    def _pass_privacy_back(self) -> None:
        """Make each version at least as private as its later versions, whatever its file says."""
        to_pass_on = [(memory.id, memory.privacy) for memory in self.notable_memories()]
        done = set()
        while to_pass_on and self.successors:
            memory_id, level = to_pass_on.pop()
            for old_id in self.predecessors(memory_id):
                old = self.memories.get(old_id)
                if old and is_stricter(level, old.privacy):
                    self.memories.loaded[old_id] = old._replace(privacy=level)
                if (old_id, level) not in done:
                    done.add((old_id, level))
                    to_pass_on.append((old_id, level))


def _walk(start: str, neighbours_of: Callable[[str], list[str]]) -> Iterator[str]:
    """Yield each id that can be reached from ``start`` once, breadth first."""
    seen = {start}
    queue = deque([start])
    while queue:
        current = queue.popleft()
        yield current
        unseen = set(neighbours_of(current)) - seen
        queue.extend(sorted(unseen))
        seen.update(unseen)
