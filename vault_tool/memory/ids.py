"""Derives ids and paths. These functions are part of the vault format: no result may change."""

import base64
import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal

SLUG_LENGTH = 40
HASH_LENGTH = 12
PURGED_PREFIX = "purged--"
PURGED = "(purged)"
"""What stands in a text where the id or the title of a purged memory was."""
WITHHELD = "(withheld)"
"""What stands where the id of a hidden memory was."""

_ID_IN_TEXT = r"(?<![a-z0-9-])[a-z0-9-]{1,40}-[a-z2-7]{12}\b"

_WINDOWS_DEVICES = r"con|prn|aux|nul|com\d|lpt\d"


def title_key(title: str) -> str:
    """Fold a title, so that case, spacing and Unicode composition make no difference."""
    folded = unicodedata.normalize("NFC", title).casefold()
    return " ".join(unicodedata.normalize("NFC", folded).split())


def without_accents(text: str, form: Literal["NFD", "NFKD"]) -> str:
    if text.isascii():
        return text
    decomposed = unicodedata.normalize(form, text)
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


def slug(text: str) -> str:
    words = re.findall(r"[a-z0-9]+", without_accents(text, "NFKD").lower())
    return "-".join(words)[:SLUG_LENGTH].rstrip("-")


def slug_of_id(memory_id: str) -> str:
    """Return the readable part of an id, which is the same in every scope."""
    return memory_id.rpartition("-")[0]


def purged_id(memory_id: str) -> str:
    """Return the id of a purged memory's tombstone, which keeps only the hash of the memory's id.

    No memory can have it, because a slug never has two dashes in a row.
    """
    return PURGED_PREFIX + memory_id[-HASH_LENGTH:]


def ids_in(text: str) -> list[str]:
    return re.findall(_ID_IN_TEXT, text)


def replace_ids(text: str, is_meant: Callable[[str], bool], replacement: str) -> str:
    """Replace some of the ids in a text. An id spells out a title, so it can give one away."""

    def kept_or_replaced(found: re.Match[str]) -> str:
        return replacement if is_meant(found[0]) else found[0]

    return re.sub(_ID_IN_TEXT, kept_or_replaced, text)


def short_hash(data: bytes) -> str:
    start_of_digest = hashlib.sha256(data).digest()[:10]  # enough for 16 letters
    return base64.b32encode(start_of_digest).decode()[:HASH_LENGTH].lower()


def derive_id(
    scope: str, title: str, supersedes: Iterable[str] = (), source: str | None = None
) -> str:
    """Return a memory's id: a readable slug, then a hash.

    An imported memory's id comes from its scope and source. Any other id comes from the scope, the
    title and the ids that the memory supersedes.
    """
    hash_input: list[object]
    if source:
        source = unicodedata.normalize("NFC", source)
        hash_input = ["v1", scope, "source", source]
        name = _name_of_source(source)
    else:
        name = title_key(title)
        hash_input = ["v1", scope, "title", name, sorted(supersedes)]
    readable = slug(name) or "m"
    return f"{readable}-{short_hash(json.dumps(hash_input).encode())}"


@lru_cache(maxsize=1000)
def project_folder(scope: str) -> str:
    """Name a scope's folder after the last two parts of the scope.

    Two scopes may share a folder, because the ids of their memories still differ.
    """
    name = slug(" ".join(scope.split("/")[-2:])) or "project"
    if re.fullmatch(_WINDOWS_DEVICES, name):
        return f"{name}-project"
    return name


def memory_path(scope: str, memory_id: str) -> str:
    return f"memories/{project_folder(scope)}/{memory_id}.md"


def _name_of_source(source: str) -> str:
    """For `markdown:notes/deploy.md#Staging`, return `deploy Staging`."""
    _, _, place = source.partition(":")
    path, _, heading = place.partition("#")
    file_name = path.rpartition("/")[2]
    return f"{file_name.removesuffix('.md')} {heading}"
