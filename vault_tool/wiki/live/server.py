"""Runs the server, on this machine's loopback address only."""

import os
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.wiki.live.guard import Guard
from vault_tool.wiki.live.routes import routes
from vault_tool.wiki.live.shared import Shared

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_FINISH = 5


def serve(path: Path | None, audience: Audience, port: int, tell: Callable[[str], None]) -> None:
    """Serve until the process is stopped. ``tell`` gets the address, with its token."""
    shared = Shared(path, audience)
    with _listen_on(port) as listening:
        port = listening.getsockname()[1]
        token = secrets.token_urlsafe(24)
        assets = Mount("/static", StaticFiles(packages=[("vault_tool.wiki", "static")]))
        app = Starlette(
            routes=[assets, *routes(shared)],
            middleware=[Middleware(Guard, port=port, token=token)],
        )
        config = uvicorn.Config(
            app,
            access_log=False,  # it would have the token and every query
            log_level="error",
            lifespan="off",
            proxy_headers=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            ws="none",
        )
        tell(f"http://{_LOOPBACK}:{port}/?token={token}")
        uvicorn.Server(config).run(sockets=[listening])


def _listen_on(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        message = f"port {port}: {os.strerror(error.errno or 0)}"
        raise VaultError("port", message, "choose another with --port") from None
