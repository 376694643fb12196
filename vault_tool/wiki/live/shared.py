"""What the server keeps from one request to the next. All of it is in memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, LifoQueue
from typing import NamedTuple

from vault_tool.errors import VaultError, disk_full, is_disk_full, reason_of
from vault_tool.memory.audience import Audience
from vault_tool.vault.for_wiki.links import LinkCache
from vault_tool.vault.for_wiki.lookalikes import Lookalikes
from vault_tool.vault.for_wiki.opening import WikiVault
from vault_tool.vault.results import Share


class Notice(NamedTuple):
    """What an action did, to be shown once."""

    text: str
    details: Sequence[str] = ()
    commit: str | None = None
    """The write that a button beside the notice takes back."""


class Shared:
    def __init__(self, path: Path | None, audience: Audience) -> None:
        """Raises VaultError if there is no vault."""
        self.is_public = audience is Audience.PUBLIC
        self.links = LinkCache()
        self.lookalikes = Lookalikes()
        self.notice: Notice | None = None
        """It waits for the next page."""
        self.shown_shares: dict[str, Share] = {}
        self._path = path
        self._audience = audience
        self._idle: LifoQueue[WikiVault] = LifoQueue()
        self._first = WikiVault(path, audience)
        self._idle.put(self._first)

    def log_failure(self, what: str, error: Exception) -> VaultError:
        """Log an unexpected error, and return what to say of it. Its own text may quote a note."""
        self._first.log_failure(what, error)
        if is_disk_full(error):
            return disk_full()
        if isinstance(error, OSError):
            return VaultError(
                "io", reason_of(error), "check the vault's folder and its permissions"
            )
        message = f"vault-tool has a bug ({type(error).__name__})"
        return VaultError("internal", message, "vault-tool doctor names the log to report it with")

    @contextmanager
    def borrowed_vault(self) -> Iterator[WikiVault]:
        """Lend a vault to one thread. The last one used goes first, as it has read the most."""
        try:
            vault = self._idle.get_nowait()
        except Empty:
            vault = WikiVault(self._path, self._audience)
        vault.take_last_commit()
        yield vault
        self._idle.put(vault)  # not after a failure, which may have left its git process broken
