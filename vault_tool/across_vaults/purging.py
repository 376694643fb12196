"""Works out what a purge would take, from which vault, and what it could not reach."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vault_tool.across_vaults.forgetting import shared_copies
from vault_tool.errors import VaultError
from vault_tool.memory.link_text import linked_ids
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line, without_repeats
from vault_tool.sync.purge import Past
from vault_tool.sync.remote import remote_name
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces

_SHORTEST_QUOTE = 20  # characters; two notes can have a shorter line in common by chance


@dataclass(frozen=True)
class Purge:
    """What a purge did, or in a dry run would do."""

    vault: str
    remote: str | None
    titles: dict[str, str]
    """The last title of each memory, by its id."""
    cannot_reach: list[str]
    dry_run: bool
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {"purged": sorted(self.titles)} | vars(self)


class _Target(NamedTuple):
    workspace: Workspace
    past: Past
    ids: set[str]

    def has_purged(self, ids: set[str]) -> bool:
        return not self.ids and any(map(self.workspace.snapshot().contents.was_purged, ids))

    @property
    def has_only_history(self) -> bool:
        return not self.workspace.snapshot().contents.memories_among(self.ids)


def plan_purge(vaults: Workspaces, prefixes: Sequence[str], scope: str | None) -> Purge:
    """Plan to purge the memories with these ids, or else those of the project ``scope``."""
    targets = vaults.each(
        vaults.router.in_use, lambda workspace: _target_in(workspace, prefixes, scope)
    )
    vaults.require_no_problem("To purge one of the others, name it with --vault.")
    workspace, past, ids = _the_one_meant(targets, scope or " ".join(prefixes))
    for prefix in prefixes:
        if not any(memory_id.startswith(prefix) for memory_id in ids):
            message = f"the vault {workspace.entry.name} has never had an id like {prefix!r}"
            raise VaultError("not_found", message, "purge one vault at a time")

    ids = past.with_all_versions(ids)
    texts = past.texts_of(ids)
    titles = dict.fromkeys(sorted(ids), "")
    for memory in reversed(texts):
        titles[memory.id] = memory.title
    beyond = _beyond_reach(vaults, workspace, texts, scope)
    return Purge(workspace.entry.name, remote_name(workspace.tree), titles, beyond, dry_run=True)


def _target_in(workspace: Workspace, prefixes: Sequence[str], scope: str | None) -> _Target:
    past = Past(workspace.tree)
    ids = past.ids_in_project(scope)
    for prefix in prefixes:
        matches = {memory_id for memory_id in past.scopes if memory_id.startswith(prefix)}
        if prefix in matches:
            matches = {prefix}
        if matches and not matches <= past.with_all_versions([min(matches)]):
            listed = "\n  ".join(sorted(matches))
            message = f"{len(matches)} ids start with {prefix!r}:\n  {listed}"
            raise VaultError("ambiguous_id", message, "give more of the id")
        ids |= matches
    return _Target(workspace, past, ids)


def _the_one_meant(targets: list[_Target], asked_for: str) -> _Target:
    """Pick the vault, or raise VaultError if there is any doubt.

    After a move it is the vault that was left, and never the new home. A team's is picked only if
    none of the owner's own has ever had these memories.
    """
    holders = [target for target in targets if target.ids]
    if not holders:
        message = f"no memory, past or present, matches {asked_for}"
        raise VaultError("not_found", message, "vault-tool list --all")
    own = [target for target in holders if not target.workspace.tree.is_team]
    left_behind = [target for target in own if target.has_only_history]
    likely = left_behind or own or holders

    # The same command, run again, must not go on to the new home.
    is_repeated = not left_behind and any(each.has_purged(likely[0].ids) for each in targets)
    if len(likely) > 1 or is_repeated:
        names = " and ".join(target.workspace.entry.name for target in holders)
        message = f"it is not clear which vault to purge. These memories are in: {names}"
        raise VaultError("usage", message, "name the vault with --vault")
    return likely[0]


def _beyond_reach(
    vaults: Workspaces, workspace: Workspace, texts: list[Memory], scope: str | None
) -> list[str]:
    places = []
    if remote_name(workspace.tree):
        places += [
            "The host's caches, forks, pull requests and backups. Ask the host to clear them.",
            "A server that refuses force-pushes, as vault-tool's own `pre-receive` hook does. "
            "Then nothing is purged.",
            "Other machines, until each runs `vault-tool sync --accept-purge`.",
            "Machines on an older version of vault-tool, which must upgrade or clone afresh.",
        ]
    for source in without_repeats(memory.source for memory in texts if memory.source):
        places.append(f"The source file that it was imported from: {source}")
    places.append("Exports, built wikis, and past conversations with their captured evidence.")
    if any("![" in memory.body for memory in texts):
        places.append("The images and other files that these memories embed.")
    if scope:
        places.append("The project's name, where `vault.toml` has it.")
    for copy in shared_copies(vaults, texts):
        if copy.vault != workspace.entry.name:
            places.append(f"The team's copy: vault-tool purge {copy.id} --vault {copy.vault}")
    for memory_id in _quoting(workspace, texts):
        places.append(f"{memory_id}, which has a line of the text too, or a link's label.")
    return places


def _quoting(workspace: Workspace, texts: list[Memory]) -> list[str]:
    """Return the ids of the other memories that link to these texts, or have a line of them."""
    lines: set[str] = set()
    for memory in texts:
        lines.update(map(one_line, [memory.title, *memory.body.split("\n")]))
    lines = {line for line in lines if len(line) >= _SHORTEST_QUOTE}

    snapshot = workspace.snapshot()
    ids = {memory.id for memory in texts}
    others = snapshot.contents.memories.keys() - ids
    found = []
    for memory_id in sorted(others):
        text = snapshot.read(snapshot.contents.paths[memory_id]).decode(errors="replace")
        if any(line in text for line in lines) or ids & linked_ids(text):
            found.append(memory_id)
    return found
