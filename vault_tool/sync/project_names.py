"""Lists a vault's projects, and merges two names that mean the same project."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, replace
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.checkouts import vacated
from vault_tool.machine.routing import Router
from vault_tool.machine.vaults import VaultEntry
from vault_tool.memory.layout import kind_of
from vault_tool.memory.merge import keep_beside, same_text
from vault_tool.memory.record import by_age
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.tidy import sorted_union
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction


@dataclass(frozen=True)
class Project:
    scope: str
    aliases: list[str]
    live: int
    """How many live memories it has."""
    excluded: bool
    vault: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class MergedProject:
    scope: str
    alias: str
    retired: list[str]
    """The ids of the older copies of notes that had been imported under both names."""
    has_conflicts: bool
    """Whether a retired copy had a different text, which was kept aside as a conflict."""

    def to_json(self) -> dict[str, Any]:
        return {"scope": self.scope, "alias": self.alias, "retired": self.retired}


def list_projects(snapshot: Snapshot, router: Router, entry: VaultEntry) -> list[Project]:
    contents, policy = snapshot.contents, snapshot.policy
    live = Counter(policy.project_of(outline.scope) for outline in contents.live())
    scopes = {policy.project_of(outline.scope) for outline in contents.memories.values()}
    projects = []
    for scope in sorted(scopes):
        aliases = [name for name in policy.names_of(scope) if name != scope]
        is_excluded = router.refuses(entry, scope)
        projects.append(Project(scope, aliases, live[scope], is_excluded, entry.name))
    return projects


def merge_projects(transaction: Transaction, old: str, new: str) -> MergedProject:
    """Make ``old`` another name for ``new``."""
    policy, contents = transaction.view.policy, transaction.contents
    if GLOBAL in (old, new) or old == new:
        raise VaultError("usage", "name two different projects", "vault-tool project list")
    names = {*policy.names_of(old), *policy.names_of(new)}
    if not contents.has_memories_in(names):
        message = f"neither {old} nor {new} has a memory"
        raise VaultError("not_found", message, "vault-tool project list")
    if new.startswith("local/") and not contents.has_memories_in([new]):
        raise VaultError("not_found", f"there is no project {new}", "vault-tool project list")
    return _join(transaction, names, old, new)


def renames_to_follow(snapshot: Snapshot, router: Router, scope: str) -> list[str]:
    """Return a project's former scopes that have memories here, and are not yet names of it.

    One that another checkout still has, or that was merged elsewhere, is another project's. That
    is so for a template, whose copies are each given a remote of their own.
    """
    policy = snapshot.policy
    former_scopes = router.project_named(scope).former_scopes
    found = []
    for former in vacated(former_scopes):
        is_free = policy.project_of(former) in former_scopes
        is_joined = policy.project_of(former) == policy.project_of(scope)
        if is_free and not is_joined and snapshot.contents.has_memories_in([former]):
            found.append(former)
    return found


def follow_rename(transaction: Transaction, former_scopes: list[str], scope: str) -> None:
    """Make a project's former scopes other names for its present one."""
    names = {*transaction.view.policy.names_of(scope)}
    for former in former_scopes:
        names.update(transaction.view.policy.names_of(former))
    _join(transaction, names, former_scopes[0], scope)


def _join(transaction: Transaction, names: set[str], old: str, new: str) -> MergedProject:
    contents = transaction.contents
    with transaction.editing_policy() as document:
        aliases = document.setdefault("aliases", {})
        aliases.pop(new, None)
        for name in sorted(names - {new}):
            aliases[name] = new
    ids_by_source = defaultdict(list)
    for outline in contents.live():
        if outline.scope in names and outline.source:
            ids_by_source[outline.source].append(outline.id)
    retired = []
    for ids in ids_by_source.values():
        if len(ids) > 1:
            retired += _keep_the_newest(transaction, ids)
    transaction.message = f"Merge the project {old} into {new}"
    has_conflicts = any(kind_of(path) == "conflict" for path in transaction.changes)
    return MergedProject(new, old, retired, has_conflicts)


def _keep_the_newest(transaction: Transaction, twin_ids: list[str]) -> list[str]:
    """Have the newest import of a note supersede the other imports, and return their ids.

    The choice does not depend on which project name is kept. So two machines that merge the names
    in opposite directions cannot retire both copies.
    """
    twins = sorted(map(transaction.memory, twin_ids), key=by_age)
    older, newest = twins[:-1], twins[-1]
    older_ids = [twin.id for twin in older]
    all_versions = sorted_union(*[twin.source_digests for twin in twins])
    newest = replace(newest, source_digests=all_versions)
    kept = transaction.add(newest, sorted_union(newest.supersedes, older_ids))
    for twin in older:
        if not same_text(twin, kept):
            transaction.changes |= keep_beside(kept, twin)
    return older_ids
