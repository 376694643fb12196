"""Says which project a folder belongs to."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.checkouts import Checkout, fingerprint_of, known_checkouts, recognise
from vault_tool.machine.files import read_text
from vault_tool.machine.remotes import folders_cloned_from, scope_of_remote, scopes_of_all_remotes
from vault_tool.memory.scope import GLOBAL, encode_letters, encode_path, local_scope
from vault_tool.memory.tidy import without_repeats


class ProjectNames(NamedTuple):
    """All the names of a project. Each is a scope, or the absolute path of a folder."""

    scope: str
    """The scope that its new memories get."""
    names: tuple[str, ...] = ()
    """Its folders, and the addresses of all its remotes."""
    lesser_names: tuple[str, ...] = ()
    """Names that count where no other matches: former ones, and those of checkouts around it."""
    former_scopes: tuple[str, ...] = ()
    """The scopes that its memories had before its folder or its remote was renamed."""
    is_traced: bool = True
    """False for a folder of notes whose checkout is not known, so that it could be anyone's."""


def project_at(folder: Path, *, keep_record: bool = True) -> ProjectNames:
    """Return the project that a folder is in. Its scope comes from its remote, or else its path.

    The home folder and the root of the file system are not projects, so they give `global`.
    """
    root = project_root(folder)
    if not _git_dir(root) and is_in_checkout(Path(os.path.realpath(folder))):  # a link into one
        root = project_root(Path(os.path.realpath(folder)))
    if root in (Path.home(), Path(root.anchor)):
        return ProjectNames(GLOBAL)
    checkout = recognise(_as_seen(root), keep_record=keep_record)
    names = [*checkout.names, os.path.abspath(folder), os.path.realpath(folder)]
    return project_of_checkouts(checkout.scope, [checkout._replace(names=names)], _around(root))


def project_named(scope: str, known: list[Checkout] | None = None) -> ProjectNames:
    """Return the project with this scope, with the names of its checkouts on this machine."""
    if known is None:
        known = known_checkouts()
    own = [checkout for checkout in known if checkout.scope == scope]
    renamed = [checkout for checkout in known if scope in checkout.former_scopes]
    return project_of_checkouts(scope, own or renamed)


def project_of_checkouts(
    scope: str, checkouts: list[Checkout], lesser_names: Iterable[str] = ()
) -> ProjectNames:
    names, lesser, former_scopes = [], list(lesser_names), []
    for checkout in checkouts:
        names += [checkout.scope, *checkout.names]
        lesser += checkout.former_names + checkout.former_scopes
        former_scopes += checkout.former_scopes
    return ProjectNames(scope, tuple(without_repeats(names)), tuple(lesser), tuple(former_scopes))


def scope_of(folder: Path) -> str:
    return project_at(folder).scope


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


def _as_seen(root: Path) -> Checkout:
    """Describe a checkout as it is now, without what this machine remembers of it."""
    names = without_repeats([str(root), os.path.realpath(root), *_remotes_of(root)])
    git_dir = _git_dir(root)
    scope = scope_of_remote(git_dir) if git_dir else None
    former_scopes = []
    if not scope:
        scope = local_scope_of(encode_path(str(root)))
        with_all_letters = local_scope(encode_letters(str(root)), encode_letters(str(Path.home())))
        if with_all_letters != scope:  # `code/商店` and `code/博客` both encode as `code---`
            scope, former_scopes = with_all_letters, [scope]
    return Checkout(str(root), fingerprint_of(root), scope, names, former_scopes, [])


def _remotes_of(checkout: Path) -> list[str]:
    git_dir = _git_dir(checkout)
    if not git_dir:
        return []
    return scopes_of_all_remotes(git_dir)


def _around(root: Path) -> list[str]:
    """Return the names of the checkouts that hold this one, or that it was cloned from."""
    related = []
    for parent in root.parents:
        if parent == Path.home():
            break
        if _git_dir(parent):
            related.append(parent)
    git_dir = _git_dir(root)
    for origin in folders_cloned_from(git_dir) if git_dir else []:
        related.append(origin.parent if origin.name == ".git" else origin)

    names = []
    for folder in related:
        names += [str(folder), *_remotes_of(folder)]
        for checkout in known_checkouts():
            if str(folder) in checkout.names + checkout.former_names:
                names += checkout.names + checkout.former_names
    return names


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
