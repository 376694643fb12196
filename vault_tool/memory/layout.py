"""Which file of a vault is what, and how small records are named."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from vault_tool.memory.ids import short_hash
from vault_tool.memory.markdown import render
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.memory.record import Memory
from vault_tool.memory.times import format_time

Changes = dict[str, bytes | None]
"""New content by path; None removes the file."""

PERMANENT = ("policy", "tombstone", "approval")
"""The kinds of file that nothing removes: an approval outlives its memory, to tell of its end."""
INHERITED = ("cues", "mute")
"""The kinds of record that a memory's successor takes over."""
FILE_CONFLICTS = "conflicts/files/"
_KINDS = {
    "memories": (".md", "memory"),
    "conflicts": (".md", "conflict"),
    "forgotten": (".json", "tombstone"),
    "approvals": (".json", "approval"),
    "grades": (".json", "grade"),
    "cues": (".json", "cues"),
    "mutes": (".json", "mute"),
}


def kind_of(path: str) -> str | None:
    """None for a file that the tool does not know, an editor's hidden files among them."""
    if path == POLICY_FILE:
        return "policy"
    if path.startswith(FILE_CONFLICTS):
        return "file conflict"
    folder, _, rest = path.partition("/")
    suffix, kind = _KINDS.get(folder, ("", None))
    return kind if rest.lower().endswith(suffix) and rest and "/." not in path else None


def subject_of(path: str) -> str:
    """The id of the memory that a file is or is about."""
    return path.rpartition("/")[2].partition(".")[0]


def record_file(folder: str, record: Mapping[str, Any]) -> dict[str, bytes]:
    """Named by its content, so that no two machines write different bytes to one path."""
    data = json.dumps(record, indent=2, sort_keys=True, ensure_ascii=False).encode() + b"\n"
    return {f"{folder}/{record['id']}.{short_hash(data)}.json": data}


def tombstone(memory: Memory, when: datetime) -> dict[str, bytes]:
    record = {"id": memory.id, "supersedes": memory.supersedes, "time": format_time(when)}
    if memory.source_digests:  # so that no machine imports it again under another scope
        record["source_digests"] = memory.source_digests
    return record_file("forgotten", record)


def conflict_copy(memory: Memory) -> dict[str, bytes]:
    data = render(memory)
    return {f"conflicts/{memory.id}.{short_hash(data)}.md": data}


def file_conflict(path: str, data: bytes) -> dict[str, bytes]:
    """For a version that is not a valid memory, such as that of a README."""
    return {f"{FILE_CONFLICTS}{short_hash(data)}/{path}.txt": data}


def original_of(file_conflict_path: str) -> str:
    return file_conflict_path.removeprefix(FILE_CONFLICTS).partition("/")[2].removesuffix(".txt")
