"""Decides which vault a project's memories go to, and which vaults are read in a project.

Where it cannot tell, it raises VaultError, and the note stays where it is.
"""

from functools import cached_property
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.checkouts import Checkout, known_checkouts
from vault_tool.machine.config import Config, config_file
from vault_tool.machine.patterns import covers, matches
from vault_tool.machine.projects import ProjectNames, project_named
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.machine.vaults import VaultEntry, all_vaults, entry_at
from vault_tool.memory.policy import POLICY_FILE, Policy, read_boundaries
from vault_tool.memory.scope import GLOBAL


class Router:
    """The vaults and their patterns. It reads each file once, so it lasts for one operation."""

    def __init__(self, config: Config, only: Path | None = None) -> None:
        """``only`` is the path of a vault that was asked for, and that then stands alone."""
        self.config = config
        self.only = only
        self._policies: dict[Path, Policy] = {}

    @cached_property
    def known(self) -> list[VaultEntry]:
        """The vaults that projects are shared out among, the default one first.

        A vault that the settings do not list knows of no other.
        """
        entries = all_vaults(self.config)
        if self.only and not any(entry.is_at(self.only) for entry in entries):
            return [entry_at(self.only)]
        return entries

    @cached_property
    def in_use(self) -> list[VaultEntry]:
        """The vault that was asked for, or else all of them."""
        return [entry_at(self.only)] if self.only else self.known

    @property
    def own(self) -> list[VaultEntry]:
        """The known vaults that are not a team's, and so can be a project's home."""
        return [entry for entry in self.known if not entry.is_team]

    @property
    def exclusions(self) -> list[str]:
        """The patterns of `exclude`, in the settings and in the default vault."""
        exclusions = list(self.config.exclude)
        if self._is_readable(self.known[0]):
            exclusions += self._policy(self.known[0]).exclude
        return exclusions

    @property
    def patterns(self) -> list[str]:
        """Every pattern that keeps a project out of the default vault."""
        patterns = self.exclusions
        for entry in self.own:
            patterns += entry.projects
        return patterns

    @property
    def has_patterns(self) -> bool:
        """Whether it matters which project a note is from. An unreadable policy may have some."""
        return bool(self.patterns) or not self._is_readable(self.known[0])

    @property
    def first_present(self) -> VaultEntry:
        """The vault whose local state has the hook's log and the conversations."""
        for entry in self.in_use:
            if entry.exists:
                return entry
        return self.in_use[0]

    def named(self, name: str) -> VaultEntry:
        entries = all_vaults(self.config)
        for entry in entries:
            if entry.name == name:
                return entry
        fix = f"use one of: {', '.join(entry.name for entry in entries)}"
        raise VaultError("not_found", f"there is no vault named {name!r}", fix)

    def destination(self, place: ProjectNames, scope: str) -> VaultEntry:
        """Return the vault for a memory with this scope that is written in the project ``place``.

        The place decides first, so that no choice of scope takes a note out of its project's home.
        Raises VaultError if that vault refuses either project.
        """
        subject = self.project_named(scope)
        if self.only:
            home = entry_at(self.only)
        else:
            home = self.matching_home(place)
            if home is self.known[0]:
                home = self.matching_home(subject)
        self.require_open(home, place)
        self.require_open(home, subject)
        return home

    def may_write_from(self, place: ProjectNames, entry: VaultEntry) -> bool:
        """Whether words that were written in a project may be put into this vault."""
        if self._refusal(entry, place):
            return False
        home = self.matching_home(place)
        return bool(self.only) or home is self.known[0] or home.is_at(entry.root)

    def home_of(self, project: ProjectNames) -> VaultEntry:
        """Return the vault that takes a project's memories. Raises VaultError if none may."""
        home = self.matching_home(project)
        self.require_open(home, project)
        is_decided_by_name = home is not self.known[0]
        if not project.is_traced and not is_decided_by_name and self.patterns:
            message = "its folder cannot be traced to a checkout, so it could be any project's"
            scope = "SCOPE"
            if project.scope == GLOBAL:
                message, scope = "any project may have written to its folder", GLOBAL
            fix = f"vault-tool import claude FOLDER --scope {scope}"
            raise VaultError("untraced", message, fix)
        return home

    def matching_home(self, project: ProjectNames) -> VaultEntry:
        """Return the first vault whose patterns match, or else the default, even if it refuses."""
        default, *others = self.own
        if others:
            for names in (self._names_of(project), project.lesser_names):
                for entry in others:
                    if any(matches(pattern, names) for pattern in entry.projects):
                        return entry
        return default

    def read_in(self, project: ProjectNames) -> list[VaultEntry]:
        """Return the vaults that recall reads in a project: its home, the default, its teams'."""
        if len(self.in_use) == 1:
            return self.in_use
        entries = [self.matching_home(project)]
        if entries[0] is not self.known[0]:
            entries.append(self.known[0])
        return entries + self.teams_of(project)

    def teams_of(self, project: ProjectNames) -> list[VaultEntry]:
        names = [*self._names_of(project), *project.former_scopes]
        teams = [entry for entry in self.known if entry.is_team]
        return [team for team in teams if any(matches(each, names) for each in team.projects)]

    def require_open(self, entry: VaultEntry, project: ProjectNames) -> None:
        """Raise VaultError if a vault refuses a project's memories."""
        self.require_own(entry)
        refusal = self._refusal(entry, project)
        if refusal:
            raise VaultError("excluded", f"the project {project.scope} is excluded", refusal)

    def require_own(self, entry: VaultEntry) -> None:
        if self.is_team(entry):
            message = f"{entry.root} is a team vault, which gets only what is shared"
            raise VaultError("team_vault", message, "remember it, then: vault-tool share ID")

    def refuses(self, entry: VaultEntry, scope: str) -> bool:
        """Whether an `exclude` keeps the project with this scope out of a vault."""
        if not self.config.exclude and not self._policy(entry).exclude:
            return False
        return self._refusal(entry, self.project_named(scope)) is not None

    def project_named(self, scope: str) -> ProjectNames:
        return project_named(scope, self.checkouts)

    def is_team(self, entry: VaultEntry) -> bool:
        is_marked = LocalState.of_vault(entry.root).has(StateFile.IS_TEAM_VAULT)
        return entry.is_team or is_marked or self._policy(entry).team

    @cached_property
    def checkouts(self) -> list[Checkout]:
        return known_checkouts()

    def _refusal(self, entry: VaultEntry, project: ProjectNames) -> str | None:
        """Return what to tell the user if an `exclude` keeps a project out of a vault."""
        names = [*self._names_of(project), *project.lesser_names]
        own_patterns = [pattern for pattern in entry.projects if matches(pattern, names)]
        for pattern in self.config.exclude:
            # A vault that was added for excluded projects takes them.
            is_overruled = any(covers(pattern, own) for own in own_patterns)
            if matches(pattern, names) and not is_overruled:
                return f"to change that, remove {pattern!r} from `exclude` in {config_file()}"
        policy_file = entry.root / POLICY_FILE
        for pattern in self._policy(entry).exclude:
            if not matches(pattern, names):
                continue
            home = self.matching_home(project)
            if not home.is_at(entry.root):
                return f"use its own vault: --vault {home.name}"
            return (
                "add its vault: vault-tool vaults add NAME PATH --remote URL "
                f"--projects {pattern!r}; or take it out of `exclude` in {policy_file}"
            )
        return None

    def _names_of(self, project: ProjectNames) -> list[str]:
        """Return a project's names, with those that `project merge` has joined to it.

        A team vault has no say, or a teammate could decide where private notes go.
        """
        names = [project.scope, *project.names]
        for entry in self.own:
            if self._is_readable(entry):
                names += self._policy(entry).names_of(project.scope)
        return names

    def _is_readable(self, entry: VaultEntry) -> bool:
        try:
            self._policy(entry)
        except VaultError:
            return False
        return True

    def _policy(self, entry: VaultEntry) -> Policy:
        if entry.root not in self._policies:
            path = entry.root / POLICY_FILE
            try:
                self._policies[entry.root] = read_boundaries(path.read_bytes())
            except OSError:
                self._policies[entry.root] = Policy()
            except ValueError as error:
                message = f"{path} cannot be read, so what it excludes is not known: {error}"
                raise VaultError("config", message, "correct that file") from None
        return self._policies[entry.root]
