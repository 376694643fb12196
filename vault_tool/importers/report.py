"""The report of an import, which accounts for every file."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class ImportReport:
    source: Path
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    retired: int = 0
    ignored: list[dict[str, str]] = field(default_factory=list)
    """Files that are not notes."""
    skipped: list[dict[str, str]] = field(default_factory=list)
    """Notes that were left out, each with a ``code``.

    That is excluded, untraced, waiting, forgotten, empty, unreadable or invalid.
    """
    guessed: list[dict[str, str]] = field(default_factory=list)
    """Files that were not in Unicode, and the code page that they were read in."""
    redacted: list[dict[str, str]] = field(default_factory=list)
    conflicts: list[dict[str, str]] = field(default_factory=list)
    """Notes whose text could not be merged with the vault's, so that both were kept."""
    kept_hidden: list[dict[str, str]] = field(default_factory=list)
    """New memories that are sensitive or retired, as the note is under another project name."""
    missing: list[dict[str, str]] = field(default_factory=list)
    """Notes that may be gone by accident. Their memories stay live until the user confirms it."""
    undone: list[dict[str, str]] = field(default_factory=list)
    """Notes whose memories stay retired, because `undo` has taken their import back."""
    vaults: dict[str, int] = field(default_factory=dict)
    """How many of the notes belong in each vault."""
    unmatched_patterns: list[str] = field(default_factory=list)
    """The patterns of `exclude` and of the vaults that match no project on this machine."""

    def ignore(self, path: object, reason: str) -> None:
        self.ignored.append({"path": str(path), "reason": reason})

    def skip(self, path: object, code: str, reason: str) -> None:
        self.skipped.append({"path": str(path), "code": code, "reason": reason})

    def failures(self) -> list[dict[str, str]]:
        """Return the notes that were meant to come in, and could not."""
        return [entry for entry in self.skipped if entry["code"] in ("unreadable", "invalid")]

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        del fields["source"]
        return fields
