"""Reads what the last check for staleness found, less what the owner has confirmed since.

The confirmations are read from their files each time, so one counts as soon as it arrives.
"""

import json
import os
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from vault_tool.machine.files import read_json
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.findings import Finding
from vault_tool.memory.frame import Shown
from vault_tool.memory.text_hash import text_hash
from vault_tool.memory.times import parse_time

CONFIRMATIONS = "confirmations"
"""The folder of those records in a vault."""
SIGNS_OF_DAMAGE = (KeyError, TypeError, ValueError, AttributeError)
"""What is raised by the use of saved JSON that has another shape than it should."""


class SavedFindings:
    """The findings of one vault. It reads each file once, so it lasts for one operation."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._state = LocalState.of_vault(root)
        self._saved = self._state.read(StateFile.FINDINGS)

    @property
    def ids(self) -> Collection[str]:
        """The memories that had findings at the last check."""
        return self._saved.keys()

    def of(self, memory: Shown) -> list[Finding]:
        """Return the findings that stand for a memory as it is now."""
        if memory.id not in self._saved or not memory.live:
            return []
        return self.of_text(memory.id, text_hash(memory))

    def of_text(self, memory_id: str, hash_now: str) -> list[Finding]:
        """Like `of`, for one of ``ids`` whose text has this hash."""
        saved = self._saved[memory_id]
        with suppress(*SIGNS_OF_DAMAGE):  # the next check writes the file again
            if saved["text"] == hash_now:
                findings = [Finding(*fields) for fields in saved["findings"]]
                for confirmation in self._confirmations_of(saved["versions"]):
                    findings = _not_cleared_by(confirmation, findings)
                return findings
        return []

    def _confirmations_of(self, ids: Collection[str]) -> list[dict[str, Any]]:
        records = []
        for memory_id in ids:
            for name in self._confirmation_files.get(memory_id, []):
                records.append(read_json(self._root / CONFIRMATIONS / name))
            for path, text in self._own_records.items():
                if path.startswith(f"{CONFIRMATIONS}/{memory_id}."):
                    records.append(json.loads(text))
        return records

    @cached_property
    def _confirmation_files(self) -> dict[str, list[str]]:
        """The names of the files, by the id that each confirms."""
        names = defaultdict(list)
        with suppress(OSError):
            for name in os.listdir(self._root / CONFIRMATIONS):
                names[name.partition(".")[0]].append(name)
        return names

    @cached_property
    def _own_records(self) -> dict[str, str]:
        """In a team vault, a reader's confirmations are among these."""
        return self._state.read(StateFile.OWN_RECORDS)


def erase_findings(state: LocalState, remaining: Collection[str]) -> None:
    """Erase the findings of all but the ``remaining`` memories, and all caches of the check."""
    saved = state.read(StateFile.FINDINGS)
    kept = {memory_id: entry for memory_id, entry in saved.items() if memory_id in remaining}
    if kept != saved:
        state.write(StateFile.FINDINGS, kept)
    for kind in (StateFile.CHECKED_NOTES, StateFile.PROJECT_HISTORY):
        for file in state.all_paths(kind):
            file.unlink(missing_ok=True)


def _not_cleared_by(confirmation: dict[str, Any], findings: list[Finding]) -> list[Finding]:
    """A confirmation clears the findings that it lists, and those from before its `covers`.

    The second part is for a machine whose checkout is older, and so has other findings.
    """
    try:
        listed = set(confirmation.get("findings", []))
        covers = parse_time(confirmation.get("covers") or confirmation["time"]).timestamp()
    except SIGNS_OF_DAMAGE:  # an invalid record clears nothing
        return findings
    return [each for each in findings if each.fingerprint not in listed and each.time >= covers]
