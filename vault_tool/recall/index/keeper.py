"""Keeps the index in step with a vault's files, and builds it again when it is damaged."""

from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from vault_tool.errors import VaultError, is_read_only
from vault_tool.machine.lapse_notices import save_lapses
from vault_tool.machine.state import LONG_WAIT, Lock, StateFile
from vault_tool.memory.audience import Audience
from vault_tool.recall.erasing import erase_forgotten, has_text_to_erase
from vault_tool.recall.index.changes import ids_changed_since, mark_of
from vault_tool.recall.index.documents import documents_of
from vault_tool.recall.index.listing_writer import ListingWriter
from vault_tool.recall.index.storage import (
    IndexDamagedError,
    Reader,
    index_exists,
    read_index,
)
from vault_tool.recall.index.writing import (
    remove_index,
    update_index,
    update_memories,
    versions_in_whoosh,
)
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import current_snapshot
from vault_tool.store.worktree import WorkTree

T = TypeVar("T")
_SHORT_WAIT = 2.0  # seconds
_MOST_ERASED_AT_ONCE = 1000  # memories in the vault; to erase one, they are all indexed again


class IndexKeeper:
    def __init__(self, tree: WorkTree, *, has_a_job: bool = False) -> None:
        """``has_a_job`` says that the background job is on, so that slow work can be left to it."""
        self._has_a_job = has_a_job
        self._tree = tree
        self._state = tree.state
        self.last_indexed: Snapshot | None = None
        """What the last refresh found, which spares a writer from reading the vault again."""

    def refresh(self, *, merge_segments: bool = False, wait: float = LONG_WAIT) -> int:
        """Update the index to match the vault's files, and return how many memories it indexed.

        A damaged index is built afresh. ``merge_segments`` compares every memory, and not only
        those that have changed, and merges the index's segments, however long that takes. If a
        memory has been forgotten since the last time, its text is erased from the index and from
        all other local state.
        """
        with self._state.locked(Lock.INDEX, wait):
            snapshot = self.last_indexed = current_snapshot(self._tree)
            # The hook tells the owner of lapsed approvals, but reads no vault files to find them.
            save_lapses(self._state, snapshot.approvals.lapsed(Audience.ONLOOKER))
            is_slow = len(snapshot.contents.memories) > _MOST_ERASED_AT_ONCE
            is_for_the_job = is_slow and self._has_a_job and not merge_segments
            erase = not is_for_the_job and has_text_to_erase(self._state, snapshot)
            added = self._update(snapshot, merge_segments=merge_segments, erase=erase)
            if erase:
                erase_forgotten(self._state, snapshot)
            self._tree.renew_baseline()
            return added

    def rebuild(self) -> int:
        """Build the index afresh, checking every file again, and return the number of memories."""
        self._tree.empty_snapshot.cache.clear()  # the cache of checked files, shared by snapshots
        self._state.touch(StateFile.INDEX_IS_DAMAGED)  # only to make `refresh` start afresh
        return self.refresh()

    def changes_behind(self) -> int:
        """Count the documents that the index lacks, and those that it should no longer hold.

        A changed memory counts twice: once for its new version, and once for its old one.
        """
        wanted = documents_of(current_snapshot(self._tree))
        with closing(ListingWriter(self._state)) as listings:
            behind = wanted.keys() ^ listings.versions()
        return len(behind | (wanted.keys() ^ versions_in_whoosh(self._state)))

    def read(self, use_index: Callable[[Reader], T], *, fresh: bool = True) -> T:
        """Call ``use_index`` with a reader, and return its result.

        The index is refreshed first, unless ``fresh`` is false. If it proves damaged, it is rebuilt
        and ``use_index`` is called again.
        """
        if fresh:
            self.refresh_unless_busy()
        with suppress(IndexDamagedError):
            return read_index(self._state, use_index, self._tree.name)
        self.rebuild()
        return read_index(self._state, use_index, self._tree.name)

    def refresh_unless_busy(self) -> None:
        """Refresh the index, unless another process keeps it locked, or the vault is read-only.

        A build can take minutes, and what that process has committed so far is good enough to read.
        So the wait for the lock is short, unless there is no index yet.
        """
        wait = _SHORT_WAIT if index_exists(self._state) else LONG_WAIT
        try:
            self.refresh(wait=wait)
        except VaultError as error:
            if error.code != "busy":
                raise
        except OSError as error:
            if not is_read_only(error):
                raise
            self._require_usable_as_it_is()

    def _require_usable_as_it_is(self) -> None:
        """An index that is behind could serve a memory that has since been hidden or retired."""
        with suppress(IndexDamagedError):
            if index_exists(self._state) and not self.changes_behind():
                return
        message = f"the vault at {self._tree.root} is read-only, and its index is not up to date"
        raise VaultError("index_behind", message, "as a user who may write: vault-tool reindex")

    def _update(self, snapshot: Snapshot, *, merge_segments: bool, erase: bool) -> int:
        if index_exists(self._state) and not self._state.has(StateFile.INDEX_IS_DAMAGED):
            with suppress(IndexDamagedError):
                return self._update_in_place(snapshot, merge_segments=merge_segments, erase=erase)
        remove_index(self._state)
        added = update_index(self._state, documents_of(snapshot))
        with closing(ListingWriter(self._state)) as listings:
            listings.set_mark(mark_of(self._tree, snapshot))
        return added

    def _update_in_place(self, snapshot: Snapshot, *, merge_segments: bool, erase: bool) -> int:
        state, mark = self._state, mark_of(self._tree, snapshot)
        with closing(ListingWriter(state)) as listings:
            ids = ids_changed_since(self._tree, listings.mark(), mark, snapshot)
            if ids is None or merge_segments or erase:
                wanted = documents_of(snapshot)
                added = update_index(state, wanted, merge_segments=merge_segments, erase=erase)
            else:
                added = update_memories(state, ids, documents_of(snapshot, ids))
            listings.set_mark(mark)
        return added
