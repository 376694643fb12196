"""Which memory a link means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from vault_tool.memory.ids import title_key
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL


class _File(NamedTuple):
    """The file that a memory was imported from. Its names are folded as a link's are."""

    collection: str
    path: str
    heading: str
    """Empty unless the memory is one section of the file."""


class LinkTargets:
    """Looks memories up by id, file name, title or alias. `-`, `_` and a space count as one."""

    def __init__(self, memories: Iterable[Memory], project_of: Callable[[str], str] = str) -> None:
        """``project_of`` gives the one name that a project with several scopes is known by."""
        self._project_of = project_of
        self._by_id: dict[str, Memory] = {}
        self._by_name: dict[str, list[Memory]] = defaultdict(list)
        self._by_file_name: dict[str, list[tuple[_File, Memory]]] = defaultdict(list)
        self._successors: dict[str, list[Memory]] = defaultdict(list)
        for memory in memories:
            self._by_id[memory.id] = memory
            for name in _names_of(memory):
                self._by_name[name].append(memory)
            file = _file_of(memory.source)
            if file:
                self._by_file_name[posixpath.basename(file.path)].append((file, memory))
            for old_id in memory.supersedes:
                self._successors[old_id].append(memory)

    def resolve(self, target: str, scope: str, source: str | None = None) -> Memory | None:
        """Return the memory that a link names, seen from a memory with this scope and source."""
        name = target.partition("#")[0].strip()
        memory = self._by_id.get(name.removesuffix(".md").rpartition("/")[2])
        memory = memory or self.resolve_path(target, scope, source) or self._named(target, scope)
        if not memory:
            return None
        return self._latest_namesake(memory)

    def resolve_path(self, target: str, scope: str, source: str | None) -> Memory | None:
        """Find the memory of a file that was imported with ``source``, in Obsidian's order.

        That is the file with this path from the top folder; or else, among the files whose paths
        end with it, the one nearest to the linking note.
        """
        here = _file_of(source)
        if not here:
            return None
        path, _, heading = _link_key(target).partition("#")
        folder = posixpath.dirname(here.path)
        is_exact = path.startswith(("./", "../", "/"))
        if is_exact:
            path = posixpath.normpath(posixpath.join(folder, path)).lstrip("/")

        ranked = []
        for file, memory in self._by_file_name.get(posixpath.basename(path), []):
            if file.collection != here.collection or not self._is_in(memory, scope):
                continue
            if file.path == path or (not is_exact and _fits(file, path)):
                is_below = file.path.startswith(f"{folder}/")
                nearness = file.path == path, is_below, -file.path.count("/")
                is_current = memory.live or memory.id in self._successors
                ranked.append((is_current, nearness, _section_fit(file, memory, heading), memory))
        if not ranked:
            return None
        return max(ranked, key=lambda entry: (entry[:-1], _preference(entry[-1])))[-1]

    def _named(self, target: str, scope: str) -> Memory | None:
        whole = _link_key(target)
        path = whole.partition("#")[0].strip()
        memories = self._by_name.get(whole) or self._by_name.get(path)
        if not memories:  # the link has a folder, which a file from another folder does not fit
            memories = []
            for memory in self._by_name.get(posixpath.basename(path), []):
                file = _file_of(memory.source)
                if not file or _fits(file, path):
                    memories.append(memory)

        def preference(memory: Memory) -> tuple[object, ...]:
            file = _file_of(memory.source)
            is_that_file = memory.live and file is not None and _fits(file, path)
            is_here, is_global = self._is_in(memory, scope), memory.scope == GLOBAL
            return is_here, is_global, is_that_file, _preference(memory)

        return max(memories, key=preference, default=None)

    def _latest_namesake(self, memory: Memory) -> Memory:
        """Follow a superseded memory for as long as a successor has one of its names."""
        seen = set()
        while memory.id not in seen:
            seen.add(memory.id)
            successors = self._successors.get(memory.id, [])
            namesakes = [later for later in successors if _names_of(later) & _names_of(memory)]
            memory = max(namesakes, key=_preference, default=memory)
        return memory

    def _is_in(self, memory: Memory, scope: str) -> bool:
        return self._project_of(memory.scope) == self._project_of(scope)


def _file_of(source: str | None) -> _File | None:
    importer, _, place = (source or "").partition(":")
    if importer not in ("markdown", "claude", "gemini"):
        return None
    path, _, heading = _link_key(place).partition("#")
    collection = ""
    if importer == "markdown":
        collection, _, path = path.partition("/")
    return _File(collection, path, heading)


def _fits(file: _File, path: str) -> bool:
    """Whether a link's path can mean this file. It may start above the folder that was imported."""
    whole = f"/{file.collection}/{file.path}"
    return whole.endswith(f"/{path}") or f"/{path}".endswith(whole)


def _section_fit(file: _File, memory: Memory, heading: str) -> tuple[bool, bool, bool]:
    """Rank a file's sections: the one with the heading, the one with the block, then the first."""
    has_heading = bool(heading) and file.heading == heading
    mentions_it = bool(heading) and bool(file.heading) and heading in _link_key(memory.body)
    is_first = posixpath.basename(file.path) in _names_of(memory)
    return has_heading, mentions_it, is_first


def _names_of(memory: Memory) -> set[str]:
    return {_link_key(name) for name in (memory.title, *memory.aliases)}


def _preference(memory: Memory) -> tuple[bool, datetime, str]:
    """The sort key that puts live memories after retired ones, and newer after older."""
    return memory.live, memory.valid_from, memory.id


def _link_key(name: str) -> str:
    without_suffix = re.sub(r"(?i)\.(?:md|mdc|markdown)(?=#|$)", "", name.strip())
    return title_key(re.sub(r"[-_]", " ", without_suffix))
