"""What all the methods of `Vault` share: who is asking, in which project, and of which vaults."""

import os
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config, vault_path
from vault_tool.machine.projects import ProjectNames, project_at
from vault_tool.machine.routing import Router
from vault_tool.machine.vaults import VaultEntry, given_vault, other_vaults
from vault_tool.memory.audience import Audience
from vault_tool.memory.find import ids_starting_with
from vault_tool.memory.scope import checked_scope
from vault_tool.memory.tidy import without_repeats
from vault_tool.memory.times import Clock, in_utc
from vault_tool.recall.reach import Place
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import current_snapshot, open_vault_tree
from vault_tool.store.worktree import WorkTree
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces

StrPath = str | os.PathLike[str]

_MOST_IDS_LISTED = 10


class VaultBase:
    """Holds the vaults, the audience, the project's folder and the clock for all the methods."""

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        audience: Audience = Audience.OWNER,
        cwd: StrPath | None = None,
        clock: Clock = system_clock,
    ) -> None:
        """Open the vault with this path or name, else `VAULT_TOOL_VAULT`, else all vaults.

        ``audience`` is who will see the results. ``cwd`` is the folder whose project is the current
        one; by default it is the process's own, at each call. ``clock`` tells the time.
        """
        self._audience = Audience(audience)
        self._may_act_as_owner = self._audience is Audience.OWNER
        """An agent's shell may run the owner's commands too, but sees only what an agent may."""
        self._cwd = cwd
        # `astimezone` reads a time without a zone as local, which is what `datetime.now` gives.
        self._clock: Clock = lambda: in_utc(clock().astimezone())
        self._only = given_vault(path)
        self._root = self._only or vault_path()
        self._trees: dict[Path, WorkTree] = {}
        try:
            self._open_tree(self._root)
        except VaultError:
            if self._only or not any(entry.exists for entry in other_vaults()):
                raise

    @property
    def path(self) -> Path:
        """The folder of the vault that was named, or else of the default one."""
        return self._root

    def current_scope(self) -> str:
        """Return the scope of the current project."""
        if self._cwd and not Path(self._cwd).is_dir():
            message = f"the project's folder {self._cwd} does not exist"
            raise VaultError("not_found", message, "give a scope, or a folder that exists")
        return self._project().scope

    # Who may do what.

    def _require_owner(self) -> None:
        if not self._may_act_as_owner:
            message = f"this is for the owner, and the audience here is {self._audience.value}"
            raise VaultError("owner_only", message, "ask the owner to run it")

    def _require_owner_or_agent(self) -> None:
        """Allow a write that an agent may make too. The other audiences only read."""
        if self._audience is not Audience.AGENT:
            self._require_owner()

    def _require_owner_in_person(self) -> None:
        """Allow what cannot be taken back, or carries notes across a boundary."""
        self._require_owner()
        if self._audience is not Audience.OWNER:
            raise in_an_agents_shell()

    def _require_meant_for_a_team(self, workspace: Workspace, id: str) -> None:
        """A change to a team's note reaches the team, so it must be the owner's, and no mix-up."""
        if not workspace.tree.is_team:
            return
        message = f"that memory is the team's, in the vault {workspace.entry.name}"
        if self._audience is not Audience.OWNER:
            raise VaultError("team_vault", message, "remember what is true now, and tell the user")
        if self._only:
            return

        vaults = self._vaults()
        own = vaults.snapshots_that_work(vaults.router.own)
        ids = ids_starting_with(workspace.snapshot().contents, id, self._audience)
        was_the_owners = any(each.contents.tombstone_of(one) for each, one in product(own, ids))
        if was_the_owners or vaults.problems:
            fix = f"if you mean the team's copy, add: --vault {workspace.entry.name}"
            raise VaultError("team_vault", message, fix)

    # Which vaults.

    def _vaults(self) -> Workspaces:
        """Start an operation for anyone. The caller must pass the audience to all that it reads."""
        config = load_config()
        if not self._only:
            config = config._replace(vault=str(self._root))
        return Workspaces(Router(config, self._only), self._open_tree)

    def _owners_vaults(self) -> Workspaces:
        """Start an operation for the owner alone. Any other audience is refused."""
        self._require_owner()
        return self._vaults()

    def _workspace(self) -> Workspace:
        """Start the owner's operation on one vault: the home of the current project."""
        vaults = self._owners_vaults()
        return vaults.open(self._read_here(vaults)[0])

    def _default_workspace(self) -> Workspace:
        """Start the owner's operation on the vault at `path`, whatever the project is."""
        vaults = self._owners_vaults()
        return vaults.open(vaults.router.in_use[0])

    def _owners_tree(self) -> WorkTree:
        """Like ``_default_workspace``, for what has to work even while the settings are broken."""
        self._require_owner()
        return self._open_tree(self._root)

    def _snapshot(self) -> Snapshot:
        """Read the vault at `path`."""
        return current_snapshot(self._open_tree(self._root))

    def _read_here(self, vaults: Workspaces, scope: str | None = None) -> list[VaultEntry]:
        """Return the vaults that the current project reads, its home first.

        The owner, who asks for the project with ``scope``, gets that project's vaults too.
        """
        router = vaults.router
        if len(router.in_use) == 1:
            return router.in_use
        entries = router.read_in(self._project())
        if scope and self._audience is Audience.OWNER:
            entries += router.read_in(router.project_named(scope))
        return without_repeats(entries)

    def _in_sight(self, vaults: Workspaces) -> list[VaultEntry]:
        """Return every vault for the owner, and for anyone else those of the current project."""
        if self._audience is Audience.OWNER:
            return vaults.router.in_use
        return self._read_here(vaults)

    def _holder_of(self, id: str) -> Workspace:
        """Return the vault that has the memory whose id starts so, or else the one to report that.

        A shared copy can have its original's id, so the owner's own vaults come before any team's.
        Among those, the current project's come first.
        """
        vaults = self._vaults()
        if len(vaults.router.in_use) == 1:
            return vaults.open(vaults.router.in_use[0])

        here = self._read_here(vaults)
        elsewhere = [entry for entry in self._in_sight(vaults) if entry not in here]
        looked_at: list[Snapshot] = []
        for is_team, group in product((False, True), (here, elsewhere)):
            entries = [entry for entry in group if entry.is_team == is_team]
            snapshots = vaults.snapshots_that_work(entries)
            holder = self._holder_among(snapshots, id)
            if holder:
                return vaults.open(vaults.router.named(holder))
            looked_at += snapshots

        for snapshot in looked_at:  # it is hidden, forgotten or invalid there
            if any(f"/{id}" in path for path in snapshot.files):
                return vaults.open(vaults.router.named(snapshot.vault))
        vaults.require_no_problem("No other vault has that id.")
        return vaults.open(here[0])

    def _holder_among(self, snapshots: list[Snapshot], prefix: str) -> str | None:
        holders: dict[str, str] = {}
        for snapshot in snapshots:
            for memory_id in ids_starting_with(snapshot.contents, prefix, self._audience):
                holders.setdefault(memory_id, snapshot.vault)
        if prefix in holders:
            return holders[prefix]
        if len(set(holders.values())) > 1:
            lines = [f"{len(holders)} ids start with {prefix!r}:"]
            for memory_id in sorted(holders)[:_MOST_IDS_LISTED]:
                lines.append(f"  {memory_id} (in {holders[memory_id]})")
            raise VaultError("ambiguous_id", "\n".join(lines), "give more of the id")
        return next(iter(holders.values()), None)

    def _owners_holder_of(self, id: str) -> Workspace:
        self._require_owner()
        return self._holder_of(id)

    def _holder_to_change(self, id: str) -> Workspace:
        workspace = self._owners_holder_of(id)
        self._require_meant_for_a_team(workspace, id)
        return workspace

    def _open_tree(self, root: Path) -> WorkTree:
        """Open a vault once, since its tree keeps what it has read."""
        if root not in self._trees:
            self._trees[root] = open_vault_tree(root, self._clock)
        if not self._trees[root].git_dir.is_dir():
            message = f"the vault at {root} has been moved or deleted"
            raise VaultError("no_vault", message, "open it again where it is now")
        return self._trees[root]

    # Which project.

    def _folder(self) -> Path:
        try:
            return Path(self._cwd or Path.cwd())
        except FileNotFoundError:
            message = "the current folder has been deleted"
            raise VaultError("io", message, "change to a folder that exists") from None

    def _project(self) -> ProjectNames:
        return project_at(self._folder())

    def _place(self) -> Place:
        return Place.of(self._folder())

    def _may_write_here_to(self, workspace: Workspace) -> bool:
        """Whether words from the current project may go into this vault."""
        router = self._vaults().router
        return not router.has_patterns or router.may_write_from(self._project(), workspace.entry)

    def _require_no_boundary_before(self, workspace: Workspace) -> None:
        if not self._may_write_here_to(workspace):
            message = (
                f"that memory is in the vault {workspace.entry.name}, "
                "which takes no text from this project"
            )
            fix = "change it from another folder, or remember a new one here"
            raise VaultError("excluded", message, fix)


def in_an_agents_shell() -> VaultError:
    message = "this is for the owner, and this shell is marked as an agent's"
    return VaultError("owner_only", message, "ask the owner to run it in a terminal")


def all_vaults_of_the_machine() -> Workspaces:
    """Start an operation that needs no vault to be there yet."""
    return Workspaces(Router(load_config()), lambda root: open_vault_tree(root, system_clock))


def optional_scope(text: str | None) -> str | None:
    if text is None:
        return None
    return checked_scope(text)


def as_list(items: Iterable[str]) -> list[str]:
    """Return the items as a list. A single string becomes one item, and not its letters."""
    if isinstance(items, str):
        return [items]
    return list(items)
