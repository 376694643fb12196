"""Lets a request through only if it is from this server's own pages, in the owner's browser."""

import secrets
from html import escape

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src data:",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",  # a forgotten note must not stay in the browser
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, a form would send no Origin
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = (
    "This page needs the address that `vault-tool wiki serve` printed, with its token.\n"
    "The token changes each time the server starts. Other host names and sites are refused.\n\n"
    "If you were saving a note: open that address in another tab, then load this page again.\n"
)


class Guard(BaseHTTPMiddleware):
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        super().__init__(app)
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._token = token
        self._cookie = f"vault-tool-{port}"  # a cookie is for a host, so two servers would share it

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        # A web page can point its own name at loopback, and would then count as this server.
        is_own_host = request.headers.get("host") in self._hosts
        brings_the_token = request.method == "GET" and self._is_token(
            request.query_params.get("token")
        )
        has_the_cookie = self._is_token(request.cookies.get(self._cookie))
        if is_own_host and brings_the_token:
            response = self._admit(request)
        elif is_own_host and has_the_cookie and _is_from_an_own_page(request):
            response = await call_next(request)
        else:
            response = PlainTextResponse(_REFUSAL, 403)
        response.headers.update(_HEADERS)
        return response

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())

    def _admit(self, request: Request) -> Response:
        """Turn the token into a cookie, and go on to the same address without it."""
        address = str(request.url.remove_query_params("token"))
        response: Response = RedirectResponse(address, 303)
        if not _is_from_an_own_page(request):
            # It was a link on another site, so a redirect would count as that site's too.
            refresh = f'<meta http-equiv="refresh" content="0; url={escape(address)}">'
            response = HTMLResponse(f"<!doctype html><title>Opening</title>{refresh}")
        response.set_cookie(self._cookie, self._token, httponly=True, samesite="strict")
        return response


def _is_from_an_own_page(request: Request) -> bool:
    """The cookie does not settle this, since a page on another port counts as the same site."""
    if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return False
    origin = request.headers.get("origin")
    if origin is None:
        return request.method in ("GET", "HEAD")
    return origin == f"http://{request.headers['host']}"
