"""Lists and settles conflicts: the versions that a merge or an import kept aside."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import unified_diff
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience, strictest
from vault_tool.memory.layout import FILE_CONFLICTS, original_of, removal_of
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.record import Memory, reopened
from vault_tool.memory.tidy import without_repeats
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction

KEEP_CHOICES = ("current", "other", "both")
_MAY_BE_AN_ID = re.compile(r"[a-z0-9-]{14,}")


@dataclass(frozen=True)
class Conflict:
    """A version that was kept aside (``other``), and the text that the vault has now."""

    id: str
    """The memory that the other version belongs to; for any other file, its path."""
    path: str
    """Where the other version is kept."""
    current_id: str | None
    """The memory that is live in its place, if any."""
    current: str
    other: str

    @property
    def diff(self) -> str:
        current, other = self.current.splitlines(), self.other.splitlines()
        return "\n".join(unified_diff(current, other, "current", "other", lineterm=""))

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"diff": self.diff}


def list_conflicts(snapshot: Snapshot, audience: Audience) -> list[Conflict]:
    """Return the open conflicts in which the audience may see both versions.

    Only memories have a privacy level, so conflicts in other files are shown to the owner alone.
    """
    conflicts = []
    for path in sorted(snapshot.contents.conflict_copies):
        other = parse(snapshot.read(path))
        live_id = _find_live_id(snapshot, other.id)
        current = _version_to_compare(snapshot, other.id, live_id)
        if audience.may_see(other) and (current is None or audience.may_see(current)):
            current_text = render(current).decode() if current else ""
            conflicts.append(
                Conflict(other.id, path, live_id, current_text, render(other).decode())
            )
    if audience is Audience.OWNER:
        conflicts += _file_conflicts(snapshot)
    return conflicts


def resolve(transaction: Transaction, name: str, keep: str) -> list[Conflict]:
    """Settle the conflicts of one memory or file. ``name`` is the start of an id or a path."""
    if keep not in KEEP_CHOICES:
        raise VaultError(
            "usage", f"cannot keep {keep!r}", f"keep one of: {', '.join(KEEP_CHOICES)}"
        )
    conflicts = list_conflicts(transaction.view, Audience.OWNER)
    found = [conflict for conflict in conflicts if _is_named(conflict, name)]
    if not found:
        raise VaultError("not_found", f"{name!r} has no open conflict", "vault-tool conflicts")
    subjects = {conflict.current_id or conflict.id for conflict in found}
    if len(subjects) > 1 or (keep == "other" and len(found) > 1):
        listed = "".join(f"\n  {conflict.path}" for conflict in found)
        message = f"{name!r} could mean:{listed}"
        raise VaultError("ambiguous_id", message, "give the path of one of these")
    first = found[0]
    transaction.changes |= removal_of(conflict.path for conflict in found)
    transaction.message = f"Resolve the conflict of {first.id}"
    if keep == "current":
        return found
    others = [transaction.view.read(conflict.path) for conflict in found]
    if first.path.startswith(FILE_CONFLICTS):
        original_path = first.id  # for a file that is not a memory, the id is its path
        if keep == "both":
            others.insert(0, transaction.view.get(original_path) or b"")
        transaction.changes[original_path] = b"".join(others)
    else:
        _take_other_text(transaction, first, [parse(data) for data in others], keep)
    return found


def _file_conflicts(snapshot: Snapshot) -> Iterator[Conflict]:
    for path in sorted(snapshot.files):
        if path.startswith(FILE_CONFLICTS):
            original = original_of(path)
            current = (snapshot.get(original) or b"").decode(errors="replace")
            other = snapshot.read(path).decode(errors="replace")
            yield Conflict(original, path, None, current, other)


def _is_named(conflict: Conflict, prefix: str) -> bool:
    names = (conflict.id, conflict.current_id or "", conflict.path)
    return bool(prefix) and any(name.startswith(prefix) for name in names)


def _take_other_text(
    transaction: Transaction, conflict: Conflict, others: list[Memory], keep: str
) -> None:
    """Make the other text live, by editing the memory if possible, or else in a successor."""
    current = _version_to_compare(transaction.view, conflict.id, conflict.current_id)
    versions = [current, *others] if current else others
    kept = versions if keep == "both" else others
    result = replace(
        reopened(kept[0]),
        body="\n\n".join(without_repeats(version.body for version in kept)),
        privacy=strictest(*[version.privacy for version in versions]),
    )
    if current and _can_edit_in_place(transaction, current, result):
        in_place = replace(
            result,
            valid_from=current.valid_from,
            source_digests=current.source_digests,
            supersedes=current.supersedes,
        )
        transaction.put(in_place)
        return
    superseded_ids = set(transaction.contents.latest_versions(conflict.id))
    if conflict.current_id:
        superseded_ids.add(conflict.current_id)
    transaction.add(
        replace(result, source=None, source_digests=(), valid_from=transaction.now), superseded_ids
    )


def _can_edit_in_place(transaction: Transaction, current: Memory, result: Memory) -> bool:
    """Whether the result has the current memory's id, and nothing has superseded that memory."""
    return current.id == result.id and current.id not in transaction.contents.successors


def _version_to_compare(snapshot: Snapshot, memory_id: str, live_id: str | None) -> Memory | None:
    """Return the live version to compare with, or else the retired memory, or else None."""
    if live_id:
        return snapshot.memory(live_id)
    if memory_id in snapshot.contents.memories:
        return snapshot.memory(memory_id)
    return None


def _find_live_id(snapshot: Snapshot, memory_id: str) -> str | None:
    """Return the id of the live memory in this memory's place, or None if there is none.

    That is the memory itself, a successor, or the winner of a fork that it lost. The loser of a
    fork names the winner only in its `reason`, so that text is searched for ids.
    """
    contents = snapshot.contents
    queue = deque(contents.latest_versions(memory_id))
    tried = set()
    while queue:
        candidate = queue.popleft()
        if candidate in tried or candidate not in contents.memories:
            continue
        if contents.is_live(candidate):
            return candidate
        tried.add(candidate)
        for word in _MAY_BE_AN_ID.findall(snapshot.memory(candidate).reason or ""):
            if word in contents:  # a forgotten memory counts too, since it may have a successor
                queue.extend(contents.latest_versions(word))
    return None
