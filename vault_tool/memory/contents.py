"""What a whole vault holds, in outline: which memories are live, and what supersedes what."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from vault_tool.memory.audience import is_stricter
from vault_tool.memory.faults import Fault
from vault_tool.memory.file_rules import CheckedFile
from vault_tool.memory.ids import PURGED_PREFIX, purged_id
from vault_tool.memory.layout import INHERITED_KINDS, kind_of
from vault_tool.memory.outline import Outline
from vault_tool.memory.times import Clock, format_time


class Contents:
    """The valid files of a vault. A file with a fault of its own is treated as absent.

    `id in contents` is true for a memory and for a tombstone, since both have used that id.
    """

    def __init__(
        self, files: Mapping[str, CheckedFile], allowed_secrets: Collection[str], clock: Clock
    ) -> None:
        self.files = files
        self.memories: dict[str, Outline] = {}
        self.tombstones: dict[str, Outline] = {}
        self.paths: dict[str, str] = {}
        """The path of each memory, by its id."""
        self.conflict_copies: list[str] = []
        self.successors: dict[str, list[str]] = defaultdict(list)
        """For each superseded id, the ids that supersede it directly."""
        self.records: dict[str, list[dict[str, Any]]] = defaultdict(list)
        """The records that no successor inherits, such as approvals and grades, by their kind."""
        self.inherited: dict[str, dict[str, dict[str, Any]]] = {}
        """The records of cues and mutes, by the id that they name and then by their path."""
        self.file_faults: list[Fault] = []
        self.secret_warnings: list[Fault] = []
        """The secrets that do not make their file invalid, since an upgrade must hide no note."""
        self._clock = clock
        for path, checked in files.items():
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
        for outline in (*self.memories.values(), *self.tombstones.values()):
            for old_id in self.predecessors(outline.id):
                self.successors[old_id].append(outline.id)
        self._pass_privacy_back()

    def __contains__(self, memory_id: str) -> bool:
        return memory_id in self.memories or memory_id in self.tombstones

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

    def _add(self, path: str, checked: CheckedFile) -> None:
        outline, record = checked.outline, checked.record
        if record and kind_of(path) in INHERITED_KINDS:
            self.inherited.setdefault(record["id"], {})[path] = record
        elif record:
            self.records[kind_of(path) or ""].append(record)
        elif outline and path.startswith("memories/"):
            self.memories[outline.id] = outline
            self.paths[outline.id] = path
        elif outline and path.startswith("forgotten/"):
            self.tombstones[outline.id] = outline
        elif outline:
            self.conflict_copies.append(path)

    def _drop_forgotten_memories(self) -> None:
        """Drop each memory that has come back beside its tombstone, and record a fault for it."""
        if not self.tombstones:
            return
        for memory_id in list(filter(self.tombstone_of, self.memories)):
            del self.memories[memory_id]
            path = self.paths.pop(memory_id)
            fix = "delete the file; to have the fact again: vault-tool remember"
            self.file_faults.append(Fault(path, 1, "deleted", "this memory was forgotten", fix))

    def _pass_privacy_back(self) -> None:
        """Make each version at least as private as its later versions, whatever its file says."""
        to_pass_on = [(memory.id, memory.privacy) for memory in self.memories.values()]
        done = set()
        while to_pass_on and self.successors:
            memory_id, level = to_pass_on.pop()
            for old_id in self.predecessors(memory_id):
                old = self.memories.get(old_id)
                if old and is_stricter(level, old.privacy):
                    self.memories[old_id] = old._replace(privacy=level)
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
