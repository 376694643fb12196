"""Which note links to which. That takes every file of a vault, so it is kept between pages."""

import threading
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from vault_tool.memory.ids import PURGED
from vault_tool.memory.layout import id_in_path
from vault_tool.memory.link_search import links_in
from vault_tool.memory.links import LinkTargets
from vault_tool.memory.markdown import parse
from vault_tool.memory.record import Memory
from vault_tool.store.snapshot import Snapshot


class VaultLinks:
    """The links among all the notes of one snapshot, the hidden ones included."""

    def __init__(self, snapshot: Snapshot, earlier: "VaultLinks | None") -> None:
        """The notes that ``earlier`` has in the same state are not parsed again."""
        contents = snapshot.contents
        self.files = snapshot.files
        self.memories: dict[str, Memory] = {}
        for memory_id, path in contents.paths.items():
            is_known = earlier is not None and earlier.files.get(path) == self.files[path]
            if earlier and is_known and memory_id in earlier.memories:
                memory = earlier.memories[memory_id]
            else:
                memory = parse(snapshot.read(path))
            if memory.live != contents.is_live(memory_id):
                memory = replace(memory, live=not memory.live)
            self.memories[memory_id] = memory
        self._removed_ids = {*contents.tombstones, PURGED}
        self._targets = LinkTargets(self.memories.values(), snapshot.policy.project_of)

    def resolve(self, target: str, linking: Memory) -> str | None:
        memory = self._targets.resolve(target, linking.scope, linking.source)
        return memory.id if memory else None

    def names_a_removed_note(self, target: str) -> bool:
        return id_in_path(target.partition("#")[0]) in self._removed_ids

    def linking_to(self, memory_id: str) -> set[str]:
        return self._backlinks.get(memory_id, set())

    @cached_property
    def _backlinks(self) -> dict[str, set[str]]:
        backlinks = defaultdict(set)
        for memory in self.memories.values():
            for target in links_in(f"{memory.description or ''}\n\n{memory.body}"):
                linked_id = self.resolve(target, memory)
                if linked_id:
                    backlinks[linked_id].add(memory.id)
        return dict(backlinks)


class LinkCache:
    """The latest links of each vault. Any number of threads may share it."""

    def __init__(self) -> None:
        self._latest: dict[str, VaultLinks] = {}
        self._lock = threading.Lock()

    def links_of(self, snapshot: Snapshot) -> VaultLinks:
        with self._lock:
            links = self._latest.get(snapshot.vault)
            if links is None or links.files != snapshot.files:
                links = self._latest[snapshot.vault] = VaultLinks(snapshot, links)
            return links
