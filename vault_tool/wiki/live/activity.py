"""The pages on what the hook and the owner have done."""

from starlette.responses import Response

from vault_tool.errors import VaultError
from vault_tool.memory.scope import GLOBAL
from vault_tool.vault.for_wiki import activity
from vault_tool.wiki import listing
from vault_tool.wiki.live.visit import TO, Visit
from vault_tool.wiki.plots import plots_of

_CONVERSATIONS_ON_A_PAGE = 10


def conversations(visit: Visit) -> Response:
    folders = activity.conversations(visit.notes)
    page = listing.page_of(folders, visit.number("page", 1), _CONVERSATIONS_ON_A_PAGE)
    arrivals = [activity.arrivals_in(visit.notes, folder) for folder in page.items]
    return visit.page("live/conversations.html", page=page, conversations=filter(None, arrivals))


def try_out(visit: Visit) -> Response:
    text, project = visit.text("text"), visit.text("project") or GLOBAL
    kind = "command" if visit.text("kind") == "command" else "prompt"
    trial = activity.try_out(visit.notes, project, kind, text) if text.strip() else None
    projects = listing.projects_of(visit.notes, "name")
    return visit.page(
        "live/try.html", text=text, kind=kind, project=project, trial=trial, projects=projects
    )


def plots(visit: Visit) -> Response:
    return visit.page("live/plots.html", plots=plots_of(visit.notes))


def stats(visit: Visit) -> Response:
    """These figures are slow in a large vault, so the page of plots asks for them afterwards."""
    return visit.piece("stats.html", stats=visit.vault.stats())


def writes(visit: Visit) -> Response:
    return visit.page("live/writes.html", writes=activity.recent_writes(visit.notes))


def undo(visit: Visit) -> Response:
    if not visit.text("commit"):
        raise VaultError("usage", "no write was named", "pick one under Activity")
    undone = visit.vault.undo(visit.text("commit"))
    visit.read_again()
    address = "/activity/writes"
    for memory_id in (*undone.restored, *undone.changed, *undone.retired)[:1]:
        if visit.notes.is_shown(undone.vault, memory_id):
            address = TO.note(memory_id, undone.vault)
    return visit.done(f"Undone: {undone.subject}", visit.back(address), can_undo=False)
