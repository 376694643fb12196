"""`vault-tool mcp`: serves the tools over standard input and output."""

import os
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from vault_tool.errors import VaultError
from vault_tool.mcp.project import folder_of_option, pick_folder
from vault_tool.mcp.roots import Roots
from vault_tool.mcp.tools import Tools
from vault_tool.memory.display import cut
from vault_tool.memory.frame import defuse_tags
from vault_tool.vault import for_agents

P = ParamSpec("P")
_READING_TOOLS = ("search", "get", "list", "history", "status")
_WRITING_TOOLS = ("remember", "edit", "supersede", "invalidate", "feedback")
_INSTRUCTIONS = (
    "The user's memory across projects and machines. Search it before answering about the past. "
    "Remember a finding once, and supersede it when the fact changes. An empty result does not "
    "mean that something never happened. A tool's `project` is the absolute folder that you work "
    "in; leave it out unless a tool asks for it, or you have moved to another project."
)


class _Server(MCPServer[Any]):
    """Fills in the `project` of a call that has none, if the client has made the folder clear."""

    def __init__(self, given: Path | None, started_in: Path | None) -> None:
        super().__init__(
            "vault-tool",
            instructions=_INSTRUCTIONS,
            version=version("vault-tool"),
            log_level="WARNING",
        )
        self._given = given
        self._started_in = started_in
        self._roots = Roots()

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if context is not None and not arguments.get("project"):
            roots = await self._roots.ask(context)
            if isinstance(roots, InputRequiredResult):
                return roots
            arguments = arguments | {"project": self._project_among(roots)}
        return await super().call_tool(name, arguments, context)

    def _project_among(self, roots: list[Path]) -> str:
        folder = pick_folder(self._given, roots, self._started_in)
        if folder and os.path.isdir(folder):  # a root may be on another machine
            return str(folder)
        return ""


def serve(root: str | Path | None, project: str | None = None) -> None:
    """Serve the vault at ``root``, or else the configured one. ``project`` is `--project`."""
    given = folder_of_option(project)
    started_in = for_agents.clients_project()
    server = _Server(given, started_in)
    tools = Tools(root, best_guess=given or started_in, started_in=None if given else started_in)
    for name in _READING_TOOLS + _WRITING_TOOLS:
        hints = ToolAnnotations(
            read_only_hint=name in _READING_TOOLS, destructive_hint=False, open_world_hint=False
        )
        tool = _explaining_errors(getattr(tools, name))
        server.add_tool(tool, annotations=hints, structured_output=False)
    server.run()


def _explaining_errors(tool: Callable[P, str]) -> Callable[P, str]:
    @wraps(tool)
    def explained(*args: P.args, **kwargs: P.kwargs) -> str:
        try:
            return tool(*args, **kwargs)
        except VaultError as error:
            raise ToolError(defuse_tags(cut(f"{error.message} ({error.fix})", 1000))) from None

    return explained
