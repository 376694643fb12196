"""Keeps the index in step with a vault's files, and builds it again when it is damaged."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from vault_tool.errors import VaultError, is_disk_full
from vault_tool.machine.lapse_notices import save_lapses
from vault_tool.machine.state import LONG_WAIT, Lock, StateFile
from vault_tool.memory.audience import Audience
from vault_tool.recall.index import storage
from vault_tool.recall.index.documents import documents_of
from vault_tool.recall.index.storage import Reader
from vault_tool.store.transaction import current_snapshot
from vault_tool.store.worktree import WorkTree

T = TypeVar("T")
_SHORT_WAIT = 2.0


class IndexKeeper:
    def __init__(self, tree: WorkTree) -> None:
        self._tree = tree
        self._state = tree.state

    def refresh(self, *, tidy: bool = False, wait: float = LONG_WAIT) -> int:
        """Bring the index up to the files, and return how many memories it had to index.

        ``tidy`` also merges its segments, however long that takes.
        """
        with self._state.locked(Lock.INDEX, wait):
            snapshot = current_snapshot(self._tree)
            wanted = documents_of(snapshot)
            save_lapses(self._state, snapshot.approvals.lapsed(Audience.ONLOOKER))
            if not self._state.has(StateFile.INDEX_IS_DAMAGED):
                try:
                    return storage.update(self._state.folder, wanted, tidy=tidy)
                except Exception as error:  # whatever else broke it, the index is disposable
                    if isinstance(error, VaultError) or is_disk_full(error):
                        raise
            storage.remove(self._state.folder)
            return storage.update(self._state.folder, wanted)

    def rebuild(self) -> int:
        """Start afresh, without trusting even the cache of checked files."""
        self._tree.empty.cache.clear()
        self._state.touch(StateFile.INDEX_IS_DAMAGED)
        return self.refresh()

    def stale(self) -> int:
        wanted = documents_of(current_snapshot(self._tree))
        with storage.reading(self._state.folder) as reader:
            return len(wanted.keys() ^ {v for segment in reader.versions() for v in segment})

    def read(self, read: Callable[[Reader], T], *, fresh: bool = True) -> T:
        """Call ``read`` with the index. Unless ``fresh`` is false, it is refreshed first."""
        if fresh:
            self._refresh_unless_busy()
        for _ in range(3):  # a commit may have removed a segment just as it was opened
            with suppress(Exception), storage.reading(self._state.folder) as reader:
                return read(reader)
        self.rebuild()
        with storage.reading(self._state.folder) as reader:
            return read(reader)

    def _refresh_unless_busy(self) -> None:
        """If a writer is at work, what it has so far is near enough. A build can take minutes."""
        wait = _SHORT_WAIT if storage.exists(self._state.folder) else LONG_WAIT
        try:
            self.refresh(wait=wait)
        except VaultError as error:
            if error.code != "busy":
                raise
