"""Every address, with its handler, and the one place where a failure becomes a page."""

from collections.abc import Callable
from contextlib import nullcontext

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from vault_tool.errors import VaultError
from vault_tool.wiki import pages
from vault_tool.wiki.live import activity, health, inbox, note_actions, reading, sharing, writing
from vault_tool.wiki.live.shared import Shared
from vault_tool.wiki.live.visit import Visit

Handler = Callable[[Visit], Response]

_LARGEST_FORM = 8_000_000  # bytes; a form has a note twice, and encoding can triple it
_STATUS_BY_CODE = {"not_found": 404, "owner_only": 403, "conflict": 409, "internal": 500}

FOR_ANY_READER: dict[str, Handler] = {
    "GET /": reading.front_page,
    "GET /projects": reading.projects,
    "GET /tags": reading.tags,
    "GET /notes": reading.notes,
    "GET /search": reading.search,
    "GET /m/{id}": reading.note,
    "GET /state": reading.state,
}
NOT_IN_PUBLIC: dict[str, Handler] = {
    "GET /new": writing.new_form,
    "POST /new": writing.save_new,
    "GET /m/{id}/edit": writing.edit_form,
    "POST /m/{id}/edit": writing.save_edit,
    "GET /m/{id}/supersede": writing.edit_form,
    "POST /m/{id}/supersede": writing.save_edit,
    "POST /preview": writing.preview,
    "POST /m/{id}/retire": note_actions.retire,
    "POST /m/{id}/restore": note_actions.restore,
    "POST /m/{id}/forget": note_actions.forget,
    "POST /m/{id}/privacy": note_actions.set_privacy,
    "POST /m/{id}/scope": note_actions.set_scope,
    "POST /m/{id}/cues": note_actions.set_cues,
    "POST /m/{id}/mute": note_actions.mute,
    "POST /m/{id}/unmute": note_actions.unmute,
    "POST /m/{id}/untrust": note_actions.untrust,
    "POST /m/{id}/confirm": note_actions.confirm,
    "POST /m/{id}/follow": note_actions.follow_moves,
    "POST /m/{id}/move": sharing.move,
    "GET /m/{id}/share": sharing.show_share,
    "POST /m/{id}/share": sharing.share,
    "GET /inbox": inbox.first_part,
    "GET /inbox/approvals": inbox.list_approvals,
    "POST /inbox/approvals": inbox.approve,
    "POST /inbox/lapses": inbox.accept_lapse,
    "GET /inbox/conflicts": inbox.list_conflicts,
    "POST /inbox/conflicts": inbox.settle_conflict,
    "GET /inbox/lookalikes": inbox.list_lookalikes,
    "GET /inbox/lookalikes/count": inbox.count_lookalikes,
    "POST /inbox/lookalikes": inbox.settle_lookalikes,
    "GET /inbox/stale": inbox.list_stale,
    "POST /inbox/stale": inbox.check_for_stale,
    "GET /inbox/invalid": inbox.list_invalid,
    "POST /inbox/invalid": inbox.mend_invalid,
    "GET /activity": activity.conversations,
    "GET /activity/try": activity.try_out,
    "GET /activity/plots": activity.plots,
    "GET /activity/stats": activity.stats,
    "GET /activity/writes": activity.writes,
    "POST /undo": activity.undo,
    "GET /health": health.status,
    "GET /health/doctor": health.doctor,
    "POST /health/doctor": health.repair,
    "POST /health/sync": health.sync,
    "POST /health/code": health.show_pairing_code,
    "POST /health/pair": health.pair,
}


def routes(shared: Shared) -> list[Route]:
    handlers = dict(FOR_ANY_READER)
    if not shared.is_public:
        handlers |= NOT_IN_PUBLIC
    handlers["GET /{anything:path}"] = handlers["POST /{anything:path}"] = _no_such_page
    return [_route(shared, *address.split(), handler=each) for address, each in handlers.items()]


def _route(shared: Shared, method: str, path: str, *, handler: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_FORM:
                return PlainTextResponse("That is too much text. Go back, and shorten it.", 413)
        return await run_in_threadpool(_answer, shared, handler, request, QueryParams(body))

    return Route(path, endpoint, methods=[method])


def _answer(shared: Shared, handler: Handler, request: Request, form: QueryParams) -> Response:
    try:
        with shared.borrowed_vault() as vault:
            visit = Visit(request, form, vault, shared)
            try:
                with vault.scanning_once() if request.method == "GET" else nullcontext():
                    return handler(visit)
            except VaultError as error:
                return _refusal(visit, error)
    except VaultError as error:  # the vaults cannot be read, so neither can the usual page be made
        return _failure(error, form)
    except Exception as error:
        return _failure(shared.log_failure(f"wiki, {handler.__name__}", error), form)


def _refusal(visit: Visit, error: VaultError) -> Response:
    status = _STATUS_BY_CODE.get(error.code, 422)
    visit.read_again()
    if visit.is_in_place:
        return visit.piece("live/refused.html", status, error=error)
    return visit.page("live/error.html", status, error=error, typed=_typed_in(visit.form))


def _failure(error: VaultError, form: QueryParams) -> Response:
    html = pages.render_alone("live/failure.html", error=error, typed=_typed_in(form))
    return HTMLResponse(html.encode(errors="replace"), 500)


def _typed_in(form: QueryParams) -> str:
    """Return the text of a form, so that even a page that has failed does not lose it."""
    return "\n\n".join(filter(None, map(form.get, ("title", "description", "body"))))


def _no_such_page(visit: Visit) -> Response:
    raise VaultError("not_found", "there is no page at this address", "search for what you want")
