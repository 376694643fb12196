"""Takes a note to another vault: one of the owner's own, or a team's."""

import secrets

from starlette.responses import Response

from vault_tool.errors import VaultError
from vault_tool.wiki.live.note_actions import refused_on_the_notes_page
from vault_tool.wiki.live.visit import TO, Visit, address_of


@refused_on_the_notes_page
def move(visit: Visit) -> Response:
    moved = visit.notes_vault.move([visit.note.id], to=visit.text("to"))
    address = TO.note(moved.ids[visit.note.id], moved.to)
    return visit.done(f"Moved to the vault {moved.to}.", address, moved.notices, can_undo=False)


@refused_on_the_notes_page
def show_share(visit: Visit) -> Response:
    """Show all that would leave, and keep it, so that nothing else can."""
    plan = visit.notes_vault.share([visit.note.id], to=visit.text("to"), dry_run=True)
    key = secrets.token_urlsafe()
    visit.shared.shown_shares[key] = plan
    return visit.page("live/share.html", memory=visit.note, plan=plan, key=key)


@refused_on_the_notes_page
def share(visit: Visit) -> Response:
    shown = visit.shared.shown_shares.pop(visit.text("key"), None)
    if shown is None:
        raise VaultError("conflict", "nothing was shared", "look at what would leave once more")
    sent = visit.notes_vault.share([visit.note.id], to=shown.vault, shown=shown)
    details = []
    if sent.branch:
        details.append(f"It waits for review on the branch {sent.branch}. {sent.review or ''}")
    text = f"Shared with the team vault {sent.vault}."
    return visit.done(text, address_of(visit.note), details, can_undo=False)
