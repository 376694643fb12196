"""Works out which memories may have changed since the index was last brought up to date.

A memory's document depends on the files that have its id in their name. If it supersedes another or
is retired, it depends on other memories too, and is *tied*.
"""

from vault_tool.errors import VaultError
from vault_tool.machine.keys import load_keys
from vault_tool.memory.file_rules import RULES_VERSION
from vault_tool.memory.ids import short_hash
from vault_tool.memory.layout import id_in_path, kind_of
from vault_tool.memory.signatures import key_id
from vault_tool.recall.index.listing_writer import Mark
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree

_KINDS_THAT_CONCERN_OTHERS = ("policy", "tombstone")


def mark_of(tree: WorkTree, snapshot: Snapshot) -> Mark:
    """Describe a snapshot of the vault's folder, for `ids_changed_since`."""
    head, contents = tree.head(), snapshot.contents
    tied = []
    for outline in contents.notable_memories():
        if outline.supersedes or contents.is_retired(outline.id):
            tied.append(outline.id)
    beyond_the_files = [
        RULES_VERSION,
        list(map(key_id, load_keys())),
        snapshot.approvals.revoked_at,
    ]
    return {
        "commit": head,
        "uncommitted": snapshot.paths_differing_from(tree.snapshot_at(head)),
        "tied": tied,
        "machine": short_hash(repr(beyond_the_files).encode()),
    }


def ids_changed_since(tree: WorkTree, old: Mark, new: Mark, snapshot: Snapshot) -> set[str] | None:
    """Return the ids whose documents may differ between two marks, or None if any may.

    ``snapshot`` is the one that ``new`` describes.
    """
    if old.get("machine") != new["machine"] or snapshot.is_team:  # authors are from the history
        return None
    try:
        paths = snapshot.paths_differing_from(tree.snapshot_at(old["commit"]))
    except VaultError:  # the commit is gone
        return None
    paths += old["uncommitted"]
    if any(kind_of(path) in _KINDS_THAT_CONCERN_OTHERS for path in paths):
        return None
    if not paths:
        return set()
    return {*map(id_in_path, paths), *old["tied"], *new["tied"]}
