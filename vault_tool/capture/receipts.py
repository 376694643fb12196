"""A receipt shows that a memory was just found by a search. The `evidence` command needs one."""

import hmac
import os
from datetime import datetime

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.machine.state import LocalState, StateFile

VALID_FOR = 600
"""The seconds for which a receipt is accepted."""


def issue_receipt(state: LocalState, scope: str, now: datetime) -> str:
    expiry = int(now.timestamp()) + VALID_FOR
    return _receipt(state, scope, str(expiry))


def require_receipt(state: LocalState, scope: str, receipt: str, now: datetime) -> None:
    """Raise VaultError unless the receipt was issued here, for this project, and is unexpired."""
    expiry = receipt.partition("-")[0]
    expected = _receipt(state, scope, expiry)
    is_genuine = hmac.compare_digest(_as_bytes(receipt), _as_bytes(expected))
    if not (is_genuine and expiry.isdecimal() and now.timestamp() < int(expiry)):
        message = "evidence needs a receipt for this memory's project, from the last ten minutes"
        raise VaultError("receipt", message, "search for the memory, and pass its --receipt")


def _receipt(state: LocalState, scope: str, expiry: str) -> str:
    key_file = state.path(StateFile.EVIDENCE_KEY)
    if not key_file.exists():
        write_file(key_file, os.urandom(32), mode=0o600)
    mac = hmac.digest(key_file.read_bytes(), _as_bytes(f"{scope} {expiry}"), "sha256")
    return f"{expiry}-{mac.hex()[:20]}"


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="replace")
