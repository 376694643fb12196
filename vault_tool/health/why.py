"""What a conversation was given, from the hook's own record."""

from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.conversations import Conversation, given_in, last_conversation
from vault_tool.machine.state import LocalState
from vault_tool.workspace import Workspace


def what_was_given(
    space: Workspace, session: str | None, running_in: str = ""
) -> tuple[str | None, list[dict[str, Any]]]:
    """The id of a conversation, where it is known, and one row for each memory that it got.

    Without ``session``, it is the conversation that the command is ``running_in``, else the last.
    """
    folder = Conversation(LocalState.of_vault(space.root), session or running_in).folder
    if not folder.is_dir():
        if session:
            fix = "give the client's whole session id, or leave it out for the last conversation"
            raise VaultError("not_found", f"this machine has no conversation {session}", fix)
        folder = last_conversation(space.state) or folder
    snapshot = space.snapshot()
    given = []
    for row in given_in(folder):
        session = row.pop("conversation")
        outline = snapshot.contents.memories.get(row["id"])
        if outline and outline.privacy != "sensitive":
            given.append(row | {"title": snapshot.memory(outline.id).title})
        else:  # an agent can run this, and an id spells out its title
            withheld = {"id": f"…{row['id'][-4:]}", "title": "(withheld)"}
            given.append(row | withheld | {"reason": "it is sensitive now, or was forgotten"})
    return session, given
