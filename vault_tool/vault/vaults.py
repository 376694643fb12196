"""Several vaults: listing them, and taking memories from one to another."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vault_tool.across_vaults import adding, moving, sharing
from vault_tool.across_vaults.adding import ListedVault
from vault_tool.across_vaults.moving import Moved
from vault_tool.across_vaults.sharing import Offering, Share
from vault_tool.errors import VaultError
from vault_tool.importers import claude
from vault_tool.importers.homes import unmatched_patterns
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import config_file, save_setting, vault_path
from vault_tool.machine.projects import project_at
from vault_tool.machine.routing import Router
from vault_tool.machine.vaults import VaultEntry, all_vaults, remove_entry
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.scope import GLOBAL, checked_scope
from vault_tool.vault.base import StrPath, all_vaults_of_the_machine, as_list
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces


class VaultsMethods(Showing):
    @staticmethod
    def vaults() -> Sequence[ListedVault]:
        """List the vaults of this machine, the default one first."""
        return [
            ListedVault.of(entry, system_clock)
            for entry in all_vaults_of_the_machine().router.known
        ]

    @staticmethod
    def add_vault(
        name: str,
        path: StrPath,
        *,
        remote: StrPath | None = None,
        projects: Iterable[str] = (),
        team: bool = False,
    ) -> ListedVault:
        """Create a vault, or clone it from ``remote``, for the projects that match these patterns.

        Unless it is a team's, the default vault refuses those projects from now on, everywhere.
        """
        entry = VaultEntry(name, vault_path(path), tuple(as_list(projects)), team)
        url = str(remote) if remote else None
        entry = adding.add_vault(all_vaults_of_the_machine().router, entry, url, system_clock)

        vaults = all_vaults_of_the_machine()
        notices = _what_patterns_do(vaults, entry)
        try:
            workspace = vaults.open(entry)
            if entry.is_team and not workspace.snapshot().policy.team:
                notices.append(
                    "Its vault.toml does not say `team = true`. Add that line, or a teammate who "
                    "leaves out --team would import private notes into it."
                )
            workspace.sync()
        except VaultError as error:
            notices.append(f"It could not be synced yet: {error.message}")
        return replace(ListedVault.of(entry, system_clock), notices=notices)

    @staticmethod
    def remove_vault(name: str) -> ListedVault:
        """Take a vault off this machine's list. No file is deleted."""
        router = all_vaults_of_the_machine().router
        entry = router.named(name)
        if name == DEFAULT_VAULT:
            fix = f"to use another one, set `vault` in {config_file()}"
            raise VaultError("usage", "the default vault cannot be removed", fix)
        unshared = adding.unshared_patterns(router, entry)
        if unshared:  # or its projects' notes would now go to the default vault
            save_setting("exclude", [*router.config.exclude, *unshared])
        remove_entry(name)
        notices = [f"Its files are still in {entry.root}."]
        if entry.projects and not entry.is_team:
            notices.append(
                "Its projects have no vault now. They stay out of the default one until you take "
                f"them out of `exclude`, in its vault.toml and in {config_file()}"
            )
        return replace(ListedVault.of(entry, system_clock), notices=notices)

    def exclude(self, patterns: Iterable[str]) -> Sequence[str]:
        """Have the vault at `path` refuse these projects on every machine. Return the new ones."""
        workspace = self._default_workspace()
        return adding.exclude(workspace, adding.checked_patterns(as_list(patterns)))

    def move(self, ids: Iterable[str] = (), *, to: str, project: str | None = None) -> Moved:
        """Move memories, or a whole project's, to the vault named ``to``.

        Their versions, cues and approvals go with them. Git's history keeps the text until `purge`.
        """
        self._require_owner_in_person()
        ids = as_list(ids)
        if bool(ids) == bool(project):
            raise VaultError("usage", "give ids, or a project", "vault-tool move --help")
        vaults = self._vaults()
        target = vaults.open(vaults.router.named(to))
        vaults.router.require_own(target.entry)

        new_ids: dict[str, str] = {}
        notices = []
        for name, old_ids in self._to_move(vaults, target, ids, project).items():
            source = vaults.open(next(each for each in vaults.router.in_use if each.name == name))
            new_ids |= moving.move(source, target, old_ids)
            asked_for = f"--project {project}" if project else " ".join(old_ids)
            if not any(entry.is_at(source.root) for entry in all_vaults(source.config)):
                name = shlex.quote(str(source.root))
            notices.append(
                f"The text stays in the git history of {name}, and on its remote if it was synced. "
                f"To take it out: vault-tool purge {asked_for} --vault {name}"
            )
        return Moved(to, new_ids, notices + _not_read_there(target, new_ids.values()))

    def share(
        self,
        ids: Iterable[str],
        *,
        to: str | None = None,
        dry_run: bool = False,
        shown: Share | None = None,
    ) -> Share:
        """Push copies of memories to a team vault, or to a branch there for review.

        ``shown`` is the result of a dry run. If anything else would now leave, nothing does.
        """
        self._require_owner_in_person()
        offerings = []
        for prefix in as_list(ids):
            snapshot = self._holder_of(prefix).snapshot()
            offerings.append(sharing.offering_of(snapshot, self._find(snapshot.contents, prefix)))
        if not offerings:
            raise VaultError("usage", "no id was given", "vault-tool share ID")
        vaults = self._vaults()
        team = vaults.open(self._team_for(offerings, to))
        return sharing.share(team, offerings, dry_run=dry_run, shown=shown)

    def _to_move(
        self, vaults: Workspaces, target: Workspace, prefixes: list[str], project: str | None
    ) -> dict[str, list[str]]:
        """Return the ids to move, by the name of the vault that has them."""
        own = [entry for entry in vaults.router.in_use if not vaults.router.is_team(entry)]
        snapshots = vaults.snapshots_of_others(target, own)
        if project:
            vaults.require_no_problem("To move from one of the others, name it with --vault.")
        ids_by_vault = defaultdict(list)
        for prefix in prefixes:
            holder = self._holder_among(snapshots, prefix)
            if not holder:
                workspace = self._holder_of(prefix)
                memory_id = self._find(workspace.snapshot().contents, prefix)
                message = f"{memory_id} is in the vault {workspace.entry.name}"
                raise VaultError("usage", message, "move one from another vault of your own")
            snapshot = next(each for each in snapshots if each.vault == holder)
            ids_by_vault[holder].append(self._find(snapshot.contents, prefix))
        for snapshot in snapshots if project else []:
            names = snapshot.policy.names_of(checked_scope(project or ""))
            for outline in snapshot.contents.memories.values():
                if outline.scope in names:
                    ids_by_vault[snapshot.vault].append(outline.id)
        if not ids_by_vault:
            message = f"no other vault of yours has memories of {project}"
            raise VaultError("not_found", message, "vault-tool project list")
        return ids_by_vault

    def _team_for(self, offerings: list[Offering], name: str | None) -> VaultEntry:
        """Return the named team vault, or else the only one that reads all these memories."""
        router = all_vaults_of_the_machine().router
        if name:
            if not router.is_team(router.named(name)):
                fix = f"vault-tool move ID --to {name}"
                raise VaultError("usage", f"{name} is not a team vault", fix)
            return router.named(name)

        teams = all_teams = [entry for entry in router.known if entry.is_team]
        if not teams:
            fix = "vault-tool vaults add NAME PATH --remote URL --projects PATTERN --team"
            raise VaultError("not_found", "this machine has no team vault", fix)
        for offering in offerings:
            scope = offering.memory.scope
            project = self._project() if scope == GLOBAL else router.project_named(scope)
            if scope != GLOBAL or router.teams_of(project):
                teams = [team for team in teams if team in router.teams_of(project)]
        if len(teams) != 1:
            names = ", ".join(team.name for team in all_teams)
            message = "no single team vault is for the projects of these memories"
            raise VaultError("usage", message, f"name one with --to: {names}")
        return teams[0]


