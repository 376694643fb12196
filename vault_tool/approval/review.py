"""What waits for the owner's approval."""

from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from typing import Any

from vault_tool.memory.audience import Audience
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.markdown import parse
from vault_tool.memory.outline import Outline
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import has_invisible_text, text_to_approve
from vault_tool.store.snapshot import Snapshot


@dataclass(frozen=True)
class Pending:
    """A memory as the owner should read it before approving it."""

    memory: Memory
    diff: str
    """The changes since this memory or a predecessor was last approved. Empty if none was."""
    holds: tuple[str, ...] = ()
    """For a team's note: the commands that it will hold once it is approved."""

    @property
    def text(self) -> str:
        """All that an approval would cover, with invisible characters spelt out."""
        return text_to_approve(self.memory)

    @property
    def has_invisible_text(self) -> bool:
        return has_invisible_text(self.memory)

    def to_json(self) -> dict[str, Any]:
        return self.memory.to_json() | {"diff": self.diff, "holds": list(self.holds)}


@dataclass(frozen=True)
class Review:
    waiting: list[Pending]
    """The live curated memories without approval.

    Those that had an approval before come first, and each of the two groups is sorted by scope.
    """
    lapsed: dict[str, str]
    """What became of each memory whose approval has lapsed."""
    unpaired: int
    """How many approvals are from machines that this one is not paired with."""

    def to_json(self) -> dict[str, Any]:
        return {"waiting": [entry.to_json() for entry in self.waiting], "lapsed": self.lapsed}


def review(snapshot: Snapshot, scope: str | None, audience: Audience) -> Review:
    """List what waits for approval in ``scope``, or in every scope if that is None."""
    entries = [pending(snapshot, each.id) for each in waiting_outlines(snapshot, scope, audience)]
    return Review(entries, snapshot.approvals.lapsed(audience), snapshot.approvals.foreign)


def waiting_outlines(snapshot: Snapshot, scope: str | None, audience: Audience) -> list[Outline]:
    """Return the memories that wait for approval, in the order of `Review.waiting`."""
    approvals = snapshot.approvals
    waiting = []
    for outline in snapshot.contents.live():
        is_in_scope = scope is None or outline.scope in snapshot.policy.names_of(scope)
        is_waiting = LANE_OF[outline.type] == CURATED and not approvals.is_approved(outline.id)
        if is_in_scope and is_waiting and audience.may_see(outline):
            waiting.append(outline)

    def order(outline: Outline) -> tuple[bool, str, str]:
        was_never_approved = approvals.standing.keys().isdisjoint([outline.id, *outline.supersedes])
        return was_never_approved, outline.scope, outline.id

    return sorted(waiting, key=order)


def pending(snapshot: Snapshot, memory_id: str) -> Pending:
    """Return a memory with its diff from the version that was last approved."""
    memory = snapshot.memory(memory_id)
    approved = _last_approved_version(snapshot, memory_id)
    if approved is None:
        return Pending(memory, diff="")
    old = text_to_approve(approved).split("\n")
    new = text_to_approve(memory).split("\n")
    return Pending(memory, "\n".join(unified_diff(old, new, "approved", "now", lineterm="")))


def _last_approved_version(snapshot: Snapshot, memory_id: str) -> Memory | None:
    for version in snapshot.contents.with_predecessors(memory_id):
        records = snapshot.approvals.standing.get(version)
        if records:
            with suppress(ValueError):  # a shallow clone may not have that blob
                return parse(snapshot.git.blob(records[-1]["blob"]))
    return None
