"""Scopes: ``global``, a normalised git remote, or ``local/<name>``."""

import re
import unicodedata

GLOBAL = "global"

_URL = r"[a-zA-Z][\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/+(.+)"
_SCP = r"(?:[^/]*@)?([^/:\\]{2,}):/*([^\\]+)"  # one letter before the colon is a Windows drive
_HOME = r"(?:-mnt-[a-z]-Users|[A-Za-z]--Users|-var-home|-home|-Users)-[^-]+|-root"


def split_remote(url: str) -> tuple[str, str] | None:
    """The host and path of a git remote, or None for a folder on this machine."""
    match = re.fullmatch(_URL if "://" in url else _SCP, url.strip())
    return (match[1], match[2]) if match else None


def remote_scope(host: str, path: str) -> str:
    """The SSH and HTTPS addresses of one repository give one scope."""
    host = re.sub(r"^(?:ssh|altssh|www)\.(?=.+\.)", "", host.lower())
    host = re.sub(r"^(github\.com|gitlab\.com|bitbucket\.org)[-_].+", r"\1", host)
    path = path.lower().strip("/").removesuffix(".git")
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return _tidy(f"{host}/{path}")


def normalise_scope(text: str) -> str:
    """The stored form of a scope or remote as a person typed it; a bare name is a local one."""
    if remote := split_remote(text):
        return remote_scope(*remote)
    scope = _tidy(text)
    if not scope or scope.startswith("."):
        raise ValueError("a scope is global, a git remote or a name, not a path")
    if scope == GLOBAL or scope.startswith("local/"):
        return scope
    host, _, path = scope.partition("/")
    return remote_scope(host, path) if path else f"local/{scope}"


def encode_path(path: str) -> str:
    """A path as Claude Code names its project folders; it counts in UTF-16 units."""
    return re.sub(r"[^A-Za-z0-9]", lambda m: "--" if ord(m[0]) > 0xFFFF else "-", path)


def local_scope(encoded: str, encoded_home: str) -> str:
    """The scope of a project with no remote: its encoded path without any OS's home folder."""
    name = re.sub(rf"^(?:{re.escape(encoded_home)}|{_HOME}|[A-Za-z]-)(?=-|$)", "", encoded)
    return f"local/{_tidy(name.lstrip('-') or name or 'home')}"


def _tidy(text: str) -> str:
    parts = unicodedata.normalize("NFC", text.lower()).replace("\\", "/").split("/")
    return "/".join("-".join(part.split()) for part in parts if part.strip())
