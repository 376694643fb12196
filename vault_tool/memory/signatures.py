"""What an approval covers, and how a record is signed with the owner's key."""

import hashlib
import hmac
import json
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vault_tool.memory.display import escaped, is_invisible
from vault_tool.memory.markdown import render
from vault_tool.memory.record import Memory, filled_fields

_EMOJI_SELECTOR = "\ufe0f"
_BLANK_CHARACTERS = "\u034f\u2800"


def approval_hash(memory: Memory) -> str:
    """Hash what an approval covers: the body and every field but `source_digests`.

    That field is only the importer's bookkeeping. This hash is part of the vault format.
    """
    covered = filled_fields(memory)
    covered.pop("source_digests", None)
    covered["body"] = memory.body
    text = json.dumps(covered, sort_keys=True, ensure_ascii=False)
    return hashlib.sha256(unicodedata.normalize("NFC", text).encode()).hexdigest()


def text_to_approve(memory: Memory) -> str:
    """Show all that an approval would cover, with every invisible character spelt out."""
    shown = []
    for character in _covered_text(memory):
        if is_invisible(character) or _draws_nothing(character):
            shown.append(escaped(character))
        else:
            shown.append(character)
    return "".join(shown)


def has_invisible_text(memory: Memory) -> bool:
    return text_to_approve(memory) != _covered_text(memory)


def key_id(key: bytes) -> str:
    return hashlib.sha256(b"vault-tool key id" + key).hexdigest()[:12]


def mac_of(key: bytes, fields: Mapping[str, Any]) -> str:
    """Compute the signature of a record, from all its fields but the signature itself."""
    covered = {name: value for name, value in fields.items() if name != "mac"}
    text = json.dumps(covered, sort_keys=True, separators=(",", ":"))
    return hmac.digest(key, text.encode(), "sha256").hex()


def signed(key: bytes, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields as a record, with a version, the key's id and the signature added."""
    record = {**fields, "version": 1, "key": key_id(key)}
    record["mac"] = mac_of(key, record)
    return record


def is_signed(key: bytes, record: Mapping[str, Any]) -> bool:
    claimed = str(record.get("mac")).encode(errors="replace")
    return hmac.compare_digest(mac_of(key, record).encode(), claimed)


def _covered_text(memory: Memory) -> str:
    return render(replace(memory, source_digests=())).decode().rstrip()


def _draws_nothing(character: str) -> bool:
    """Whether a character is blank although Unicode does not class it as a control."""
    if character.isascii() or character == _EMOJI_SELECTOR:
        return False
    name = unicodedata.name(character, "")
    return "FILLER" in name or "VARIATION SELECTOR" in name or character in _BLANK_CHARACTERS
