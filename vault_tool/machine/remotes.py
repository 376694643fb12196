"""Finds a checkout's remote by reading git's and ssh's settings, since the hook starts no git."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from vault_tool.machine.files import read_text
from vault_tool.memory.scope import remote_scope, split_remote

_DEEPEST_INCLUDE = 3


def scope_of_remote(git_dir: Path) -> str | None:
    """Return the scope that the repository's remote gives, or None if it has none on a server."""
    config = read_text(git_dir / "config")
    url = _expand_shorthand(_remote_url(config), config)
    remote = split_remote(url)
    if not remote:
        return None
    host, path = remote
    if not url.startswith("http"):
        host = _ssh_host(host)
    return remote_scope(host, path)


def _remote_url(config: str) -> str:
    """Return the address of `origin`, else that of the remote whose name sorts first."""
    urls: dict[str, str] = {}
    for name, url in _git_settings(config, "remote", "url"):
        urls.setdefault(name, url)
    if not urls:
        return ""
    return urls.get("origin") or urls[min(urls)]


def _expand_shorthand(url: str, config: str) -> str:
    """Expand a shorthand such as `gh:` at the start of a URL, by git's `insteadOf` rules.

    A rule whose prefix has a dot is skipped: it redirects a real host to a mirror, and that must
    not rename the project.
    """
    both_configs = read_text(Path.home() / ".gitconfig") + config
    rules = _git_settings(both_configs, "url", "insteadof")
    longest_first = sorted(rules, key=lambda rule: len(rule[1]), reverse=True)
    for base, shorthand in longest_first:
        if url.startswith(shorthand) and "." not in shorthand:
            return base + url.removeprefix(shorthand)
    return url


def _git_settings(config: str, section: str, key: str) -> list[tuple[str, str]]:
    """Return the name and the value for each ``key`` under a `[section "name"]`."""
    # The groups are the name in the heading, and all the lines up to the next heading.
    heading_and_lines = rf'(?im)^\s*\[{section} "(.+)"\]((?:\n(?!\s*\[).*)*)'
    setting = rf'(?im)^\s*{key}\s*=\s*"?([^"\s]+)'
    found = []
    for name, lines in re.findall(heading_and_lines, config):
        for value in re.findall(setting, lines):
            found.append((name, value))
    return found


def _ssh_host(alias: str) -> str:
    """Return the host behind an alias in ``~/.ssh/config``."""
    patterns: list[str] = []
    for key, value in _ssh_settings(Path.home() / ".ssh" / "config", depth=0):
        if key == "host":
            patterns = value.split()
        elif key == "match":
            patterns = []
        elif key == "hostname" and any(fnmatchcase(alias, pattern) for pattern in patterns):
            is_ip_address = not re.search("[a-zA-Z]", value)
            if is_ip_address and "." in alias:  # the alias is the better name for the host
                return alias
            return value.replace("%h", alias)
    return alias


def _ssh_settings(file: Path, depth: int) -> list[tuple[str, str]]:
    """Return each key, in lower case, with its value. Included files are read in place."""
    settings = []
    for key, value in re.findall(r"(?m)^[ \t]*(\w+)[ \t=]+(.*\S)", read_text(file)):
        if key.lower() == "include" and depth < _DEEPEST_INCLUDE:
            from glob import glob  # slow to import, and seldom needed

            pattern = Path.home() / ".ssh" / os.path.expanduser(value)
            for name in sorted(glob(str(pattern))):
                settings += _ssh_settings(Path(name), depth + 1)
        else:
            settings.append((key.lower(), value.strip('"')))
    return settings
