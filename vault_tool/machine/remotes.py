"""Finds a checkout's remotes by reading git's and ssh's settings, since the hook starts no git.

``scope_of_remote`` gives the one name of a project. The other two functions give every name that it
could go by. They are for exclusions, where one name too many is harmless and one too few is a leak.
"""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.files import read_text
from vault_tool.memory.scope import remote_scope, split_remote

_DEEPEST_INCLUDE = 5
_SYSTEM_GIT_CONFIG = "/etc/gitconfig"
_SYSTEM_SSH_CONFIG = "/etc/ssh/ssh_config"
# A comment, a heading or a setting in a git config. A backslash also continues a value's line.
_GIT_CONFIG_PART = r"""(?sx)
    [#;] [^\n]*
  | \[ (?P<section> [\w.-]+ ) (?: [ \t]+ "(?P<name> (?: [^"\\\n] | \\. )* )" )? \]
  | (?P<key> [\w-]+ ) [ \t]* = (?P<value> (?: [^"\\#;\n]+ | \\. | "(?: [^"\\\n] | \\. )*" )* )
"""
_GIT_ESCAPES = {"\n": "", "n": "\n", "t": "\t", "b": "\b"}
_SECTIONS_READ = ("remote", "url", "include", "includeif")


class _GitSetting(NamedTuple):
    """One `key = value` under `[section "name"]`. The section and the key are in lower case."""

    section: str
    name: str
    key: str
    value: str


class _SshHostName(NamedTuple):
    """One `HostName` of an ssh config, with the `Host` or `Match` line that it is under."""

    keyword: str
    patterns: list[str]
    host: str


def scope_of_remote(git_dir: Path) -> str | None:
    """Return the scope that the repository's remote gives, or None if it has none on a server."""
    settings = _git_settings(git_dir / "config")
    url = _remote_url(settings)
    if not url:
        return None
    return _scope_of_address(url, _global_git_settings() + settings)


def scopes_of_all_remotes(git_dir: Path) -> list[str]:
    """Return every scope of every address of every remote, with ``scope_of_remote`` first."""
    settings = _all_git_settings(git_dir / "config", git_dir / "config.worktree")
    scopes = [scope_of_remote(git_dir)]
    for setting in settings:
        if setting.section == "remote" and setting.key in ("url", "pushurl"):
            scopes += _possible_scopes(setting.value, settings)
    return _without_repeats(scopes)


def folders_cloned_from(git_dir: Path) -> list[Path]:
    """Return the remotes that are folders on this machine, as after `git clone ../app`.

    Such a folder may have been moved since.
    """
    folders = []
    for setting in _git_settings(git_dir / "config"):
        if setting.section == "remote" and setting.key == "url":
            path = os.path.expanduser(setting.value.removeprefix("file://"))
            if not split_remote(path):
                folders.append(Path(os.path.normpath(git_dir.parent / path)))
    return folders


def scopes_of_address(url: str) -> list[str]:
    """Return every scope of one address. The first is the one that a clone of it would have."""
    url = url.strip()
    own_scope = _scope_of_address(url, _global_git_settings())
    return _without_repeats([own_scope, *_possible_scopes(url, _all_git_settings())])


def _without_repeats(scopes: list[str | None]) -> list[str]:
    return [scope for scope in dict.fromkeys(scopes) if scope]


def _remote_url(settings: list[_GitSetting]) -> str:
    """Return the address of `origin`, else that of the remote whose name sorts first."""
    urls: dict[str, str] = {}
    for setting in settings:
        if setting.section == "remote" and setting.key == "url" and setting.name:
            urls.setdefault(setting.name, setting.value)
    if not urls:
        return ""
    return urls.get("origin") or urls[min(urls)]


def _scope_of_address(url: str, settings: list[_GitSetting]) -> str | None:
    url = _expand_shorthand(url, settings)
    remote = split_remote(url)
    if not remote:
        return None
    host, path = remote
    if not url.startswith("http"):
        host = _ssh_host(host)
    return remote_scope(host, path)


def _possible_scopes(url: str, settings: list[_GitSetting]) -> list[str]:
    """Return the scopes of an address as written and as each rule rewrites it, under each host."""
    addresses = [url]
    for rule in _rewriting_rules(url, settings):
        addresses.append(rule.name + url.removeprefix(rule.value))
    scopes = []
    for address in addresses:
        address = re.sub(r"^[\w+.-]+::", "", address)  # a remote helper, such as `gcrypt::`
        remote = split_remote(address)
        if not remote:
            continue
        host, path = remote
        scopes.append(remote_scope(host, path))
        if not address.startswith(("http://", "https://")):
            for real_host in _possible_ssh_hosts(host):
                scopes.append(remote_scope(real_host, path))
    return scopes


def _expand_shorthand(url: str, settings: list[_GitSetting]) -> str:
    """Expand a shorthand such as `gh:` at the start of a URL, by git's `insteadOf` rules.

    A rule whose prefix has a dot is skipped: it redirects a real host to a mirror, and that must
    not rename the project.
    """
    for rule in _rewriting_rules(url, settings):
        if rule.key == "insteadof" and "." not in rule.value:
            return rule.name + url.removeprefix(rule.value)
    return url


