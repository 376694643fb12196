"""A vault's files and its index, kept in step. ``Vault`` and the rest of the tool build on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from vault_tool.errors import VaultError, is_disk_full
from vault_tool.machine.background import mark, request_job
from vault_tool.machine.lapse_notices import note_lapsed, note_written
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.layout import id_in_path, kind_of
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.recall.index import storage
from vault_tool.recall.index.documents import documents_of
from vault_tool.recall.semantic import availability
from vault_tool.store.locks import WAIT, locked
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction, recover_if_idle, transaction
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.exchange import SyncReport, sync

T = TypeVar("T")


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.tree = WorkTree(root)
        recover_if_idle(self.tree)
        if not (root / POLICY_FILE).exists() and POLICY_FILE not in self.tree.staged().files:
            message = f"{root} is not a vault: it has no {POLICY_FILE}"
            raise VaultError("no_vault", message, f"vault-tool init {root}")

    def snapshot(self) -> Snapshot:
        recover_if_idle(self.tree)
        return self.tree.working()

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """When the block ends, its changes are committed and keyword recall reflects them."""
        with transaction(self.tree) as change:
            yield change
            written = (
                path for path, data in change.changes.items() if data and kind_of(path) == "memory"
            )
            with suppress(OSError):
                note_written(self.root, map(id_in_path, written))
        if change.changes:
            request_job(self.root)
            with suppress(OSError):  # the write is safe; the next command indexes it
                self.refresh()

    def sync(self, *, accept_rewrite: bool = False, test_push: bool = False) -> SyncReport:
        return sync(self.tree, self.refresh, accept_rewrite, test_push)

    def adapter(self, *, fresh: bool = True) -> str:
        return self.read_index(
            lambda reader: availability.attempt(lambda m: m.require_embedded(reader)), fresh=fresh
        )

    def embed(self, progress: Progress = no_progress, *, fetch: bool = False) -> str:
        """Bring word neighbours and embeddings up to the index, and return the banner.

        It takes a lock of its own, so writers and keyword recall never wait for it.
        """

        def build(reader: storage.Reader) -> str:
            return availability.attempt(
                lambda meaning: meaning.build(reader, progress), fetch=fetch
            )

        with locked(self.tree.state, "embed", wait=-1):
            return self.read_index(build)

    def refresh(self, *, tidy: bool = False, wait: float = WAIT) -> int:
        """Bring the index up to the files. Returns how many memories it had to index."""
        state = self.tree.state
        with locked(state, "index", wait):
            snapshot = self.snapshot()
            wanted = documents_of(snapshot)
            note_lapsed(self.root, snapshot.approvals.lapsed(discreet=True))
            if not (state / storage.DAMAGED).exists():
                try:
                    return storage.update(state, wanted, tidy=tidy)
                except Exception as error:  # whatever else broke it, the index is disposable
                    if isinstance(error, VaultError) or is_disk_full(error):
                        raise
            storage.remove(state)
            return storage.update(state, wanted)

    def rebuild(self) -> int:
        self.tree.empty.cache.clear()
        mark(self.root, storage.DAMAGED)
        return self.refresh()

    def stale(self) -> int:
        """How many memories the index lacks, or holds in a version that is gone."""
        wanted = documents_of(self.snapshot())
        with storage.reading(self.tree.state) as reader:
            return len(wanted.keys() ^ {v for segment in reader.versions() for v in segment})

    def read_index(self, read: Callable[[storage.Reader], T], *, fresh: bool = True) -> T:
        """Read the index, mending it if it is damaged."""
        if fresh:
            try:  # if a writer is at work, its result is near enough; do not wait for a long build
                self.refresh(wait=2 if storage.exists(self.tree.state) else WAIT)
            except VaultError as error:
                if error.code != "busy":
                    raise
        for _ in range(3):  # a commit may have removed a segment just as it was opened
            with suppress(Exception), storage.reading(self.tree.state) as reader:
                return read(reader)
        self.rebuild()
        with storage.reading(self.tree.state) as reader:
            return read(reader)
