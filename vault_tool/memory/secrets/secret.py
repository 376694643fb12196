"""What the check reports about one credential."""

from typing import NamedTuple

from vault_tool.memory.ids import short_hash


class Secret(NamedTuple):
    """The position of a credential, and a fingerprint that identifies it without showing it."""

    kind: str
    start: int
    end: int
    fingerprint: str


def secret_at(kind: str, text: str, start: int, end: int) -> Secret:
    return Secret(kind, start, end, short_hash(text[start:end].encode(errors="replace")))
