"""Opens the vaults for the wiki, which has no current project, and says what its reader may do."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from vault_tool.clients.registry import is_in_agents_shell
from vault_tool.errors import VaultError
from vault_tool.machine.error_log import log_error
from vault_tool.machine.projects import ProjectNames
from vault_tool.machine.state import LocalState
from vault_tool.machine.vaults import VaultEntry
from vault_tool.memory.audience import Audience
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL, checked_scope
from vault_tool.store.transaction import Transaction
from vault_tool.undo.taking_back import approves_or_reveals
from vault_tool.undo.writes import Write
from vault_tool.vault.whole import Vault
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces

_START_AT_A_TERMINAL = "run `vault-tool wiki serve` in a terminal of your own"


def reader_of(*, is_public: bool, is_at_a_terminal: bool) -> Audience:
    """Return who reads a wiki that this process serves."""
    if is_public:
        return Audience.PUBLIC
    if is_in_agents_shell():
        return Audience.AGENT
    if is_at_a_terminal:
        return Audience.OWNER
    return Audience.ONLOOKER


class WikiVault(Vault):
    """The vaults as one of four readers has them.

    The OWNER started the server at a terminal, and may do everything. An ONLOOKER started it in
    another way, and may not approve, pair or see sensitive notes. An AGENT may do only what its
    shell may, in its own project. The PUBLIC only reads, and only one vault.
    """

    def __init__(self, path: Path | None, audience: Audience) -> None:
        folder = Path.cwd() if audience is Audience.AGENT else Path.home()
        super().__init__(path, audience=audience, cwd=folder)
        self._may_act_as_owner = audience is not Audience.PUBLIC
        self.is_public = audience is Audience.PUBLIC
        self.is_the_owner = audience in (Audience.OWNER, Audience.ONLOOKER)
        self.is_at_a_terminal = audience is Audience.OWNER
        self._vault_name: str | None = None
        self._scope: str | None = None

    def within(self, vault_name: str | None) -> Self:
        """Return a view that keeps to one vault, since a shared copy can have its original's id."""
        view = copy.copy(self)
        view._vault_name = vault_name
        return view

    def in_project(self, scope: str) -> Self:
        """Return a view whose current project is this one."""
        self.require_the_owner()
        view = copy.copy(self)
        view._scope = checked_scope(scope)
        return view

    def require_the_owner(self) -> None:
        if not self.is_the_owner:
            message = "this is for the owner, and the page was started in an agent's shell"
            raise VaultError("owner_only", message, _START_AT_A_TERMINAL)

    def require_a_terminal(self) -> None:
        if not self.is_at_a_terminal:
            message = "this needs a page that was started at a terminal"
            raise VaultError("owner_only", message, _START_AT_A_TERMINAL)

    @contextmanager
    def scanning_once(self) -> Iterator[None]:
        """For a request that only reads: look at each vault's folder once."""
        with ExitStack() as scans:
            for tree in self._trees.values():
                scans.enter_context(tree.scanning_once())
            yield

    def take_last_commit(self) -> str | None:
        """Return the commit of the last write since this was last asked, if there was one."""
        commit = None
        for tree in self._trees.values():
            commit = tree.last_commit or commit
            tree.last_commit = None
        return commit

    def log_failure(self, what: str, error: Exception) -> None:
        log_error(LocalState.of_vault(self.path), what, error)

    def local_state(self) -> LocalState:
        """Return the local state that has the hook's log and the conversations."""
        return LocalState.of_vault(self._vaults().router.first_present.root)

    # The commands leave these to the clients' deny rules, which do not see into a web request.

    def trust(self, memories: Iterable[Memory]) -> Sequence[str]:
        self.require_a_terminal()
        return super().trust(memories)

    def pair(self, code: str) -> None:
        self.require_a_terminal()
        super().pair(code)

    def _require_may_undo(self, transaction: Transaction, write: Write) -> None:
        super()._require_may_undo(transaction, write)
        if approves_or_reveals(transaction, write):
            self.require_a_terminal()

    def _require_owner_in_person(self) -> None:
        self.require_the_owner()

    # The owner works in no project here, and names a note's vault with the note.

    def _in_sight(self, vaults: Workspaces) -> list[VaultEntry]:
        entries = vaults.router.in_use
        if self.is_public:
            entries = entries[:1]
        elif not self.is_the_owner:
            entries = super()._read_here(vaults)
        if not self._vault_name:
            return entries
        named = [entry for entry in entries if entry.name == self._vault_name]
        if not named:
            message = f"there is no vault named {self._vault_name!r} here"
            raise VaultError("not_found", message, "vault-tool vaults list")
        return named

    def _read_here(self, vaults: Workspaces, scope: str | None = None) -> list[VaultEntry]:
        return self._in_sight(vaults)

    def _project(self) -> ProjectNames:
        if self._scope:
            return self._vaults().router.project_named(self._scope)
        return super()._project()

    def _may_write_here_to(self, workspace: Workspace) -> bool:
        if self.is_the_owner and not self._scope:
            return True
        return super()._may_write_here_to(workspace)

    def _require_meant_for_a_team(self, workspace: Workspace, id: str) -> None:
        if not (self.is_the_owner and self._vault_name):
            super()._require_meant_for_a_team(workspace, id)

    def _destination(self, scope: str | None, supersedes: Sequence[str]) -> Workspace:
        """A global note has no project to pick its vault, so the owner may name one."""
        if self.is_the_owner and self._vault_name and scope == GLOBAL and not supersedes:
            return self._workspace()
        return super()._destination(scope, supersedes)