def _rewriting_rules(url: str, settings: list[_GitSetting]) -> list[_GitSetting]:
    """Return the `insteadOf` and `pushInsteadOf` rules that match a URL, the longest first."""
    rules = []
    for setting in settings:
        is_rule = setting.section == "url" and setting.key in ("insteadof", "pushinsteadof")
        if is_rule and url.startswith(setting.value):
            rules.append(setting)
    return sorted(rules, key=lambda rule: len(rule.value), reverse=True)


def _usual_global_git_configs() -> list[Path]:
    folder = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return [Path(folder, "git", "config"), Path.home() / ".gitconfig"]


def _global_git_settings() -> list[_GitSetting]:
    """Read the user's own git settings, from the files that git would read."""
    if "GIT_CONFIG_GLOBAL" in os.environ:
        return _git_settings(Path(os.environ["GIT_CONFIG_GLOBAL"]))
    settings = []
    for file in _usual_global_git_configs():
        settings += _git_settings(file)
    return settings


def _all_git_settings(*local_files: Path) -> list[_GitSetting]:
    """Read every git config that could apply, including those that this environment turns off."""
    files = [*local_files, *_usual_global_git_configs(), Path(_SYSTEM_GIT_CONFIG)]
    for variable in ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"):
        if os.environ.get(variable):
            files.append(Path(os.environ[variable]))
    settings = []
    for file in files:
        settings += _git_settings_with_includes(file, depth=0)
    return settings


def _git_settings_with_includes(file: Path, depth: int) -> list[_GitSetting]:
    """Read a git config and the files that it includes, whether or not their conditions hold."""
    settings = []
    for setting in _git_settings(file):
        if setting.section not in ("include", "includeif"):
            settings.append(setting)
        elif setting.key == "path" and depth < _DEEPEST_INCLUDE:
            included = file.parent / os.path.expanduser(setting.value)
            settings += _git_settings_with_includes(included, depth + 1)
    return settings


def _git_settings(file: Path) -> list[_GitSetting]:
    """Return the settings of one git config that bear on remotes, leaving out empty ones."""
    settings = []
    section = name = ""
    for part in re.finditer(_GIT_CONFIG_PART, read_text(file)):
        if part["section"]:
            section, _, name = part["section"].lower().partition(".")  # as in `[remote.origin]`
            if part["name"] and section in _SECTIONS_READ:
                name = re.sub(r"\\(.)", r"\1", part["name"])
        elif part["key"] and section in _SECTIONS_READ:
            value = re.sub(r'(?s)\\(.)|"', _unescape, part["value"]).strip()
            if value:
                settings.append(_GitSetting(section, name, part["key"].lower(), value))
    return settings


def _unescape(quote_or_escape: re.Match[str]) -> str:
    character = quote_or_escape[1] or ""
    return _GIT_ESCAPES.get(character, character)


def _ssh_host(alias: str) -> str:
    """Return the host behind an alias in ``~/.ssh/config``."""
    for entry in _ssh_host_names(Path.home() / ".ssh" / "config"):
        if entry.keyword == "host" and _matches_any(alias, entry.patterns):
            is_ip_address = not re.search("[a-zA-Z]", entry.host)
            if is_ip_address and "." in alias:  # the alias is the better name for the host
                return alias
            return entry.host.replace("%h", alias)
    return alias


def _possible_ssh_hosts(alias: str) -> list[str]:
    """Return each host that an alias could stand for, without weighing a `Match`'s conditions."""
    hosts = []
    for file in (Path.home() / ".ssh" / "config", Path(_SYSTEM_SSH_CONFIG)):
        for entry in _ssh_host_names(file):
            patterns = ",".join(entry.patterns).lower().split(",")
            names_hosts = (
                entry.keyword == "host" or "host" in patterns or "originalhost" in patterns
            )
            if not names_hosts or _matches_any(alias.lower(), patterns):
                hosts.append(entry.host.replace("%h", alias))
    return hosts


def _matches_any(alias: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(alias, pattern) for pattern in patterns)


def _ssh_host_names(file: Path) -> list[_SshHostName]:
    """Return each `HostName` of an ssh config. Included files are read in place."""

    def read(part: Path, keyword: str, patterns: list[str], depth: int) -> list[_SshHostName]:
        found = []
        for key, words in _ssh_settings(part):
            if key in ("host", "match"):
                keyword, patterns = key, words
            elif key == "hostname":
                found.append(_SshHostName(keyword, patterns, words[0]))
            elif key == "include" and depth < _DEEPEST_INCLUDE:
                for included in _files_matching(file.parent, words):
                    found += read(included, keyword, patterns, depth + 1)
        return found

    return read(file, "", [], depth=0)


def _ssh_settings(file: Path) -> list[tuple[str, list[str]]]:
    """Return each key that bears on host names, in lower case, with the words of its value."""
    settings = []
    line = r"(?im)^[ \t]*(host|match|hostname|include)[ \t=]+(.*)"
    for key, value in re.findall(line, read_text(file)):
        words = []
        for word in re.findall(r"""(?:"[^"]*"|'[^']*'|\\ |\S)+""", value):
            if word.startswith("#"):
                break
            words.append(re.sub(r""""([^"]*)"|'([^']*)'|\\( )""", r"\1\2\3", word))
        if words:
            settings.append((key.lower(), words))
    return settings


def _files_matching(folder: Path, patterns: list[str]) -> list[Path]:
    from glob import glob  # slow to import, and seldom needed

    files = []
    for pattern in patterns:
        for name in sorted(glob(os.path.expanduser(pattern), root_dir=folder)):
            files.append(folder / name)
    return files
