"""Asks the client for its roots, which are the folders that it has open."""

import time
from pathlib import Path
from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult

from vault_tool.mcp.project import folder_of_root

_PATIENCE = 3  # seconds
_FIRST_PROTOCOL_WITHOUT_REQUESTS = "2026-07-28"
_QUESTION = "roots"


class Roots:
    """Asks for each call, since the newest protocol has no notice that the roots have changed.

    The library's own `ListRoots` is not used. It waits without a limit, and fails the call if the
    client answers with an error.
    """

    def __init__(self) -> None:
        self._unanswered_since: float | None = None

    async def ask(self, context: Context[Any, Any]) -> list[Path] | InputRequiredResult:
        """Return the roots, or a question that the client answers by repeating its call.

        A client that cannot or does not answer has no roots.
        """
        capabilities = context.client_capabilities
        if capabilities is None or capabilities.roots is None:
            return []
        if (context.protocol_version or "") >= _FIRST_PROTOCOL_WITHOUT_REQUESTS:
            return self._ask_in_the_result(context)
        try:
            answer = await context.session.send_request(
                ListRootsRequest(), ListRootsResult, request_read_timeout_seconds=_PATIENCE
            )
        except (MCPError, ValueError):  # an error, a timeout, or an answer of the wrong shape
            return []
        return _folders_in(answer)

    def _ask_in_the_result(self, context: Context[Any, Any]) -> list[Path] | InputRequiredResult:
        """A client that never repeats the call loses it, so such a client is not asked again."""
        if context.request_state or context.input_responses:
            self._unanswered_since = None
            return _folders_in((context.input_responses or {}).get(_QUESTION))
        if self._unanswered_since is None:
            self._unanswered_since = time.monotonic()
        elif time.monotonic() - self._unanswered_since > _PATIENCE:
            return []
        questions: dict[str, Any] = {_QUESTION: ListRootsRequest()}
        return InputRequiredResult(input_requests=questions, request_state=_QUESTION)


def _folders_in(answer: object) -> list[Path]:
    if not isinstance(answer, ListRootsResult):
        return []
    return [folder_of_root(str(root.uri)) for root in answer.roots]
