"""What an approval covers, and how a receipt proves it."""

import hashlib
import hmac
import json
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vault_tool.memory.display import spelt_out
from vault_tool.memory.markdown import render
from vault_tool.memory.record import Memory, to_fields

Receipt = dict[str, Any]


def approval_hash(memory: Memory) -> str:
    """Of the body and every field but the import's bookkeeping. Part of the vault format."""
    covered = {name: value for name, value in to_fields(memory).items() if value}
    covered.pop("source_digests", None)
    text = json.dumps(covered | {"body": memory.body}, sort_keys=True, ensure_ascii=False)
    return hashlib.sha256(unicodedata.normalize("NFC", text).encode()).hexdigest()


def for_approval(memory: Memory) -> str:
    """All that the digest covers, with nothing invisible."""
    return "".join(map(_visible, _covered_text(memory)))


def hides_something(memory: Memory) -> bool:
    return for_approval(memory) != _covered_text(memory)


def key_id(key: bytes) -> str:
    return hashlib.sha256(b"vault-tool key id" + key).hexdigest()[:12]


def mac_of(key: bytes, fields: Mapping[str, Any]) -> str:
    signed = {name: value for name, value in fields.items() if name != "mac"}
    return hmac.digest(
        key, json.dumps(signed, sort_keys=True, separators=(",", ":")).encode(), "sha256"
    ).hex()


def signed(key: bytes, fields: Mapping[str, Any]) -> Receipt:
    receipt = {**fields, "version": 1, "key": key_id(key)}
    return receipt | {"mac": mac_of(key, receipt)}


def is_signed(key: bytes, fields: Mapping[str, Any]) -> bool:
    return hmac.compare_digest(
        mac_of(key, fields).encode(), str(fields.get("mac")).encode(errors="replace")
    )


def _covered_text(memory: Memory) -> str:
    return render(replace(memory, source_digests=())).decode().rstrip()


def _visible(character: str) -> str:
    if character.isascii():
        return spelt_out(character)
    # These draw nothing although they are not control characters. U+FE0F only colours an emoji.
    name = unicodedata.name(character, "")
    is_blank = "FILLER" in name or "VARIATION SELECTOR" in name or character in "\u034f\u2800"
    return ascii(character)[1:-1] if is_blank and character != "\ufe0f" else spelt_out(character)
