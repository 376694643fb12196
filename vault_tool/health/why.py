"""What a conversation was given, from the hook's own record."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.conversations import Conversation, given_in, last_conversation
from vault_tool.machine.state import LocalState
from vault_tool.memory.audience import Audience
from vault_tool.store.snapshot import Snapshot


@dataclass(frozen=True)
class ConversationRecord:
    conversation: str | None
    """The client's session id, where it is known."""
    given: list[dict[str, Any]]
    """A row for each memory that it got, oldest first."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def what_was_given(
    state: LocalState,
    snapshots: Sequence[Snapshot],
    session: str | None,
    running_in: str,
    audience: Audience,
) -> ConversationRecord:
    """Return the memories that a conversation was given, hiding any that the audience may not see.

    The conversation is ``session`` if that is given. Otherwise it is ``running_in``, the one that
    this command runs in, or failing that the last one.
    """
    folder = Conversation(state, session or running_in).folder
    if not folder.is_dir():
        if session:
            fix = "give the client's whole session id, or leave it out for the last conversation"
            raise VaultError("not_found", f"this machine has no conversation {session}", fix)
        folder = last_conversation(state) or folder
    rows = given_in(folder)
    for row in rows:
        session = row.pop("conversation")
        row.pop("project", None)  # an agent may ask about a conversation in any project
        holders = [snapshot for snapshot in snapshots if row["id"] in snapshot.contents.memories]
        memories = [snapshot.memory(row["id"]) for snapshot in holders]
        if memories and all(map(audience.may_see, memories)):
            row["title"] = memories[0].title
        else:  # an id contains the title's words, so most of it is hidden too
            row["id"] = f"…{row['id'][-4:]}"
            row["title"] = "(withheld)"
            row["reason"] = "it is sensitive now, or was forgotten"
    return ConversationRecord(session, rows)
