"""Adds a vault to this machine, and has the default vault refuse that vault's projects."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.patterns import covers, portable
from vault_tool.machine.routing import Router
from vault_tool.machine.vaults import VALID_NAME, VaultEntry, save_entry
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.scope import remote_scope, split_remote
from vault_tool.memory.tidy import without_repeats
from vault_tool.memory.times import Clock
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.init import init
from vault_tool.sync.remote import remote_name, remote_url
from vault_tool.workspace import Workspace


@dataclass(frozen=True)
class ListedVault:
    name: str
    path: str
    projects: list[str]
    team: bool
    exists: bool
    remote: str | None
    notices: list[str] = field(default_factory=list)
    """What the owner should know after adding or removing it."""

    @classmethod
    def of(cls, entry: VaultEntry, clock: Clock) -> "ListedVault":
        remote = remote_name(WorkTree(entry.root, clock)) if entry.exists else None
        projects = list(entry.projects)
        return cls(entry.name, str(entry.root), projects, entry.is_team, entry.exists, remote)

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def add_vault(router: Router, entry: VaultEntry, url: str | None, clock: Clock) -> VaultEntry:
    """Create or clone a vault, and list it. For a listed one, this adds to its patterns."""
    if entry.name == DEFAULT_VAULT or not re.fullmatch(VALID_NAME, entry.name):
        fix = "use letters, digits and dashes, as in `work`"
        raise VaultError("usage", f"a vault cannot be named {entry.name!r}", fix)
    entry = entry._replace(projects=checked_patterns(entry.projects))
    own_url = url
    if not url and entry.exists:
        own_url = remote_url(WorkTree(entry.root, clock))
    for other in router.known:
        if other.name != entry.name:
            _require_apart(entry, own_url, other, clock)
        elif entry.is_team and not other.is_team:
            message = f"{entry.name} is a vault of your own, and cannot become a team's"
            raise VaultError("usage", message, "give the team vault another name and folder")
        elif other.is_at(entry.root) or not other.exists:
            projects = tuple(without_repeats(other.projects + entry.projects))
            entry = entry._replace(projects=projects, is_team=entry.is_team or other.is_team)
        else:
            message = f"the vault {entry.name} is at {other.root} already"
            raise VaultError("usage", message, "choose another name")

    try:
        init(entry.root, url, router.config, clock, for_team=entry.is_team)
    except VaultError as error:
        fix = error.fix.replace("vault-tool init --remote URL", "run this again")
        if "FOLDER" in error.fix:
            fix = "give an empty or a new folder"
        raise VaultError(error.code, error.message, fix) from None
    entry = entry._replace(is_team=entry.is_team or WorkTree(entry.root, clock).is_team)
    save_entry(entry)
    return entry


def checked_patterns(patterns: Sequence[str]) -> tuple[str, ...]:
    patterns = ",".join(patterns).split(",") if patterns else []
    if not all(pattern.strip() and pattern.isprintable() for pattern in patterns):
        fix = "give an address, an owner or a folder, such as github.com/employer"
        raise VaultError("usage", "a pattern is empty, or has a control character", fix)
    return tuple(without_repeats(map(portable, patterns)))


def exclude(workspace: Workspace, patterns: Sequence[str]) -> list[str]:
    """Add patterns to a vault's `exclude`, and return those that it did not have."""
    with workspace.writing() as transaction:
        known = transaction.view.policy.exclude
        new = [pattern for pattern in without_repeats(patterns) if pattern not in known]
        if new:
            transaction.message = "Exclude projects"
            with transaction.editing_policy() as document:
                document.setdefault("exclude", []).extend(new)
    return new


def unshared_patterns(router: Router, entry: VaultEntry) -> list[str]:
    """Return the patterns of a vault of the owner's that no `exclude` backs up."""
    if entry.is_team:
        return []
    unshared = []
    for pattern in entry.projects:
        if not any(covers(wide, pattern) for wide in router.exclusions):
            unshared.append(pattern)
    return unshared


def is_catch_all(pattern: str) -> bool:
    """Whether a pattern takes every project. In a synced `exclude` it would stop all machines."""
    return covers(pattern, "~") or covers(pattern, "any.invalid/owner/repository")


def misplaced(router: Router, snapshot: Snapshot) -> list[str]:
    """Say which of a vault's projects have their home in another vault, and how to move each."""
    if len(router.own) == 1 or snapshot.is_team:
        return []
    policy = snapshot.policy
    counts = Counter(policy.project_of(outline.scope) for outline in snapshot.contents.live())
    lines = []
    for scope, count in sorted(counts.items()):
        home = router.matching_home(router.project_named(scope))
        if home is not router.known[0] and home.name != snapshot.vault:
            lines.append(
                f"{scope} belongs in {home.name}, and {snapshot.vault} has {count} of its notes. "
                f"To move them: vault-tool move --project {scope} --to {home.name}"
            )
    return lines


def _require_apart(entry: VaultEntry, url: str | None, other: VaultEntry, clock: Clock) -> None:
    """Two vaults that share a folder or a remote would hold each other's notes."""
    one, two = entry.root.resolve(), other.root.resolve()
    if one.is_relative_to(two) or two.is_relative_to(one):
        message = f"{entry.root} overlaps with the vault {other.name}, at {other.root}"
        raise VaultError("usage", message, "choose a folder of its own")
    if url and other.exists:
        other_url = remote_url(WorkTree(other.root, clock))
        if other_url and _repository_of(url) == _repository_of(other_url):
            message = f"the vault {other.name} syncs with that remote already"
            raise VaultError("usage", message, "give each vault a repository of its own")


def _repository_of(url: str) -> str:
    host_and_path = split_remote(url)
    if host_and_path:
        return remote_scope(*host_and_path)
    return str(Path(url.removeprefix("file://")).expanduser().resolve())
