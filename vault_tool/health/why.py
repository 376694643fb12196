"""What a conversation was given, from the hook's own record."""

from dataclasses import asdict, dataclass
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.conversations import Conversation, given_in, last_conversation
from vault_tool.memory.audience import Audience
from vault_tool.workspace import Workspace


@dataclass(frozen=True)
class ConversationRecord:
    conversation: str | None
    """The client's session id, where it is known."""
    given: list[dict[str, Any]]
    """A row for each memory that it got, oldest first."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def what_was_given(
    workspace: Workspace, session: str | None, running_in: str, audience: Audience
) -> ConversationRecord:
    """Return the memories that a conversation was given, hiding any that the audience may not see.

    The conversation is ``session`` if that is given. Otherwise it is ``running_in``, the one that
    this command runs in, or failing that the last one.
    """
    folder = Conversation(workspace.state, session or running_in).folder
    if not folder.is_dir():
        if session:
            fix = "give the client's whole session id, or leave it out for the last conversation"
            raise VaultError("not_found", f"this machine has no conversation {session}", fix)
        folder = last_conversation(workspace.state) or folder
    snapshot = workspace.snapshot()
    rows = given_in(folder)
    for row in rows:
        session = row.pop("conversation")
        outline = snapshot.contents.memories.get(row["id"])
        if outline and audience.may_see(outline):
            row["title"] = snapshot.memory(outline.id).title
        else:  # an id contains the title's words, so most of it is hidden too
            row["id"] = f"…{row['id'][-4:]}"
            row["title"] = "(withheld)"
            row["reason"] = "it is sensitive now, or was forgotten"
    return ConversationRecord(session, rows)
