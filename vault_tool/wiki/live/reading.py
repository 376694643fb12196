"""The pages that find and show notes."""

from datetime import date, datetime, time

from starlette.responses import PlainTextResponse, Response

from vault_tool.errors import VaultError
from vault_tool.memory.record import Memory
from vault_tool.vault import for_cli
from vault_tool.vault.for_wiki import activity, searching
from vault_tool.vault.for_wiki.details import details_of
from vault_tool.vault.for_wiki.notes import Notes
from vault_tool.vault.for_wiki.searching import Filters, Found
from vault_tool.wiki import listing, pages
from vault_tool.wiki.live.visit import TO, Visit

_RESULTS_AT_FIRST = 20
_MOST_RESULTS = 500


def front_page(visit: Visit) -> Response:
    return visit.page("index.html", **pages.front_page(visit.notes))


def projects(visit: Visit) -> Response:
    order = visit.text("sort", "newest")
    in_kinds = listing.in_kinds(listing.projects_of(visit.notes, order))
    page = listing.page_of(in_kinds, visit.number("page", 1))
    return visit.page("projects.html", page=page, order=order)


def tags(visit: Visit) -> Response:
    return visit.page("tags.html", **pages.tags_page(visit.notes))


def notes(visit: Visit) -> Response:
    query = {name: visit.text(name) for name in ("project", "tag", "vault", "type", "sort")}
    members = visit.notes.by_tag.get(query["tag"], []) if query["tag"] else visit.notes.listed
    if query["project"]:
        members = [note for note in members if note.project == query["project"]]
    if query["vault"]:
        members = [note for note in members if note.vault == query["vault"]]
    counts = listing.count_groups(members)
    if query["type"]:
        members = [note for note in members if listing.group_of(note) == query["type"]]
    else:
        members = [note for note in members if note.is_live]
    recalls = {}
    if query["sort"] == "recalls" and not visit.vault.is_public:
        recalls = dict(activity.times_recalled(visit.vault))
    members = listing.sorted_notes(members, query["sort"], recalls)
    values = pages.list_page(visit.notes, members, visit.number("page", 1))
    return visit.page("list.html", query=query, counts=counts, recalls=recalls, **values)


def search(visit: Visit) -> Response:
    query = {name: visit.text(name) for name in ("q", "project", "type", "tag", "retired", "date")}
    limit = min(visit.number("limit", _RESULTS_AT_FIRST), _MOST_RESULTS)
    found: list[Found] = []
    banner, error = "", None
    try:
        filters = Filters(
            project=query["project"] or None,
            type=query["type"] or None,
            tag=query["tag"] or None,
            with_retired=bool(query["retired"]),
            as_of=_end_of_day(query["date"]),
        )
        if query["q"].strip():
            banner, found = searching.search(visit.notes, query["q"], filters, limit)
    except VaultError as refusal:
        error = refusal
    return visit.page(
        "live/search.html",
        query=query,
        banner=banner,
        found=found,
        error=error,
        higher_limit=limit * 2 if len(found) == limit < _MOST_RESULTS else None,
        projects=listing.projects_of(visit.notes, "name"),
    )


def note(visit: Visit, error: VaultError | None = None) -> Response:
    """Show a note. ``error`` is why the action in the address was refused."""
    memory = visit.note
    values = pages.note_page(visit.notes, memory, TO, with_edits=not visit.vault.is_public)
    values["is_in_conflict"] = memory.id in pages.ids_in_conflict(visit.notes)
    if visit.vault.is_public:
        return visit.page("note.html", **values)
    return visit.page(
        "live/note.html",
        422 if error else 200,
        details=details_of(visit.notes, memory),
        recalls=activity.recalls_of(visit.notes, memory),
        projects=listing.projects_of(visit.notes, "name"),
        team_copies=for_cli.team_copies(visit.vault, memory) if visit.vault.is_the_owner else [],
        panels=_panels_for(visit.notes, memory),
        error=error,
        refused=visit.request.url.path.rpartition("/")[2] if error else None,
        **values,
    )


def state(visit: Visit) -> Response:
    """Tell an open page whether it is out of date."""
    return PlainTextResponse(activity.state_of_the_files(visit.vault))


def _panels_for(notes: Notes, memory: Memory) -> set[str]:
    """Name the actions that this reader is offered beside this note."""
    panels = {"privacy", "forget"}
    if memory.live:
        panels |= {"scope", "retire"}
    if not notes.vault.is_the_owner:
        return panels
    if memory.live:
        panels |= {"cues", "mute"}
    is_a_teams = notes.snapshots[memory.vault].is_team
    if not is_a_teams and len(notes.vault_names(teams=False)) > 1:
        panels.add("move")
    if not is_a_teams and memory.live and notes.vault_names(teams=True):
        panels.add("share")
    return panels


def _end_of_day(text: str) -> datetime | None:
    if not text:
        return None
    try:
        return datetime.combine(date.fromisoformat(text), time(23, 59, 59)).astimezone()
    except (ValueError, OverflowError, OSError):
        raise VaultError("usage", f"{text!r} is not a date", "write it as 2026-05-03") from None
