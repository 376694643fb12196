"""Keeps a change to a memory that another machine has moved to another vault meanwhile.

A move leaves a tombstone, and a merge lets a tombstone win. So the change is first set aside in
local state, from where `across_vaults.moving` takes it to the memory's new vault.
"""

from pathlib import Path

from vault_tool.machine.files import write_json
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.layout import id_in_path
from vault_tool.store.worktree import WorkTree

MOVED_OUT = "Move memories to another vault"
"""The subject of a move's commit, which tells its tombstones from those of `forget`."""


def set_aside_edits_of_moved(tree: WorkTree, base: str, ours: str, theirs: str) -> None:
    """Needs the vault lock."""
    before = tree.snapshot_at(base)
    for mover, editor in ((ours, theirs), (theirs, ours)):
        if tree.snapshot_at(mover).contents.tombstones.keys() <= before.contents.tombstones.keys():
            continue
        edited = tree.snapshot_at(editor)
        ids = _moved_out(tree, base, mover) - _moved_out(tree, base, editor)
        for memory_id in before.contents.memories_among(ids):
            path = before.contents.paths[memory_id]
            change = {"before": before.read(path).decode()}
            if memory_id in edited.contents.memories:
                change["after"] = edited.read(path).decode()
            elif memory_id not in edited.contents.tombstones:
                continue  # its file is invalid, or was deleted by hand
            if change.get("after") != change["before"]:
                write_json(tree.state.path(StateFile.MOVED_EDITS) / f"{memory_id}.json", change)


def waiting_edits(state: LocalState) -> list[Path]:
    """Return each change's file. It has the text `before`, and `after` unless it was forgotten."""
    return sorted(state.path(StateFile.MOVED_EDITS).glob("*.json"))


def _moved_out(tree: WorkTree, base: str, tip: str) -> set[str]:
    options = (f"--grep=^{MOVED_OUT}$", "--no-show-signature", "--format=", "--name-only")
    paths = tree.git.run("log", "--full-history", *options, f"{base}..{tip}", "--", "forgotten")
    return set(map(id_in_path, paths.split()))
