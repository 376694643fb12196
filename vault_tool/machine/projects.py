"""Which project a folder belongs to, found by reading files: the hook starts no git process."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from vault_tool.memory.scope import GLOBAL, encode_path, local_scope, remote_scope, split_remote

CLAUDE_NAME_LIMIT = 200  # a longer name is cut here, and a hash is added


def scope_of(folder: Path) -> str:
    """The checkout's remote, else a local name. The home folder is no project."""
    root = project_root(folder)
    if root in (Path.home(), Path(root.anchor)):
        return GLOBAL
    return _remote_scope_of(root) or local_scope_of(encode_path(str(root)))


def local_scope_of(encoded: str) -> str:
    return local_scope(encoded, encode_path(str(Path.home())))


def scope_of_claude_project(encoded: str) -> str:
    checkouts = map(_remote_scope_of, _folders_named(encoded))
    return next(filter(None, checkouts), None) or local_scope_of(encoded)


def project_root(folder: Path) -> Path:
    """The main checkout that a folder or worktree is part of, else the folder itself."""
    root = checkout_root(folder)
    git_dir = _git_dir(root)
    return git_dir.parent if git_dir and git_dir.name == ".git" else root


def checkout_root(folder: Path) -> Path:
    """The top of the checkout or worktree that a folder is in, else the folder itself."""
    folder = Path(os.path.abspath(folder))
    for candidate in (folder, *folder.parents):
        if candidate == Path.home():  # dotfiles kept in git do not make all of home one project
            break
        if _git_dir(candidate):
            return candidate
    return folder


def _git_dir(folder: Path) -> Path | None:
    marker = folder / ".git"
    if os.path.isdir(marker):
        return marker
    if link := re.match(r"gitdir: *(.+)", _read(marker)):
        own = folder / link[1].strip()
        return Path(os.path.normpath(own / _read(own / "commondir").strip()))
    return None


def _remote_scope_of(root: Path) -> str | None:
    git_dir = _git_dir(root)
    if not git_dir:
        return None
    config = _read(git_dir / "config")
    urls = dict(reversed(_settings(config, "remote", "url")))
    url = urls.get("origin") or (urls[min(urls)] if urls else "")
    shortcuts = _settings(_read(Path.home() / ".gitconfig") + config, "url", "insteadof")
    for base, shortcut in sorted(shortcuts, key=lambda pair: -len(pair[1])):
        # Only a shorthand such as `gh:` is expanded: a mirror must not rename the project.
        if url.startswith(shortcut) and "." not in shortcut:
            url = base + url.removeprefix(shortcut)
            break
    remote = split_remote(url)
    if not remote:
        return None
    host, path = remote
    return remote_scope(host if url.startswith("http") else _ssh_host(host), path)


def _settings(config: str, section: str, key: str) -> list[tuple[str, str]]:
    """Each value of ``key`` in a git config, with the name of its subsection."""
    blocks = re.findall(rf'(?im)^\s*\[{section} "(.+)"\]((?:\n(?!\s*\[).*)*)', config)
    setting = rf'(?im)^\s*{key}\s*=\s*"?([^"\s]+)'
    return [(name, value) for name, block in blocks for value in re.findall(setting, block)]


def _ssh_host(alias: str) -> str:
    """The host behind an alias in ``~/.ssh/config``."""
    patterns: list[str] = []
    for key, value in _ssh_lines(Path.home() / ".ssh" / "config"):
        if key in ("host", "match"):
            patterns = value.split() if key == "host" else []
        elif key == "hostname" and any(fnmatchcase(alias, pattern) for pattern in patterns):
            is_address = not re.search("[a-zA-Z]", value)
            return alias if is_address and "." in alias else value.replace("%h", alias)
    return alias


def _ssh_lines(path: Path, depth: int = 0) -> list[tuple[str, str]]:
    lines = []
    for key, value in re.findall(r"(?m)^[ \t]*(\w+)[ \t=]+(.*\S)", _read(path)):
        if key.lower() == "include" and depth < 3:
            from glob import glob

            for name in sorted(glob(str(Path.home() / ".ssh" / os.path.expanduser(value)))):
                lines += _ssh_lines(Path(name), depth + 1)
        else:
            lines.append((key.lower(), value.strip('"')))
    return lines


def _folders_named(encoded: str) -> list[Path]:
    """The name cannot be decoded, so walk down the folders whose encoded paths begin it."""
    drive = re.match(r"([A-Za-z])--", encoded) if os.name == "nt" else None
    found, queue = [], [Path(f"{drive[1]}:\\" if drive else "/")]
    for folder in queue:
        try:
            names = sorted(os.listdir(folder))
        except OSError:
            continue
        for name in names:
            own = encode_path(os.path.join(folder, name))
            is_cut = len(own) > CLAUDE_NAME_LIMIT
            if own == encoded or (is_cut and encoded.startswith(own[:CLAUDE_NAME_LIMIT])):
                found.append(folder / name)
            elif encoded.startswith(own + "-"):
                queue.append(folder / name)
    return found


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except (OSError, ValueError):
        return ""
