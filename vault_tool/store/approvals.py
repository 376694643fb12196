"""Which memories the owner has approved. Trust is worked out on every read, never stored."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from vault_tool.machine.config import config_dir
from vault_tool.machine.files import read_state, write_state
from vault_tool.machine.keys import load_keys
from vault_tool.memory.contents import Contents
from vault_tool.memory.signatures import is_signed, key_id


class Approvals:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        receipts = contents.records["approval"]
        keys = {key_id(key): key for key in load_keys()} if receipts else {}
        self.foreign = sum(receipt["key"] not in keys for receipt in receipts)
        """Receipts from machines that this one is not paired with."""
        self.valid = [r for r in receipts if r["key"] in keys and is_signed(keys[r["key"]], r)]
        self._revoked = _revocations(self.valid) if receipts else {}
        self.standing: dict[str, list[dict[str, Any]]] = defaultdict(list)
        """For each memory, the approvals since its last revocation, oldest first."""
        for receipt in sorted(self.valid, key=lambda receipt: receipt["sequence"]):
            if receipt["sequence"] > self._revoked.get(receipt["id"], 0):
                self.standing[receipt["id"]].append(receipt)

    def is_approved(self, memory_id: str) -> bool:
        outline = self._contents.memories.get(memory_id)
        receipts = self.standing.get(memory_id, ())
        return bool(outline and any(r["digest"] == outline.approval_hash for r in receipts))

    def next_sequence(self, memory_id: str) -> int:
        numbers = [receipt["sequence"] for receipt in self.standing.get(memory_id, ())]
        return int(max([self._revoked.get(memory_id, 0), *numbers])) + 1

    def lapsed(self, *, discreet: bool = False) -> dict[str, str]:
        """What has become of each approved memory that no longer stands as it was approved.

        An id gives its title away, so with ``discreet`` a sensitive memory goes unnamed.
        """
        contents, fates = self._contents, {}
        for memory_id in self.standing:
            if any(map(self.is_approved, contents.later_versions(memory_id))):
                continue
            if memory_id not in contents.memories:
                fates[memory_id] = "forgotten" if memory_id in contents else "removed or damaged"
            elif memory_id in contents.successors:
                fates[memory_id] = "superseded"
            elif not self.is_approved(memory_id):
                fates[memory_id] = "changed" if contents.is_live(memory_id) else "retired"
            outline = contents.memories.get(memory_id)
            if discreet and outline and outline.privacy == "sensitive" and memory_id in fates:
                fates[f"a sensitive memory (…{memory_id[-4:]})"] = fates.pop(memory_id)
        return fates


def _revocations(receipts: list[dict[str, Any]]) -> dict[str, int]:
    """Each machine remembers those it has seen, so deleting one does not revive a rule."""
    file = config_dir() / "revoked.json"
    known = read_state(file)
    latest = dict(known)
    for receipt in receipts:
        if receipt["action"] == "untrust":
            latest[receipt["id"]] = max(latest.get(receipt["id"], 0), receipt["sequence"])
    if latest != known:
        with suppress(OSError):
            write_state(file, latest)
    return latest
