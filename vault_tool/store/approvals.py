"""Works out from the signed records which memories the owner has approved.

This is done for each snapshot, and the result is never stored in the vault's files. The package
`approval` writes the records.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_tool.machine.files import read_json, write_json
from vault_tool.machine.state import revocations_file, shared_revocations_file
from vault_tool.memory.audience import Audience
from vault_tool.memory.contents import Contents
from vault_tool.memory.signatures import is_signed, key_id

_Record = dict[str, Any]


class Approvals:
    """The approval records of one snapshot, checked against this machine's keys."""

    def __init__(self, contents: Contents, keys: Sequence[bytes], git_dir: Path) -> None:
        self._contents = contents
        self.valid: list[_Record] = []
        """The records that one of the keys has signed."""
        self.foreign = 0
        """How many records are from machines that this one is not paired with."""
        self.standing: dict[str, list[_Record]] = defaultdict(list)
        """For each memory, the approvals since its last revocation, oldest first."""
        self.revoked_at: dict[str, int] = {}
        """For each memory, the sequence number of its last revocation."""

        keys_by_id = {key_id(key): key for key in keys}
        for record in contents.records["approval"]:
            if record["key"] not in keys_by_id:
                self.foreign += 1
            elif is_signed(keys_by_id[record["key"]], record):
                self.valid.append(record)
        if contents.records["approval"]:
            self.revoked_at = _latest_revocations(self.valid, revocations_file(git_dir))
        for record in sorted(self.valid, key=lambda record: record["sequence"]):
            if record["sequence"] > self.revoked_at.get(record["id"], 0):
                self.standing[record["id"]].append(record)

    def is_approved(self, memory_id: str) -> bool:
        """Whether an approval covers the text that the memory has now."""
        outline = self._contents.memories.get(memory_id)
        if outline is None:
            return False
        records = self.standing.get(memory_id, [])
        return any(record["digest"] == outline.approval_hash for record in records)

    def next_sequence(self, memory_id: str) -> int:
        """Return the sequence number for the memory's next approval or revocation."""
        numbers: list[int] = [record["sequence"] for record in self.standing.get(memory_id, [])]
        numbers.append(self.revoked_at.get(memory_id, 0))
        return max(numbers) + 1

    def lapsed(self, audience: Audience) -> dict[str, str]:
        """Map the id of each memory whose approval has lapsed to its fate, such as "changed".

        An id gives the title away, so a memory that the audience may not see is described instead.
        """
        fates = {}
        for memory_id in self.standing:
            fate = self._fate_of(memory_id)
            if not fate:
                continue
            outline = self._contents.memories.get(memory_id)
            if outline and not audience.may_see(outline):
                fates[f"a {outline.privacy} memory (…{memory_id[-4:]})"] = fate
            else:
                fates[memory_id] = fate
        return fates

    def _fate_of(self, memory_id: str) -> str | None:
        """Return what ended the memory's approval, or None if it or a successor is approved."""
        contents = self._contents
        if any(map(self.is_approved, contents.later_versions(memory_id))):
            return None
        if contents.tombstone_of(memory_id):
            return "forgotten"
        if memory_id not in contents.memories:
            return "removed or damaged"
        if memory_id in contents.successors:
            return "superseded"
        if self.is_approved(memory_id):
            return None
        if contents.is_live(memory_id):
            return "changed"
        return "retired"


def _latest_revocations(records: list[_Record], file: Path) -> dict[str, int]:
    """Return the sequence number of each memory's last revocation, and save any new ones.

    Each machine remembers the revocations that it has seen, so that deleting a revocation's record
    does not bring an approval back.
    """
    seen_before = read_json(shared_revocations_file()) | read_json(file)
    latest = dict(seen_before)
    for record in records:
        if record["action"] == "untrust":
            latest[record["id"]] = max(latest.get(record["id"], 0), record["sequence"])
    if latest != seen_before:
        with suppress(OSError):
            write_json(file, latest)
    return latest
