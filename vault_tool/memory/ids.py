"""Derived names. These functions are part of the vault format: their results never change."""

import base64
import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable

SLUG_LENGTH = 40
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def title_key(title: str) -> str:
    """Titles that differ only in case, spacing or Unicode composition have one key."""
    folded = unicodedata.normalize("NFC", title).casefold()
    return " ".join(unicodedata.normalize("NFC", folded).split())


def slug(text: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = re.findall(r"[a-z0-9]+", "".join(letters).lower())
    return "-".join(words)[:SLUG_LENGTH].rstrip("-")


def short_hash(data: bytes) -> str:
    return base64.b32encode(hashlib.sha256(data).digest()).decode()[:12].lower()


def derive_id(
    scope: str, title: str, supersedes: Iterable[str] = (), source: str | None = None
) -> str:
    hashed: list[object]
    if source:
        source = unicodedata.normalize("NFC", source)
        hashed = ["v1", scope, "source", source]
        path, _, heading = source.partition(":")[2].partition("#")
        name = f"{path.rpartition('/')[2].removesuffix('.md')} {heading}"
    else:
        name = title_key(title)
        hashed = ["v1", scope, "title", name, sorted(supersedes)]
    return f"{slug(name) or 'm'}-{short_hash(json.dumps(hashed).encode())}"


def project_folder(scope: str) -> str:
    """Two scopes may share a folder; their ids still differ."""
    name = slug(" ".join(scope.split("/")[-2:])) or "project"
    return f"{name}-project" if _WINDOWS_DEVICES.fullmatch(name) else name


def memory_path(scope: str, memory_id: str) -> str:
    return f"memories/{project_folder(scope)}/{memory_id}.md"
