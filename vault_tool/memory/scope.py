"""A scope names a memory's project: `global`, a normalised git remote, or `local/<name>`."""

import re
import unicodedata

from vault_tool.errors import VaultError

GLOBAL = "global"

# `https://user@host:port/path`, and git's short form `user@host:path`. The groups are the host and
# the path. The short form's host has two letters or more, because `C:` is a Windows drive.
_URL = r"[a-zA-Z][\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/+(.+)"
_SHORT_FORM = r"(?:[^/]*@)?([^/:\\]{2,}):/*([^\\]+)"
# The home folder of any system, as ``encode_path`` writes it.
_ANY_HOME = r"(?:-mnt-[a-z]-Users|[A-Za-z]--Users|-var-home|-home|-Users)-[^-]+|-root"
_DRIVE = r"[A-Za-z]-"


def split_remote(url: str) -> tuple[str, str] | None:
    """Return the host and path of a git remote, or None for a folder on this machine."""
    pattern = _URL if "://" in url else _SHORT_FORM
    match = re.fullmatch(pattern, url.strip())
    if not match:
        return None
    return match[1], match[2]


def remote_scope(host: str, path: str) -> str:
    """Name a repository, so that its SSH and HTTPS addresses give the same scope."""
    host = re.sub(r"^(?:ssh|altssh|www)\.(?=.+\.)", "", host.lower())
    # People with two accounts call the host `github.com-work`.
    host = re.sub(r"^(github\.com|gitlab\.com|bitbucket\.org)[-_].+", r"\1", host)
    path = path.lower().strip("/").removesuffix(".git")
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return _tidy(f"{host}/{path}")


def normalise_scope(text: str) -> str:
    """Return the stored form of a scope or remote as it was typed. A bare name is a local one."""
    remote = split_remote(text)
    if remote:
        return remote_scope(*remote)
    scope = _tidy(text)
    if not scope or scope.startswith("."):
        raise ValueError("a scope is global, a git remote or a name, not a path")
    if scope == GLOBAL or scope.startswith("local/"):
        return scope
    host, _, path = scope.partition("/")
    if path:
        return remote_scope(host, path)
    return f"local/{scope}"


def checked_scope(text: str) -> str:
    """Normalise a scope that a user gave. Raises VaultError if it is none."""
    try:
        return normalise_scope(text)
    except ValueError as error:
        raise VaultError("usage", str(error), "vault-tool project list") from None


def encode_path(path: str) -> str:
    """Write a path as Claude Code names its folders: with `-` for all but letters and digits.

    It counts in UTF-16, where a character such as an emoji is two.
    """
    in_utf16 = re.sub("[\U00010000-\U0010ffff]", "--", path)
    return re.sub(r"[^A-Za-z0-9]", "-", in_utf16)


def local_scope(encoded: str, encoded_home: str) -> str:
    """Name a project that has no remote by its encoded path, less any system's home folder."""
    start = f"{re.escape(encoded_home)}|{_ANY_HOME}|{_DRIVE}"
    rest = re.sub(rf"^(?:{start})(?=-|$)", "", encoded)
    name = rest.lstrip("-") or rest or "home"
    return f"local/{_tidy(name)}"


def _tidy(text: str) -> str:
    """Use lower case, single forward slashes, and `-` for spaces."""
    parts = unicodedata.normalize("NFC", text.lower()).replace("\\", "/").split("/")
    return "/".join("-".join(part.split()) for part in parts if part.strip())
