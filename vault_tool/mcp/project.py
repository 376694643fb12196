"""Works out in which folder the agent works, from what its client says."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from vault_tool.errors import VaultError


def pick_folder(given: Path | None, roots: Sequence[Path], started_in: Path | None) -> Path | None:
    """Return the agent's folder, or None if any answer would be a guess.

    ``given`` is from `--project`. ``started_in`` is the folder that the client announced, or else
    the server's own. It counts only if it agrees with the roots, since those are asked anew for
    each call.
    """
    real_roots = {_real(root) for root in roots}
    if given:
        # Among several open folders, an editor's `${workspaceFolder}` is merely the first.
        if len(real_roots) > 1 and _real(given) in real_roots:
            return None
        return given
    if not roots:
        return started_in
    if started_in and any(_real(started_in).is_relative_to(root) for root in real_roots):
        return started_in
    if len(real_roots) == 1:
        return roots[0]
    return None


def folder_of_option(text: str | None) -> Path | None:
    """Read `--project`. Return None if a client was to fill it in, and had no project to name.

    Such a client leaves its variable as it is, or makes it empty, or makes it the home folder.
    """
    if not text or "${" in text:
        return None
    folder = Path(os.path.abspath(_as_path(text)))
    if _real(folder) in (_real(Path.home()), Path(folder.anchor)):
        return None
    return folder


def folder_of_argument(text: str) -> Path:
    """Read a tool's `project`. A relative path is refused, as the server may run anywhere."""
    folder = _as_path(text)
    fix = "give `project` the absolute path of the folder that you work in"
    if not folder.is_absolute():
        raise VaultError("usage", f"{text!r} is not an absolute path", fix)
    if not os.path.isdir(folder):
        raise VaultError("not_found", f"there is no folder {text!r}", fix)
    return folder


def folder_of_root(uri: str) -> Path:
    """Turn a root's `file:` URI into a path. A host in it names a Windows share."""
    parts = urlsplit(uri)
    path = unquote(parts.path, errors="surrogateescape")
    if parts.netloc not in ("", "localhost"):
        path = f"//{parts.netloc}{path}"
    return _as_path(path)


def _as_path(text: str) -> Path:
    """Read a path as editors write it, which may be `~/shop`, or `/c:/shop` on Windows."""
    return Path(os.path.expanduser(re.sub(r"^/(?=[A-Za-z]:)", "", text)))


def _real(folder: Path) -> Path:
    return Path(os.path.realpath(folder))
