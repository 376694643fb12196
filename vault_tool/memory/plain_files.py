"""The files that a command can leave unread until it needs them.

Nearly every file of a large vault is *plain*: a valid memory that supersedes nothing and is neither
retired nor sensitive, or a valid record of cues. No rule between files starts from a plain one, so
it is enough to know its name. Any other file is *notable*, and is always read.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from vault_tool.memory.audience import SENSITIVE
from vault_tool.memory.file_rules import CheckedFile
from vault_tool.memory.layout import INHERITED_KINDS, id_in_path, kind_of
from vault_tool.memory.packed_dict import PackedDict

T = TypeVar("T")


class PlainFiles(NamedTuple):
    memories: PackedDict[str]
    """The path of each memory, by its id."""
    records: PackedDict[tuple[str, ...]]
    """The paths of the records of cues and mutes, by the id that they name."""
    titles: PackedDict[tuple[str, ...]]
    """The ids of the memories, by their title's key. It may have some that are plain no more."""

    def without(self, paths: Iterable[str]) -> "PlainFiles":
        memories, records = self.memories.copy(), self.records.copy()
        for path in paths:
            memory_id = id_in_path(path)
            if memories.get(memory_id) == path:
                del memories[memory_id]
            elif path in records.get(memory_id, ()):
                others = tuple(other for other in records.pop(memory_id) if other != path)
                if others:
                    records[memory_id] = others
        return PlainFiles(memories, records, self.titles)

    def with_added(self, files: Mapping[str, CheckedFile]) -> "PlainFiles":
        """Add these plain files, and drop the titles of the memories that have been taken out."""
        memories, records = self.memories.copy(), self.records.copy()
        titles: PackedDict[tuple[str, ...]] = PackedDict()
        for title, ids in self.titles.items():
            still_plain = tuple(memory_id for memory_id in ids if memory_id in memories)
            if still_plain:
                titles[title] = still_plain
        for path, checked in files.items():
            memory_id = id_in_path(path)
            if checked.outline:
                memories[memory_id] = path
                title = checked.outline.title_key
                titles[title] = (*titles.get(title, ()), memory_id)
            else:
                records[memory_id] = (*records.get(memory_id, ()), path)
        return PlainFiles(memories, records, titles)


NO_PLAIN_FILES = PlainFiles(PackedDict(), PackedDict(), PackedDict())


def is_plain(path: str, checked: CheckedFile) -> bool:
    """Whether a file is plain, as far as the file itself can tell."""
    if checked.faults or checked.old_false_alarms:
        return False
    outline = checked.outline
    if outline is None:
        return kind_of(path) in INHERITED_KINDS
    is_notable = outline.supersedes or outline.has_reason or outline.privacy == SENSITIVE
    return kind_of(path) == "memory" and not is_notable


class OnDemand(Mapping[str, T]):
    """A mapping whose keys are known, and whose values are each read when first asked for."""

    def __init__(self, keys: PackedDict[Any], read: Callable[[str], T]) -> None:
        self.loaded: dict[str, T] = {}
        self._keys = keys
        self._read = read

    def __getitem__(self, key: str) -> T:
        if key not in self.loaded:
            if key not in self._keys:
                raise KeyError(key)
            self.loaded[key] = self._read(key)
        return self.loaded[key]

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        """Go in the order of the keys, so that no result depends on which files were plain."""
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def keys_missing_from(self, other: "OnDemand[T]") -> list[str]:
        return [key for key in self._keys.keys_differing_from(other._keys) if key not in other]
