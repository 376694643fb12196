"""A scope names a memory's project: `global`, a normalised git remote, or `local/<name>`."""

import re
import unicodedata

from vault_tool.errors import VaultError
from vault_tool.memory.ids import short_hash

GLOBAL = "global"

# `https://user@host:port/path`, and git's short form `user@host:path`. The groups are the host and
# the path. The short form's host has two letters or more, because `C:` is a Windows drive.
_URL = r"[a-zA-Z][\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/+(.+)"
_SHORT_FORM = r"(?:[^/]*@)?([^/:\\]{2,}):/*([^\\]+)"
# The home folder of any system, as ``encode_path`` writes it.
_ANY_HOME = r"(?:-mnt-[a-z]-Users|[A-Za-z]--Users|-var-home|-home|-Users)-[^-]+|-root"
_DRIVE = r"[A-Za-z]-"  # `C:`, encoded in the same way


def split_remote(url: str) -> tuple[str, str] | None:
    """Return the host and path of a git remote, or None for a folder on this machine."""
    pattern = _URL if "://" in url else _SHORT_FORM
    match = re.fullmatch(pattern, url.strip())
    if not match:
        return None
    return match[1], match[2]


def remote_scope(host: str, path: str) -> str:
    """Name a repository, so that its SSH and HTTPS addresses give the same scope."""
    # `ssh.github.com` is `github.com`, but `ssh.com` stays as it is.
    host = re.sub(r"^(?:ssh|altssh|www)\.(?=.+\.)", "", host.lower())
    # People with two accounts call the host `github.com-work`.
    host = re.sub(r"^(github\.com|gitlab\.com|bitbucket\.org)[-_].+", r"\1", host)
    path = path.lower().strip("/").removesuffix(".git")
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return _tidy_scope(f"{host}/{path}")


def normalise_scope(text: str) -> str:
    """Turn a scope or remote that someone typed into the form that is stored.

    A bare name becomes `local/<name>`. Raises ValueError for an empty name or a relative path.
    """
    remote = split_remote(text)
    if remote:
        return remote_scope(*remote)
    scope = _tidy_scope(text)
    if not scope or scope.startswith("."):
        raise ValueError("a scope is global, a git remote or a name, not a path")
    if scope == GLOBAL or scope.startswith("local/"):
        return scope
    host, _, path = scope.partition("/")
    if path:
        return remote_scope(host, path)
    return f"local/{scope}"


def checked_scope(text: str) -> str:
    """Normalise a scope that a user gave. Raises VaultError if it is not a valid scope."""
    try:
        return normalise_scope(text)
    except ValueError as error:
        raise VaultError("usage", str(error), "vault-tool project list") from None


def encode_path(path: str) -> str:
    """Write a path as Claude Code names its folders: with `-` for all but letters and digits.

    Claude Code counts in UTF-16, so a character such as an emoji becomes two dashes.
    """
    in_utf16 = re.sub("[\U00010000-\U0010ffff]", "--", path)
    return re.sub(r"[^A-Za-z0-9]", "-", in_utf16)


def encode_letters(path: str) -> str:
    """Like ``encode_path``, but keep the letters and signs that are not ASCII."""
    encoded = []
    for character in unicodedata.normalize("NFC", path):
        is_kept = not character.isascii() and character.isprintable()
        encoded.append(character if is_kept else encode_path(character))
    return "".join(encoded)


def is_local(scope: str) -> bool:
    """Whether a scope is named after a folder, and not after a remote."""
    return scope.startswith("local/")


def have_one_name(scope: str, other: str) -> bool:
    """Whether two scopes end alike, as those of one project under two owners or folders do."""
    separator = "[/-]" if is_local(scope) or is_local(other) else "/"
    return re.split(separator, scope)[-1] == re.split(separator, other)[-1]


def veiled(scope: str) -> str:
    """Return a name for a project that can be kept in a vault which must not learn its real one."""
    return f"local/elsewhere-{short_hash(scope.encode(errors='replace'))}"


def local_scope(encoded: str, encoded_home: str) -> str:
    """Return the scope of a project that has no remote, from its encoded path.

    The home folder of any system, or a drive letter, is removed from the start of the path.
    """
    start = f"{re.escape(encoded_home)}|{_ANY_HOME}|{_DRIVE}"
    rest = re.sub(rf"^(?:{start})(?=-|$)", "", encoded)
    name = rest.lstrip("-") or rest or "home"
    return f"local/{_tidy_scope(name)}"


def _tidy_scope(text: str) -> str:
    """Use lower case, single forward slashes, and `-` for spaces."""
    parts = unicodedata.normalize("NFC", text.lower()).replace("\\", "/").split("/")
    return "/".join("-".join(part.split()) for part in parts if part.strip())
