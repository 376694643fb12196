"""Serves a built site to this machine alone."""

from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError


class _Handler(SimpleHTTPRequestHandler):
    def send_head(self) -> Any:
        # A web page can point its own host name at loopback, and would then be able to read this.
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        return super().send_head()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def server_for(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        message = f"port {port}: {error.strerror}"
        raise VaultError("port", message, "choose another with --port") from None
