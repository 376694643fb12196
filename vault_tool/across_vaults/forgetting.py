"""Follows a memory that is forgotten or made sensitive to the other places that have its text."""

from collections.abc import Collection

from vault_tool.capture.echoes import recaps_that_repeat
from vault_tool.memory.audience import SENSITIVE
from vault_tool.memory.ids import title_key
from vault_tool.memory.layout import id_in_path, kind_of, purge_tombstone
from vault_tool.memory.merge import same_text
from vault_tool.memory.record import Memory
from vault_tool.store import lifecycle
from vault_tool.store.transaction import Transaction
from vault_tool.sync.keeping_back import uncommitted_excluded
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces


def forget(workspace: Workspace, transaction: Transaction, ids: Collection[str]) -> list[Memory]:
    """Forget these memories, and make the recaps that repeat them sensitive."""
    memories = remove(workspace, transaction, ids)
    recaps = set(recaps_that_repeat(transaction, memories)) - set(ids)
    transaction.tighten(recaps, SENSITIVE)
    return memories


def remove(workspace: Workspace, transaction: Transaction, ids: Collection[str]) -> list[Memory]:
    """Replace memories with tombstones.

    One that was kept back from the remote gets a tombstone that does not spell out its title.
    """
    memories = lifecycle.forget(transaction, ids)
    committed = workspace.tree.committed_snapshot().contents
    kept_back = uncommitted_excluded(workspace.tree, workspace.config)
    for memory in memories:
        if memory.id not in committed and memory.path in kept_back:
            for path in list(transaction.changes):
                if kind_of(path) == "tombstone" and id_in_path(path) == memory.id:
                    del transaction.changes[path]
            versions = list(memory.source_digests)
            transaction.changes |= purge_tombstone(memory.id, versions, transaction.now)
    return memories


def hide_recaps_of(transaction: Transaction, memory: Memory) -> None:
    """If a memory has just been written as sensitive, make the recaps that repeat it so too."""
    if memory.privacy != SENSITIVE or not transaction.changes:
        return
    contents = transaction.contents
    ids = set(memory.supersedes) | {memory.id}
    for memory_id in list(ids):
        ids.update(contents.with_predecessors(memory_id))
    versions = [memory, *transaction.view.memories(contents.memories_among(ids))]
    transaction.tighten(recaps_that_repeat(transaction, versions), SENSITIVE)


def vaults_with_a_copy(vaults: Workspaces, holder: Workspace, memory: Memory) -> list[Workspace]:
    """Return the owner's other vaults that have the same memory, as after a project's new home."""
    if holder.tree.is_team:
        return []
    own = [entry for entry in vaults.router.in_use if not entry.is_team]
    found = []
    for snapshot in vaults.snapshots_of_others(holder, own):
        is_there = memory.id in snapshot.contents.memories
        if is_there and (memory.source or same_text(memory, snapshot.memory(memory.id))):
            found.append(vaults.open(vaults.router.named(snapshot.vault)))
    return found


def shared_copies(vaults: Workspaces, memories: Collection[Memory]) -> list[Memory]:
    """Return the memories of team vaults that have the title and the project of one of these."""
    holders = {memory.vault for memory in memories}
    teams = [entry for entry in vaults.router.known if entry.is_team and entry.name not in holders]
    names = {(memory.scope, title_key(memory.title)) for memory in memories}
    copies = []
    for snapshot in vaults.snapshots_that_work(teams):
        for scope, title in sorted(names):
            namesakes = snapshot.contents.namesakes(title)
            copies += snapshot.memories(each.id for each in namesakes if each.scope == scope)
    return copies
