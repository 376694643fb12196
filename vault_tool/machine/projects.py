"""Says which project a folder belongs to."""

import os
import re
from pathlib import Path

from vault_tool.machine.files import read_text
from vault_tool.machine.remotes import scope_of_remote
from vault_tool.memory.scope import GLOBAL, encode_path, local_scope


def scope_of(folder: Path) -> str:
    """Return the scope of a folder's project: from its remote, or else from its path.

    The home folder and the root of the file system are not projects, so they give `global`.
    """
    root = project_root(folder)
    if root in (Path.home(), Path(root.anchor)):
        return GLOBAL
    return remote_scope_of(root) or local_scope_of(encode_path(str(root)))


def remote_scope_of(checkout: Path) -> str | None:
    git_dir = _git_dir(checkout)
    if not git_dir:
        return None
    return scope_of_remote(git_dir)


def local_scope_of(encoded_path: str) -> str:
    return local_scope(encoded_path, encode_path(str(Path.home())))


def is_in_checkout(folder: Path) -> bool:
    return (project_root(folder) / ".git").exists()


def project_root(folder: Path) -> Path:
    """Return the main checkout that a folder or worktree is part of, else the folder itself."""
    root = checkout_root(folder)
    git_dir = _git_dir(root)
    if git_dir and git_dir.name == ".git":
        return git_dir.parent
    return root


def checkout_root(folder: Path) -> Path:
    """Return the top of the checkout or worktree that a folder is in, else the folder itself."""
    folder = Path(os.path.abspath(folder))
    for candidate in (folder, *folder.parents):
        if candidate == Path.home():  # dotfiles kept in git do not make all of home one project
            break
        if _git_dir(candidate):
            return candidate
    return folder


def _git_dir(folder: Path) -> Path | None:
    """Return the folder's own `.git`, or for a worktree that of its main checkout."""
    marker = folder / ".git"
    if os.path.isdir(marker):
        return marker
    link = re.match(r"gitdir: *(.+)", read_text(marker))
    if not link:
        return None
    own = folder / link[1].strip()
    # A submodule has no `commondir` file, so for a submodule `shared` is the same as `own`.
    shared = own / read_text(own / "commondir").strip()
    return Path(os.path.normpath(shared))
