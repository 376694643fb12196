"""Keeps the memories of excluded projects off the remote, if they were written all the same.

That happens by a hand edit, or when a machine writes before another machine's `exclude` has reached
it. Such a memory stays in the vault's folder, uncommitted, until its owner moves or forgets it.
"""

from functools import cache, partial

from vault_tool.machine.config import Config
from vault_tool.machine.routing import Router
from vault_tool.machine.state import StateFile
from vault_tool.machine.vaults import entry_at
from vault_tool.memory.layout import Changes, id_in_path, kind_of, purge_tombstone
from vault_tool.memory.outline import Outline
from vault_tool.store import journal
from vault_tool.store.commits import write_commit
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree


def uncommitted_excluded(tree: WorkTree, config: Config) -> list[str]:
    """Return the paths of the uncommitted texts of excluded projects, with their records."""
    committed, working = tree.committed_snapshot(), tree.working_snapshot()
    if working is committed:
        return []
    ids = _new_and_excluded(tree, config, list(working.contents.memories.values()), committed)
    ids = _with_successors(working, ids)
    return [path for path in working.paths_differing_from(committed) if id_in_path(path) in ids]


def keep_back_excluded(tree: WorkTree, config: Config, tip: str | None) -> None:
    """Take excluded text out of the commits after ``tip``. Needs the vault lock.

    If there is any, those commits are replaced with one that has everything else.
    """
    head = tree.head()
    committed, pushed = tree.snapshot_at(head), tree.snapshot_at(tip)
    if not head or head == tip or not (config.exclude or committed.policy.exclude):
        return
    written = []
    for file in tree.git.files_written_by(head, "--not", *filter(None, [tip])):
        outline = committed.check_stored(file.path, file.blob).outline
        if outline and outline.scope:
            written.append(outline)
    ids = _with_successors(committed, _new_and_excluded(tree, config, written, pushed))
    if not ids:
        return

    forgotten = ids & committed.contents.tombstones.keys()
    kept_back = []
    changes: Changes = {}
    for path in committed.paths_differing_from(pushed):
        memory_id = id_in_path(path)
        if memory_id in ids - forgotten:
            kept_back.append(path)
        elif memory_id in forgotten and memory_id not in pushed.contents:
            changes[path] = None  # its id spells out a title that the remote has never had
            if kind_of(path) == "tombstone":
                versions = committed.contents.tombstones[memory_id].source_digests
                changes |= purge_tombstone(memory_id, versions, tree.clock())
    target = committed.with_paths_from(pushed, kept_back).with_changes(changes)
    new = tip
    if not new or target.files != pushed.files:
        new = write_commit(tree, target, "Update the vault, without excluded projects", [tip])
    journal.advance(tree, head, new, seen={}, leave=kept_back)


def _new_and_excluded(
    tree: WorkTree, config: Config, outlines: list[Outline], known: Snapshot
) -> set[str]:
    """Return the ids of the excluded memories whose text ``known`` does not have."""
    is_excluded = cache(partial(Router(config, tree.root).refuses, entry_at(tree.root)))
    origins = tree.state.read(StateFile.ORIGINS)
    ids = set()
    for outline in outlines:
        old = known.contents.memories.get(outline.id)
        is_new_text = old is None or old.text_hash != outline.text_hash
        projects = outline.scope, origins.get(outline.id, outline.scope)
        if is_new_text and any(map(is_excluded, projects)):
            ids.add(outline.id)
    return ids


def _with_successors(snapshot: Snapshot, ids: set[str]) -> set[str]:
    """Add the later versions of these memories, which are not valid without them."""
    everything: set[str] = set()
    for memory_id in ids:
        everything.update(snapshot.contents.with_successors(memory_id))
    return everything
