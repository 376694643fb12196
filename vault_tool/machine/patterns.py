"""Patterns that pick projects, by their remote or their folder, in the forms that people paste."""

import os
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from vault_tool.machine.remotes import scopes_of_address
from vault_tool.memory.scope import GLOBAL, is_local

_FOLDER = r"[~/\\]|[A-Za-z]:[/\\]|\$\{?HOME\b|file://"
# What a browser's address has after the repository or the owner, and before the owner.
_PAGE_OF_A_REPOSITORY = (
    r"^([^/]+/[^/]+/.+?)/(?:-|tree|blob|pulls?|issues|commits?|actions|settings)(?:/.*)?$"
)
_PAGE_OF_AN_OWNER = r"^([^/]+)/(?:orgs|groups)/([^/]+)(?:/repositories$|/people$)?"


def matches(pattern: str, names: Iterable[str]) -> bool:
    """Whether a pattern picks any of these scopes and folders, or something that holds one."""
    is_for_folders, globs = is_folder(pattern), _globs_of(pattern)
    for name in names:
        if is_folder(name) != is_for_folders:
            continue
        name = _comparable(name)
        for glob in globs:
            if name == glob or fnmatchcase(name, glob) or fnmatchcase(name, f"{glob}/*"):
                return True
    return False


def covers(wide: str, narrow: str) -> bool:
    """Whether the pattern ``wide`` picks all that the pattern ``narrow`` does."""
    return matches(wide, _globs_of(narrow)[:1])


def is_folder(text: str) -> bool:
    return bool(re.match(_FOLDER, text.strip()))


def portable(pattern: str) -> str:
    """Write a pattern that was typed so that it means the same in any folder, on any machine.

    A shell has expanded `~` by now, and an address may have a password in it.
    """
    pattern = pattern.strip()
    is_relative = pattern.startswith(".") or ("/" in pattern and os.path.isdir(pattern))
    if not is_folder(pattern) and not is_relative:
        return re.sub(r"(https?://)[^/]*@", r"\1", pattern)
    return with_tilde(Path(os.path.abspath(_expanded(pattern))))


def with_tilde(folder: Path) -> str:
    if folder.is_relative_to(Path.home()):
        return Path("~", folder.relative_to(Path.home())).as_posix()
    return folder.as_posix()


def _address_globs(address: str) -> list[str]:
    """Turn an HTTPS or SSH address, of a repository, an owner or a whole host, into globs."""
    if "://" in address:
        address = re.sub(r"[?#].*", "", address)
    whole_host = address + ("*" if address.endswith((":", "/")) else "/*")
    globs = []
    for scope in scopes_of_address(address) or scopes_of_address(whole_host):
        globs.append(re.sub(_PAGE_OF_A_REPOSITORY, r"\1", scope))
        globs.append(re.sub(_PAGE_OF_AN_OWNER, r"\1/\2", scope))
    return globs


def _name_globs(pattern: str) -> list[str]:
    name = _comparable(pattern).removeprefix("www.").removesuffix(".git")
    globs = [name, _comparable(pattern)]
    has_host = "." in name.partition("/")[0] or is_local(name) or name in ("local", GLOBAL)
    if not has_host:  # an owner alone, or `owner/repository`, on any host
        globs.append(f"*/{name}")
    return globs


def _folder_globs(pattern: str) -> list[str]:
    folder = (
        _expanded(pattern).replace("\\", "/").rstrip("/").removesuffix("/**").removesuffix("/*")
    )
    return [os.path.normpath(folder), os.path.realpath(folder)]


def _globs_of(pattern: str) -> list[str]:
    """Return the globs that a pattern stands for. Each also picks all that is under it."""
    pattern = pattern.strip()
    if is_folder(pattern):
        globs = _folder_globs(pattern)
    elif ":" in pattern:
        globs = _address_globs(pattern)
    else:
        globs = _name_globs(pattern)
    return [_comparable(glob).removesuffix("/**").removesuffix("/*") for glob in globs]


def _expanded(folder: str) -> str:
    return os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", folder.removeprefix("file://")))


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower().replace("\\", "/").rstrip("/")
