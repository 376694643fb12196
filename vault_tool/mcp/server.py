"""`vault-tool mcp`: serves the tools over standard input and output."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import ParamSpec

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from vault_tool.errors import VaultError
from vault_tool.mcp.tools import Tools
from vault_tool.memory.display import cut
from vault_tool.memory.frame import defuse_tags
from vault_tool.vault import for_agents

P = ParamSpec("P")
_READING_TOOLS = ("search", "get", "list", "history", "status")
_WRITING_TOOLS = ("remember", "supersede", "invalidate", "feedback")
_INSTRUCTIONS = (
    "The user's memory across projects and machines. Search it before answering about the past. "
    "Remember a finding once, and supersede it when the fact changes. An empty result does not "
    "mean that something never happened."
)


def serve(root: Path) -> None:
    server = MCPServer(
        "vault-tool", instructions=_INSTRUCTIONS, version=version("vault-tool"), log_level="WARNING"
    )
    tools = Tools(root, for_agents.clients_project())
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
