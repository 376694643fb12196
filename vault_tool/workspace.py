"""One vault with this machine's settings and a clock: what every feature works on.

Every command loads this module, so it imports the code for syncing and embedding only for those.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING

from vault_tool.machine import background
from vault_tool.machine.background import recording_outcome
from vault_tool.machine.config import Config
from vault_tool.machine.recent_writes import note_written
from vault_tool.machine.routing import Router
from vault_tool.machine.state import WAIT_FOREVER, LocalState, Lock, StateFile
from vault_tool.machine.vaults import entry_at
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.layout import id_in_path, kind_of
from vault_tool.recall.erasing import erase_from_logs
from vault_tool.recall.index.keeper import IndexKeeper
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.semantic.model import Model, Pace
from vault_tool.store.commits import UNATTENDED
from vault_tool.store.preconditions import require_main_branch
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction, current_snapshot, open_transaction
from vault_tool.store.worktree import WorkTree

if TYPE_CHECKING:
    from vault_tool.sync.exchange import SyncReport


class Workspace:
    """Keeps the files and the index in step.

    It is cheap to make, and lasts for one operation, so the next operation sees a changed setting.
    """

    def __init__(self, tree: WorkTree, config: Config) -> None:
        self.tree = tree
        self.config = config
        self.root = tree.root
        self.state = tree.state
        self.index = IndexKeeper(tree, has_a_job=background.is_job_enabled(config))
        self.model = Model(config.model)
        self.entry = entry_at(tree.root)
        self.router = Router(config, tree.root)
        self.is_unattended = False
        """Set by the background job, so that `undo` passes over what it writes."""
        self._refused: dict[str, bool] = {}

    def now(self) -> datetime:
        return self.tree.clock()

    def snapshot(self) -> Snapshot:
        return current_snapshot(self.tree)

    @contextmanager
    def writing(self, *, dry_run: bool = False, then_index: bool = True) -> Iterator[Transaction]:
        """Open a transaction. When the block ends, its changes are committed and indexed.

        In a dry run they are dropped instead, and no lock is taken. Without ``then_index``, the
        caller has to call `follow_a_write` itself.
        """
        if dry_run:
            yield Transaction(self.tree)
            return
        if self.is_unattended and self.tree.has_left_main:  # nobody would read a warning
            require_main_branch(self.tree)
        with self.tree.scanning_once():
            with open_transaction(self.tree) as transaction:
                yield transaction
                if self.is_unattended:
                    transaction.message += f"\n\n{UNATTENDED}"
                with suppress(OSError):
                    note_written(self.state, _ids_written(transaction))
            if transaction.changes and then_index:
                self.follow_a_write()

    def follow_a_write(self) -> None:
        self.request_job()
        with suppress(OSError):  # the write is safe, and the next command indexes it
            self.index.refresh()
        self._pack_unless_the_job_does()

    def sync(
        self, *, accept_rewrite: bool = False, accept_purge: bool = False, test_push: bool = False
    ) -> "SyncReport":
        from vault_tool.sync import exchange

        consent = exchange.Consent(to_rewrite=accept_rewrite, to_purge=accept_purge)
        with (
            self.state.locked(Lock.SYNC),
            recording_outcome(self.state, "sync"),
            self.tree.scanning_once(),
        ):
            try:
                return exchange.sync(self.tree, self.config, consent, test_push=test_push)
            finally:  # the merge may have landed although the push failed
                if accept_purge:
                    self.erase_what_was_purged()
                self.index.refresh()
                self._pack_unless_the_job_does()

    def _pack_unless_the_job_does(self) -> None:
        if not background.is_job_enabled(self.config):
            self.tree.git.pack_if_due()

    def erase_what_was_purged(self) -> None:
        """Erase it from the hook's logs, which another vault may hold, and from the caches here."""
        contents = self.snapshot().contents
        for entry in self.router.known:
            erase_from_logs(LocalState.of_vault(entry.root), contents)
        self.state.remove(StateFile.CLEARED)
        self.index.refresh(merge_segments=True)

    def refuses(self, scope: str) -> bool:
        """Whether an `exclude` keeps the project with this scope out of this vault."""
        if scope not in self._refused:
            self._refused[scope] = self.router.refuses(self.entry, scope)
        return self._refused[scope]

    def is_home_of(self, scope: str) -> bool:
        """Whether new text of the project with this scope may go here, and to no other vault."""
        if self.tree.is_team or self.refuses(scope):
            return False
        home = self.router.matching_home(self.router.project_named(scope))
        return home.is_at(self.root) or home is self.router.known[0]

    def follow_renames(self, scopes: Iterable[str]) -> None:
        """Join the former names of these projects to their present ones."""
        from vault_tool.sync.project_names import follow_rename, renames_to_follow

        for scope in scopes:
            if not self.router.project_named(scope).former_scopes or not self.is_home_of(scope):
                continue
            former_scopes = renames_to_follow(self.snapshot(), self.router, scope)
            if former_scopes:
                with self.writing() as transaction:
                    follow_rename(transaction, former_scopes, scope)

    def request_job(self) -> None:
        background.request_job(self.root, self.config)

    def search_banner(self, *, fresh: bool = True) -> str:
        """Return the banner: which kinds of search would run, and why any would not."""
        from vault_tool.recall.semantic.availability import search_banner

        return self.index.read(lambda reader: search_banner(reader, self.model), fresh=fresh)

    def embed(self, progress: Progress = no_progress, *, fetch: bool = False) -> str:
        """Update the word neighbours and embeddings to match the index, and return the banner."""
        from vault_tool.recall.semantic.availability import build_embeddings

        model = self.model._replace(pace=Pace.ONE_CORE if self.is_unattended else Pace.ALL_CORES)

        def build(reader: Reader) -> str:
            return build_embeddings(reader, model, progress, fetch=fetch)

        with self.state.locked(Lock.EMBED, WAIT_FOREVER):
            banner = self.index.read(build)
        if fetch:  # the job tries once. After that, the banner says what is missing
            self.state.remove(StateFile.LEFT_BY_SETUP, background.FETCH_THE_MODEL)
        return banner

    def is_embedding_pending(self) -> bool:
        """Whether memories are being embedded now, or `setup` has left that for later."""
        is_left = self.state.has(StateFile.LEFT_BY_SETUP, background.FETCH_THE_MODEL)
        return is_left or self.state.is_locked(Lock.EMBED)


def _ids_written(transaction: Transaction) -> list[str]:
    written = [path for path, data in transaction.changes.items() if data]
    return [id_in_path(path) for path in written if kind_of(path) == "memory"]
