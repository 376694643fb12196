"""Keeps the index in step with a vault's files, and builds it again when it is damaged."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from vault_tool.errors import VaultError
from vault_tool.machine.lapse_notices import save_lapses
from vault_tool.machine.state import LONG_WAIT, Lock, StateFile
from vault_tool.memory.audience import Audience
from vault_tool.recall.index.documents import documents_of
from vault_tool.recall.index.storage import (
    IndexDamagedError,
    Reader,
    index_exists,
    read_index,
    reading,
)
from vault_tool.recall.index.writing import remove_index, update_index
from vault_tool.store.transaction import current_snapshot
from vault_tool.store.worktree import WorkTree

T = TypeVar("T")
_SHORT_WAIT = 2.0


class IndexKeeper:
    def __init__(self, tree: WorkTree) -> None:
        self._tree = tree
        self._state = tree.state

    def refresh(self, *, merge_segments: bool = False, wait: float = LONG_WAIT) -> int:
        """Bring the index up to the files, and return how many memories it had to index.

        ``merge_segments`` also merges its segments, however long that takes.
        """
        with self._state.locked(Lock.INDEX, wait):
            snapshot = current_snapshot(self._tree)
            wanted = documents_of(snapshot)
            save_lapses(self._state, snapshot.approvals.lapsed(Audience.ONLOOKER))
            if not self._state.has(StateFile.INDEX_IS_DAMAGED):
                with suppress(IndexDamagedError):
                    return update_index(self._state, wanted, merge_segments=merge_segments)
            remove_index(self._state)
            return update_index(self._state, wanted)

    def rebuild(self) -> int:
        """Start afresh, without trusting even the cache of checked files."""
        self._tree.empty_snapshot.cache.clear()
        self._state.touch(StateFile.INDEX_IS_DAMAGED)
        return self.refresh()

    def changes_behind(self) -> int:
        """Count the documents that it lacks, and those that it holds in an outdated version."""
        wanted = documents_of(current_snapshot(self._tree))
        indexed: set[bytes] = set()
        with reading(self._state) as reader:
            for segment in reader.segments:
                indexed.update(reader.versions(segment))
        return len(wanted.keys() ^ indexed)

    def read(self, read: Callable[[Reader], T], *, fresh: bool = True) -> T:
        """Call ``read`` with the index. Unless ``fresh`` is false, it is refreshed first."""
        if fresh:
            self._refresh_unless_busy()
        with suppress(IndexDamagedError):
            return read_index(self._state, read)
        self.rebuild()
        return read_index(self._state, read)

    def _refresh_unless_busy(self) -> None:
        """If a writer is at work, what it has so far is near enough. A build can take minutes."""
        wait = _SHORT_WAIT if index_exists(self._state) else LONG_WAIT
        try:
            self.refresh(wait=wait)
        except VaultError as error:
            if error.code != "busy":
                raise
