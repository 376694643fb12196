"""Merges what git could not apply to a memory, as after `git stash pop`.

Git is told to write no conflict markers into a memory. So it leaves the file as it was, and the
change is only in the staging area, where nobody would look for it.
"""

from collections import defaultdict

from vault_tool.machine.files import write_file
from vault_tool.memory.layout import kind_of
from vault_tool.memory.merge import merge_file
from vault_tool.store.worktree import WorkTree

_BASE, _OURS, _THEIRS = "1", "2", "3"  # git's numbers for the stages of a file


def merge_unapplied(tree: WorkTree) -> list[str]:
    """Turn each such change into a hand edit, and return a notice for it. Needs the vault lock."""
    if not tree.has_edits():
        return []
    stages: dict[str, dict[str, str]] = defaultdict(dict)
    for line in tree.git.items("ls-files", "-z", "--unmerged"):
        entry, _, path = line.partition("\t")
        _mode, oid, stage = entry.split()
        stages[path][stage] = oid

    notices = []
    for path, oids in stages.items():
        is_untouched = _OURS in oids and tree.oid(path) == oids[_OURS]
        if not kind_of(path) or not is_untouched or _THEIRS not in oids:
            continue
        base = tree.git.blob(oids[_BASE]) if _BASE in oids else None
        ours, theirs = tree.git.blob(oids[_OURS]), tree.git.blob(oids[_THEIRS])
        for merged_path, data in merge_file(path, base, ours, theirs).items():
            write_file(tree.root / merged_path, data or b"")
        tree.git.run("reset", "--quiet", "--", path)
        notices.append(f"{path} was merged with the change that git could not apply to it.")
    return notices
