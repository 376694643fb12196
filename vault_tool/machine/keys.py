"""The keys that sign approvals. They live beside the user's settings, never in a vault."""

import os
import re

from vault_tool.machine.file_lock import file_lock
from vault_tool.machine.files import write_file
from vault_tool.machine.state import WAIT_FOREVER, keys_file, keys_lock_file
from vault_tool.memory.tidy import without_repeats

KEY_BYTES = 32


def load_keys() -> list[bytes]:
    """Return this machine's keys. The first key signs, and all of them verify.

    A machine with no keys accepts no approval.
    """
    if not keys_file().exists():
        return []
    in_hex = re.findall(rb"\b[0-9a-f]{64}\b", keys_file().read_bytes())
    return [bytes.fromhex(key.decode()) for key in in_hex]


def signing_key() -> bytes:
    """Return the first key, and make one if there is none."""
    if not load_keys():
        keys_lock_file().parent.mkdir(parents=True, exist_ok=True)
        with file_lock(keys_lock_file(), WAIT_FOREVER):
            if not load_keys():  # another process may have been first
                add_keys([os.urandom(KEY_BYTES)])
    return load_keys()[0]


def add_keys(keys: list[bytes]) -> None:
    """Save ``keys`` ahead of the known keys, so that the first new key signs from now on."""
    lines = [f"{key.hex()}\n" for key in without_repeats(keys + load_keys())]
    write_file(keys_file(), "".join(lines).encode(), mode=0o600)
