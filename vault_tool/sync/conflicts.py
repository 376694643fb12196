"""The versions that a merge or an import could not fit in, and settling them."""

import re
from dataclasses import dataclass, replace
from difflib import unified_diff
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.memory.audience import strictest
from vault_tool.memory.layout import FILE_CONFLICTS, original_of
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.record import Memory
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction

KEEP = ("current", "other", "both")


@dataclass(frozen=True)
class Conflict:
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
        sides = self.current.splitlines(), self.other.splitlines()
        return "\n".join(unified_diff(*sides, "current", "other", lineterm=""))

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"diff": self.diff}


def list_conflicts(snapshot: Snapshot) -> list[Conflict]:
    conflicts = []
    for path in sorted(snapshot.contents.conflict_copies):
        other = parse(snapshot.read(path))
        live = _live_version(snapshot, other.id)
        shown = live or (other.id if other.id in snapshot.contents.memories else None)
        current = render(snapshot.memory(shown)).decode() if shown else ""
        conflicts.append(Conflict(other.id, path, live, current, render(other).decode()))
    for path in sorted(path for path in snapshot.files if path.startswith(FILE_CONFLICTS)):
        texts = (snapshot.get(original_of(path)) or b"", snapshot.read(path))
        current, other_text = (text.decode(errors="replace") for text in texts)
        conflicts.append(Conflict(original_of(path), path, None, current, other_text))
    return conflicts


def resolve(change: Transaction, name: str, keep: str) -> list[Conflict]:
    """Settle the conflicts of one memory, named by either side's id or by the copy's path."""
    if keep not in KEEP:
        raise VaultError("usage", f"cannot keep {keep!r}", f"keep one of: {', '.join(KEEP)}")
    found = [
        conflict
        for conflict in list_conflicts(change.view)
        if any(
            n and name and n.startswith(name)
            for n in (conflict.id, conflict.current_id, conflict.path)
        )
    ]
    if not found:
        raise VaultError("not_found", f"{name!r} has no open conflict", "vault-tool conflicts")
    if len({c.current_id or c.id for c in found}) > 1 or (keep == "other" and len(found) > 1):
        message = f"{name!r} could mean:" + "".join(f"\n  {c.path}" for c in found)
        raise VaultError("ambiguous_id", message, "give the path of one of these")
    change.changes |= dict.fromkeys(conflict.path for conflict in found)
    change.message = f"Resolve the conflict of {found[0].id}"
    if keep == "current":
        return found
    others = [change.view.read(conflict.path) for conflict in found]
    if found[0].path.startswith(FILE_CONFLICTS):
        kept = [change.view.get(found[0].id) or b""] if keep == "both" else []
        change.changes[found[0].id] = b"".join([*kept, *others])
    else:
        _take(change, found[0].current_id, [*map(parse, others)], keep == "both")
    return found


def _take(change: Transaction, live_id: str | None, others: list[Memory], both: bool) -> None:
    contents, other = change.contents, others[0]
    current_id = live_id or (other.id if other.id in contents.memories else None)
    current = [change.memory(current_id)] if current_id else []
    versions = [*current, *others] if both else others
    text = replace(
        versions[0],
        body="\n\n".join(dict.fromkeys(version.body for version in versions)),
        privacy=strictest(*(version.privacy for version in (*current, *others))),
        valid_until=None,
        reason=None,
    )
    if current_id == text.id and text.id not in contents.successors:
        bookkeeping = ("valid_from", "source_digests", "supersedes")
        change.put(replace(text, **{name: getattr(current[0], name) for name in bookkeeping}))
    else:
        fresh = replace(text, source=None, source_digests=(), valid_from=system_clock())
        change.add(fresh, {*contents.heads(other.id), *filter(None, [live_id])})


def _live_version(snapshot: Snapshot, memory_id: str) -> str | None:
    """The memory itself, what superseded it, or what beat it in a fork."""
    contents = snapshot.contents
    candidates = contents.heads(memory_id)
    for candidate in candidates:
        if contents.is_live(candidate):
            return candidate
        if candidate in contents.memories:
            named = re.findall(r"[a-z0-9-]{14,}", snapshot.memory(candidate).reason or "")
            heads = (head for name in named if name in contents for head in contents.heads(name))
            candidates += [head for head in heads if head not in candidates]
    return None
