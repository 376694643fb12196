"""Finds what is in the vault's folder or repository, and yet would not reach another machine."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from vault_tool.memory.layout import kind_of
from vault_tool.store.git import BRANCH
from vault_tool.store.worktree import WorkTree

_ATTACHMENT_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg", ".pdf")
_LARGEST_ATTACHMENT_MB = 10
_MOST_FILES_NAMED = 5


class LeftOut(NamedTuple):
    files: list[str]
    branches: list[str]
    """The other branches that have changes to memories which `main` lacks."""

    def messages(self) -> list[str]:
        notes = [path for path in self.files if path.lower().endswith(".md")]
        others = [path for path in self.files if not path.lower().endswith(".md")]
        messages = []
        if notes:
            messages.append(
                f"Neither synced nor recalled: {_listed(notes)}. "
                "To make a note a memory, move it into memories/global/ or a project's folder."
            )
        if others:
            messages.append(
                f"Not synced: {_listed(others)}. An image or PDF of up to {_LARGEST_ATTACHMENT_MB} "
                "MB syncs once a memory links to it. Add any other with git, or to .gitignore."
            )
        for branch in self.branches:
            messages.append(
                f"The branch {branch} has changes to memories, and only {BRANCH} is synced and "
                f"recalled. In the vault, merge it (git merge {branch}) or delete it."
            )
        return messages


def left_out(tree: WorkTree) -> LeftOut:
    return LeftOut(tree.unknown_files(), _branches_with_own_memories(tree))


def new_attachments(tree: WorkTree) -> list[str]:
    """Return the untracked images and PDFs that a committed memory links to."""
    candidates = [path for path in tree.unknown_files() if _can_be_attached(tree.root / path)]
    if not candidates:
        return []
    text = _lines_that_link_to_attachments(tree)
    return [path for path in candidates if _is_linked_in(text, Path(path).name)]


def _can_be_attached(file: Path) -> bool:
    if file.suffix.lower() not in _ATTACHMENT_SUFFIXES or file.is_symlink() or not file.is_file():
        return False
    return 0 < file.stat().st_size <= _LARGEST_ATTACHMENT_MB * 1_000_000


def _lines_that_link_to_attachments(tree: WorkTree) -> str:
    patterns = [f"-e{suffix}" for suffix in _ATTACHMENT_SUFFIXES]
    options = ("-h", "-i", "-F", "--no-color", "--no-line-number", "--no-column")
    return tree.git.try_run("grep", *options, *patterns, "HEAD", "--", "memories") or ""


def _is_linked_in(text: str, name: str) -> bool:
    """Whether a wikilink, a markdown link or an HTML tag ends in this file name."""
    for spelling in (name, quote(name), name.replace(" ", "%20")):
        pattern = rf"""(?:\[\[|\]\(|src=["'])(?:<|[^\])\n]*/)?{re.escape(spelling)}(?![\w.])"""
        if re.search(pattern, text):
            return True
    return False


def _branches_with_own_memories(tree: WorkTree) -> list[str]:
    main = f"refs/heads/{BRANCH}"
    options = (f"--no-merged={main}", "--format=%(refname:lstrip=2)", "refs/heads")
    branches = []
    for branch in (tree.git.try_run("for-each-ref", *options) or "").split():
        there = tree.snapshot_at(tree.git.commit_id(f"refs/heads/{branch}"))
        start = tree.snapshot_at(tree.git.try_run("merge-base", main, f"refs/heads/{branch}"))
        here = tree.snapshot_at(tree.git.commit_id(main))
        own = set(there.paths_differing_from(start)) & set(there.paths_differing_from(here))
        if any(kind_of(path) == "memory" for path in own):
            branches.append(branch)
    return branches


def _listed(paths: list[str]) -> str:
    text = ", ".join(paths[:_MOST_FILES_NAMED])
    if len(paths) > _MOST_FILES_NAMED:
        text += f" and {len(paths) - _MOST_FILES_NAMED:,} more"
    return text
