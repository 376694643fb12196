"""Short-lived receipts, which a search issues and `evidence` asks for."""

import hmac
import os
import time
from pathlib import Path

from vault_tool.machine.files import write_file
from vault_tool.machine.state import LocalState

VALID_FOR = 600


def issue(root: Path, scope: str) -> str:
    return _receipt(root, scope, str(int(time.time()) + VALID_FOR))


def is_valid(root: Path, scope: str, receipt: str) -> bool:
    expiry = receipt.partition("-")[0]
    genuine = hmac.compare_digest(
        receipt.encode(errors="replace"), _receipt(root, scope, expiry).encode(errors="replace")
    )
    return genuine and expiry.isdecimal() and time.time() < int(expiry)


def _receipt(root: Path, scope: str, expiry: str) -> str:
    file = LocalState.of_vault(root).folder / "evidence.key"
    if not file.exists():
        write_file(file, os.urandom(32), mode=0o600)
    mac = hmac.digest(file.read_bytes(), f"{scope} {expiry}".encode(errors="replace"), "sha256")
    return f"{expiry}-{mac.hex()[:20]}"
