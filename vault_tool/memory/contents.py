"""A whole vault in outline: what is live, what supersedes what, and the rules across files."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.memory.file_rules import FIX, Checked, Fault, Outline
from vault_tool.memory.layout import INHERITED, kind_of
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.memory.times import format_time, now


class Contents:
    """A file with a fault of its own is left out, as if it were not there."""

    def __init__(self, verdicts: Mapping[str, Checked], allowed: Collection[str] = ()) -> None:
        self.memories: dict[str, Outline] = {}
        self.tombstones: dict[str, Outline] = {}
        self.paths: dict[str, str] = {}
        self.conflict_copies: list[str] = []
        self.successors: dict[str, list[str]] = defaultdict(list)
        self.records: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self.inherited: dict[str, dict[str, dict[str, Any]]] = {}
        """The records of cues and mutes, by the id that they name and then by their path."""
        self.file_faults: list[Fault] = []
        self._verdicts = verdicts
        self._now = format_time(now())
        for path, (outline, faults, record) in verdicts.items():
            if faults and (faults := [f for f in faults if f.fingerprint not in allowed]):
                self.file_faults += faults
            elif record and kind_of(path) in INHERITED:
                self.inherited.setdefault(record["id"], {})[path] = record
            elif record:
                self.records[kind_of(path) or ""].append(record)
            elif outline and path.startswith("memories/"):
                self.memories[outline.id], self.paths[outline.id] = outline, path
            elif outline and path.startswith("forgotten/"):
                self.tombstones[outline.id] = outline
            elif outline:
                self.conflict_copies.append(path)
        for forgotten in self.tombstones.keys() & self.memories.keys():
            del self.memories[forgotten]
            path = self.paths.pop(forgotten)
            fix = "delete the file; to have the fact again: vault-tool remember"
            self.file_faults.append(Fault(path, 1, "deleted", "this memory was forgotten", fix))
        for outline in (*self.memories.values(), *self.tombstones.values()):
            for old in outline.supersedes:
                self.successors[old].append(outline.id)

    def __contains__(self, memory_id: str) -> bool:
        return memory_id in self.memories or memory_id in self.tombstones

    def is_retired(self, memory_id: str) -> bool:
        """Ended for good, whatever any clock says."""
        outline = self.memories.get(memory_id)
        return outline is None or outline.has_reason or memory_id in self.successors

    def is_live(self, memory_id: str) -> bool:
        if self.is_retired(memory_id):
            return False
        until = self.memories[memory_id].valid_until
        return until is None or until > self._now

    def find(self, prefix: str) -> str:
        """The one id that starts with ``prefix``."""
        if prefix in self.memories:
            return prefix
        matches = sorted(i for i in self.memories if prefix and i.startswith(prefix))
        if len(matches) == 1:
            return matches[0]
        if matches:
            listed = [f"\n  {i}{'' if self.is_live(i) else ' (retired)'}" for i in matches[:10]]
            message = f"{len(matches)} ids start with {prefix!r}:{''.join(listed)}"
            raise VaultError("ambiguous_id", message, "give more of the id")
        if prefix and any(i.startswith(prefix) for i in self.tombstones):
            raise VaultError("not_found", f"{prefix} was forgotten", "vault-tool remember")
        for fault in self.file_faults:
            if prefix and f"/{prefix}" in fault.path:
                raise VaultError("invalid", str(fault).partition("\n")[0], fault.fix)
        starts = {i[: len(prefix) + 1]: i for i in self.memories}
        near = [starts[start] for start in get_close_matches(prefix, starts, 3, 0.7)]
        fix = f"did you mean {' or '.join(near)}?" if near else "vault-tool list --all"
        raise VaultError("not_found", f"no memory has an id that starts with {prefix!r}", fix)

    def predecessors(self, memory_id: str) -> list[str]:
        outline = self.memories.get(memory_id) or self.tombstones.get(memory_id)
        return outline.supersedes if outline else []

    def lineage(self, memory_id: str, *, forward: bool) -> list[str]:
        """A memory and all that came after it, or before it, nearest first."""
        return list(self.walk(memory_id, forward=forward))

    def walk(self, memory_id: str, *, forward: bool) -> Iterator[str]:
        found, queue = {memory_id}, [memory_id]
        for current in queue:
            yield current
            steps = self.successors.get(current, ()) if forward else self.predecessors(current)
            queue += sorted(set(steps) - found)
            found.update(steps)

    def heads(self, memory_id: str) -> list[str]:
        """Where the chain of supersessions from this memory or tombstone ends."""
        return [i for i in self.lineage(memory_id, forward=True) if i not in self.successors]

    def family_heads(self, memory_id: str) -> set[str]:
        """The heads of every chain that shares an ancestor with this memory."""
        roots = (i for i in self.walk(memory_id, forward=False) if not self.predecessors(i))
        return {head for root in roots for head in self.heads(root)}

    def to_succeed(self, memory_id: str) -> set[str]:
        """What a new version of this memory has to supersede, so that one head is live."""
        heads = set(self.heads(memory_id))
        if any(map(self.is_live, heads)):
            return heads
        return heads | {i for head in heads for i in self.family_heads(head) if self.is_live(i)}

    def faults(self) -> list[Fault]:
        return sorted([*self.file_faults, *self._supersession_faults(), *self._duplicate_faults()])

    def new_faults(self, *befores: "Contents") -> list[Fault]:
        """The faults that none of the earlier states had, deletions among them."""
        faults = self.faults()
        if faults:
            old = {fault._replace(line=0) for before in befores for fault in before.faults()}
            faults = [fault for fault in faults if fault._replace(line=0) not in old]
        deletions = (fault for before in befores for fault in self._deletion_faults(before))
        return sorted({*faults, *deletions})

    def live_with_title(self, scopes: Collection[str], key: str) -> list[str]:
        alike = (m for m in self.memories.values() if m.title_key == key and m.scope in scopes)
        return [memory.id for memory in alike if self.is_live(memory.id)]

    def _supersession_faults(self) -> Iterator[Fault]:
        for old_id, successors in self.successors.items():
            old = self.memories.get(old_id)
            for new in _among(successors, self.memories):
                path = self.paths[new.id]
                # Other ids hash what they supersede, so a ring needs an imported memory.
                if new.source and old_id in self.lineage(new.id, forward=True):
                    message = f"`supersedes` leads back to this memory through {old_id}"
                    yield Fault(path, 1, "superseded", message, "remove that id")
                elif old_id not in self:
                    message = f"`supersedes` names {old_id}, which is not a valid memory"
                    fix = "use a whole id from: vault-tool list --all"
                    yield Fault(path, 1, "superseded", message, fix)
                elif old and (old.valid_until is None or old.valid_until > new.valid_from):
                    message = (
                        f"{new.id} supersedes this memory, so it needs a `valid_until` no later "
                        f"than {new.valid_from}"
                    )
                    yield Fault(self.paths[old_id], 1, "superseded", message, FIX, cause=path)

    def _duplicate_faults(self) -> Iterator[Fault]:
        groups = defaultdict(list)
        for memory in self.memories.values():
            # Equal sources have equal ids, and rival reflections wait for the next dream.
            if not memory.source and memory.type != "reflection":
                groups[memory.scope, memory.title_key].append(memory.id)
        for ids in (group for group in groups.values() if len(group) > 1):
            live = sorted(filter(self.is_live, ids))
            for other in live[1:]:
                message = f"{live[0]} is live and has the same scope and title"
                fix = f"change one title, or: vault-tool invalidate {live[0]} --reason duplicate"
                cause = self.paths[live[0]]
                yield Fault(self.paths[other], 1, "duplicate", message, fix, cause=cause)

    def _deletion_faults(self, before: "Contents") -> Iterator[Fault]:
        for path in before._verdicts.keys() - self._verdicts.keys():
            outline = before._verdicts[path].outline
            if outline and before.paths.get(outline.id) == path and outline.id not in self:
                fix = f"{FIX} (retires it), or: vault-tool forget {outline.id}"
                yield Fault(
                    path, 1, "deleted", "a memory is retired or forgotten, not deleted", fix
                )
            elif path == POLICY_FILE or (outline and path.startswith("forgotten/")):
                fix = f"git checkout HEAD -- {path}"
                yield Fault(path, 1, "deleted", "the vault needs this file", fix)


def _among(ids: Iterable[str], outlines: Mapping[str, Outline]) -> list[Outline]:
    return [outlines[i] for i in ids if i in outlines]
