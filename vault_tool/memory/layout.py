"""Says which file of a vault is of which kind, and names the small records."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from vault_tool.memory.ids import purged_id, short_hash
from vault_tool.memory.markdown import render
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.memory.record import Memory
from vault_tool.memory.times import format_time

Changes = dict[str, bytes | None]
"""New content by path; None removes the file."""

PERMANENT_KINDS = ("policy", "tombstone", "approval")
"""The kinds of file that nothing removes. An approval stays so that its lapse can be reported."""
INHERITED_KINDS = ("cues", "mute")
"""The kinds of record that a memory's successor takes over."""
READERS_KINDS = ("approval", "cues", "mute", "grade", "confirmation", "dismissal")
"""The kinds of record that say what one reader thinks of a memory."""

FILE_CONFLICTS = "conflicts/files/"

_SUFFIX_AND_KIND_BY_FOLDER = {
    "memories": (".md", "memory"),
    "conflicts": (".md", "conflict"),
    "forgotten": (".json", "tombstone"),
    "approvals": (".json", "approval"),
    "grades": (".json", "grade"),
    "cues": (".json", "cues"),
    "mutes": (".json", "mute"),
    "confirmations": (".json", "confirmation"),
    "dismissals": (".json", "dismissal"),
}


def kind_of(path: str) -> str | None:
    """Return the kind of file at a path, such as "memory" or "tombstone".

    Return None for a file that the tool does not know, such as an editor's hidden file.
    """
    if path == POLICY_FILE:
        return "policy"
    if path.startswith(FILE_CONFLICTS):
        return "file conflict"
    folder, _, name = path.partition("/")
    is_hidden = "/." in path
    if folder not in _SUFFIX_AND_KIND_BY_FOLDER or is_hidden:
        return None
    suffix, kind = _SUFFIX_AND_KIND_BY_FOLDER[folder]
    if name.lower().endswith(suffix):
        return kind
    return None


def id_in_path(path: str) -> str:
    """Return the id of the memory that a file holds, or that a record is about."""
    file_name = path.rpartition("/")[2]
    return file_name.partition(".")[0]


def removal_of(paths: Iterable[str]) -> Changes:
    return dict.fromkeys(paths, None)


def record_file(folder: str, record: Mapping[str, Any]) -> dict[str, bytes]:
    """Return the path and the bytes of a record's file, as a dict with one entry.

    The name holds a hash of the content, so no two machines write different bytes to one path.
    """
    data = json.dumps(record, indent=2, sort_keys=True, ensure_ascii=False).encode() + b"\n"
    return {f"{folder}/{record['id']}.{short_hash(data)}.json": data}


def tombstone(memory: Memory, when: datetime) -> dict[str, bytes]:
    """Make the record that says that a memory was forgotten."""
    record = {"id": memory.id, "supersedes": memory.supersedes, "time": format_time(when)}
    if memory.source_digests:  # so that no machine imports it again under another scope
        record["source_digests"] = memory.source_digests
    return record_file("forgotten", record)


def purge_tombstone(memory_id: str, source_digests: list[str], when: datetime) -> dict[str, bytes]:
    """Make the tombstone of a purged memory. It has nothing of the title, or of the text."""
    record = {"id": purged_id(memory_id), "supersedes": [], "time": format_time(when)}
    if source_digests:
        record["source_digests"] = source_digests
    return record_file("forgotten", record)


def conflict_copy(memory: Memory) -> dict[str, bytes]:
    """Make the file that keeps a version of a memory which a merge could not fit in."""
    data = render(memory)
    return {f"conflicts/{memory.id}.{short_hash(data)}.md": data}


def file_conflict(path: str, data: bytes) -> dict[str, bytes]:
    """Make the file that keeps the losing version of any other file, such as a README."""
    return {f"{FILE_CONFLICTS}{short_hash(data)}/{path}.txt": data}


def original_of(file_conflict_path: str) -> str:
    """Return the path that was given to ``file_conflict``."""
    _hash, _, path = file_conflict_path.removeprefix(FILE_CONFLICTS).partition("/")
    return path.removesuffix(".txt")
