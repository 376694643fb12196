"""The keys that sign approvals. They live beside the user's settings, never in a vault."""

import base64
import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.config import config_dir
from vault_tool.machine.files import write_file

_KEY_BYTES, _CHECK_BYTES = 32, 3


def keys_file() -> Path:
    return config_dir() / "keys"


def load_keys() -> list[bytes]:
    """The first signs; all verify. A machine with none trusts nothing."""
    text = keys_file().read_bytes() if keys_file().exists() else b""
    return [bytes.fromhex(key.decode()) for key in re.findall(rb"\b[0-9a-f]{64}\b", text)]


def signing_key() -> bytes:
    if not load_keys():
        from filelock import FileLock

        config_dir().mkdir(parents=True, exist_ok=True)
        with FileLock(config_dir() / "keys.lock"):
            add_keys(load_keys() or [os.urandom(_KEY_BYTES)])
    return load_keys()[0]


def add_keys(keys: list[bytes]) -> None:
    lines = (f"{key.hex()}\n" for key in dict.fromkeys([*keys, *load_keys()]))
    write_file(keys_file(), "".join(lines).encode(), mode=0o600)


def pairing_code() -> str:
    signing_key()
    data = b"".join(load_keys())
    return "vt1-" + base64.b32encode(data + _check(data)).decode().rstrip("=").lower()


def keys_in(code: str) -> list[bytes]:
    letters = "".join(code.split()).upper().removeprefix("VT1-")
    with suppress(ValueError):
        whole = base64.b32decode(letters + "=" * (-len(letters) % 8))
        data = whole[:-_CHECK_BYTES]
        if data and len(data) % _KEY_BYTES == 0 and whole == data + _check(data):
            return [data[start : start + _KEY_BYTES] for start in range(0, len(data), _KEY_BYTES)]
    fix = "run `vault-tool pair` on the other machine, and copy the whole code"
    raise VaultError("bad_code", "that is not a pairing code, or it was mistyped", fix)


def _check(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:_CHECK_BYTES]
