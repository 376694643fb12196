"""The approvals that wait in the inbox, and approving exactly what was shown there."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from vault_tool.approval import review
from vault_tool.approval.review import Pending
from vault_tool.memory.ids import HASH_LENGTH, short_hash
from vault_tool.memory.signatures import approval_hash
from vault_tool.vault.for_wiki.notes import Listed, Notes


class Lapse(NamedTuple):
    """An approval whose note has ended, and so has no new text to approve."""

    vault: str
    id: str
    fate: str


def waiting(notes: Notes) -> list[Listed]:
    """Return the notes that wait for approval. Those that had it before come first."""
    listed = []
    for name, snapshot in notes.snapshots.items():
        for outline in review.waiting_outlines(snapshot, None, notes.vault._audience):
            listed.append(Listed(name, snapshot.policy.project_of(outline.scope), outline, True))
    return listed


def lapses(notes: Notes) -> list[Lapse]:
    found = []
    for name, snapshot in notes.snapshots.items():
        for memory_id, fate in snapshot.approvals.lapsed(notes.vault._audience).items():
            is_named = memory_id in snapshot.approvals.standing
            if is_named and fate not in ("changed", "superseded"):
                found.append(Lapse(name, memory_id, fate))
    return found


def accept_lapse(notes: Notes, vault_name: str, end_of_id: str) -> None:
    """Stop reporting a lapse. A page may not have the whole id of a forgotten note."""
    for lapse in lapses(notes):
        if lapse.vault == vault_name and lapse.id[-HASH_LENGTH:] == end_of_id:
            notes.vault.within(vault_name).accept_lapse(lapse.id)


def count_unpaired(notes: Notes) -> int:
    """Count the approvals that are from machines which this one is not paired with."""
    return sum(snapshot.approvals.foreign for snapshot in notes.snapshots.values())


def to_read(notes: Notes, vault_name: str, memory_id: str) -> Pending:
    """Return a note as it must be read before it is approved."""
    snapshot = notes.snapshots[vault_name]
    if not notes.vault.is_at_a_terminal:  # it cannot be approved, and may name hidden notes
        return Pending(notes.read(vault_name, memory_id), diff="")
    return notes.vault._with_cues(snapshot, review.pending(snapshot, memory_id))


def digest_of(pending: Pending) -> str:
    """Name a note together with all that was shown of it, for a form to send back."""
    shown = "\n".join([approval_hash(pending.memory), *pending.holds])
    return f"{pending.memory.id} {short_hash(shown.encode())} {pending.memory.vault}"


def approve(notes: Notes, digests: Collection[str]) -> Sequence[str]:
    """Approve the notes that are still as their digests say, and return their ids."""
    notes.vault.require_a_terminal()
    unchanged = []
    for note in notes.listed:
        is_named = any(digest.startswith(f"{note.outline.id} ") for digest in digests)
        if is_named and note.is_live:
            pending = to_read(notes, note.vault, note.outline.id)
            if digest_of(pending) in digests:
                unchanged.append(pending.memory)
    return notes.vault.trust(unchanged)