def _what_patterns_do(vaults: Workspaces, entry: VaultEntry) -> list[str]:
    """Have the default vault refuse a new vault's projects, and return what the owner must know."""
    if not entry.projects:
        return ["It has no --projects, so it is used only with --vault."]
    notices = []
    projects = claude.all_projects()
    with suppress(OSError):
        projects.append(project_at(Path.cwd()))
    for pattern in unmatched_patterns(entry.projects, projects):
        notices.append(f"{pattern} matches no project that this machine has seen so far.")
    default = vaults.router.known[0]
    if entry.is_team:
        return notices
    if not default.exists:
        return [*notices, "Run this again once there is a default vault, so that it refuses these."]
    workspace = vaults.open(default)
    patterns = [pattern for pattern in entry.projects if not adding.is_catch_all(pattern)]
    if adding.exclude(workspace, patterns):
        notices.append(
            f"The default vault now refuses {', '.join(patterns)}. These names are in its "
            "vault.toml, and will sync to its remote. A machine on an older version of vault-tool "
            "needs them under `exclude` in its own config.toml."
        )
    return notices + adding.misplaced(vaults.router, workspace.snapshot())


def _not_read_there(target: Workspace, ids: Iterable[str]) -> list[str]:
    """Warn of the projects that do not read the vault which their memories have moved to."""
    router = Router(target.config)
    outlines = target.snapshot().contents.memories
    notices = []
    for scope in sorted({outlines[memory_id].scope for memory_id in ids} - {GLOBAL}):
        read = router.read_in(router.project_named(scope))
        if not any(entry.is_at(target.root) for entry in read):
            name = target.entry.name
            notices.append(
                f"{scope} does not read {name}, so they will not be recalled there. To change "
                f"that: vault-tool vaults add {name} {target.root} --projects {scope}"
            )
    return notices
