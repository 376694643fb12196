"""Pairing gives two machines the same keys, so that each accepts the other's approvals."""

import base64
import hashlib
from contextlib import suppress

from vault_tool.errors import VaultError
from vault_tool.machine.keys import KEY_BYTES, add_keys, load_keys, signing_key
from vault_tool.memory.layout import record_file
from vault_tool.memory.signatures import key_id, signed
from vault_tool.store import cue_records
from vault_tool.store.transaction import Transaction

_PREFIX = "vt1-"
_CHECKSUM_BYTES = 3


def pairing_code() -> str:
    """Encode all of this machine's keys as one string, which must be kept secret."""
    signing_key()  # makes the first key, if there is none
    data = b"".join(load_keys())
    letters = base64.b32encode(data + _checksum(data)).decode()
    return _PREFIX + letters.rstrip("=").lower()


def pair(transaction: Transaction, code: str) -> None:
    """Add another machine's keys, from its pairing code.

    The records that only this machine could verify are signed again with the other's first key.
    """
    keys = keys_in(code)
    their_key_ids = {key_id(key) for key in keys}
    for record in transaction.view.approvals.valid:
        if record["key"] not in their_key_ids:
            transaction.changes |= record_file("approvals", signed(keys[0], record))
    transaction.changes |= cue_records.signed_again(transaction.contents, keys)
    transaction.message = "Pair with another machine"
    add_keys(keys)


def keys_in(code: str) -> list[bytes]:
    """Decode a pairing code. Raises VaultError if it is not one, or was mistyped."""
    letters = "".join(code.split()).lower().removeprefix(_PREFIX)
    padding = "=" * (-len(letters) % 8)
    with suppress(ValueError):
        decoded = base64.b32decode(letters.upper() + padding)
        data, checksum = decoded[:-_CHECKSUM_BYTES], decoded[-_CHECKSUM_BYTES:]
        if data and len(data) % KEY_BYTES == 0 and checksum == _checksum(data):
            return [data[start : start + KEY_BYTES] for start in range(0, len(data), KEY_BYTES)]
    fix = "run `vault-tool pair` on the other machine, and copy the whole code"
    raise VaultError("bad_code", "that is not a pairing code, or it was mistyped", fix)


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:_CHECKSUM_BYTES]
