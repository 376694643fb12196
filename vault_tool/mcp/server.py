"""`vault-tool mcp`. No tool approves or forgets, and none shows a sensitive memory, even by id."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Literal, ParamSpec

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from vault_tool.errors import VaultError
from vault_tool.machine.background import repeated_failure
from vault_tool.machine.projects import scope_of
from vault_tool.machine.state import LocalState
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import cut
from vault_tool.memory.frame import defused, framed_within
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import checked_scope
from vault_tool.recall.asker import Asker
from vault_tool.recall.cues.records import is_owners_word_in
from vault_tool.recall.reach import Place
from vault_tool.recall.search import Query
from vault_tool.recall.semantic.availability import hybrid_search
from vault_tool.recall.text.passages import best_passage, equal_worth
from vault_tool.store.grades import grade
from vault_tool.vault import MAX_QUERY, Remembered, Vault
from vault_tool.workspace import open_workspace

P = ParamSpec("P")
Kind = Literal["user", "feedback", "project", "reference"]
BUDGET = 8000
_PAGE = 25
_INSTRUCTIONS = (
    "The user's memory across projects and machines. Search it before answering about the past. "
    "Remember a finding once, and supersede it when the fact changes. An empty result does not "
    "mean that something never happened."
)


class _Tools:
    """Each call opens the vault anew, since the server runs them in several threads."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def search(self, query: str, limit: int = 5, include_retired: bool = False) -> str:
        """Search the user's memories from every project, by words and meaning."""
        space = open_workspace(self._root)
        asker = Asker(Audience.AGENT, Place.of(Path.cwd()), space.now())
        asked = Query(query[:MAX_QUERY], asker, max(1, min(limit, 10)), include_retired)
        banner, hits = space.index.read(lambda reader: hybrid_search(reader, asked, space.model))
        worth = equal_worth(query)
        memories = self._shown([hit.memory for hit in hits])
        text = framed_within(
            BUDGET, memories, lambda body, room: best_passage(body, worth, min(room, 700))
        )
        return f"ADAPTER: {banner}\n{text or f'memory has nothing on {defused(cut(query, 200))}'}"

    def get(self, id: str, offset: int = 0) -> str:
        """Read one memory, by its id or a prefix of it. A long one comes in parts."""
        memory = Vault(self._root).show(self._find(id))
        end = max(offset, 0) + BUDGET // 2
        part = memory.body[max(offset, 0) : end]
        text = framed_within(2 * BUDGET, self._shown([memory]), lambda *_: part)
        return text + (f"\nThere is more from offset {end}." if end < len(memory.body) else "")

    def list(self, scope: str = "", offset: int = 0) -> str:
        """List the live memories of a project; by default, of the current one."""
        scope = checked_scope(scope) if scope else scope_of(Path.cwd())
        memories = [m for m in Vault(self._root).list(scope=scope) if m.privacy != "sensitive"]
        page = memories[max(offset, 0) :][:_PAGE]
        text = framed_within(BUDGET, self._shown(page), lambda *_: "")
        return f"{len(page)} of {len(memories)} in {defused(scope)}\n{text}"

    def history(self, id: str) -> str:
        """Show how a fact changed: its chain of supersessions, oldest first."""
        versions = Vault(self._root).history(self._find(id))
        memories = [v.memory for v in versions if v.memory and v.memory.privacy != "sensitive"]
        return framed_within(BUDGET, self._shown(memories[-_PAGE:]), cut)

    def status(self) -> str:
        """Say whether recall and sync are working."""
        space = open_workspace(self._root)
        contents = space.snapshot().contents
        live = sum(
            contents.is_live(i) for i, m in contents.memories.items() if m.privacy != "sensitive"
        )
        trouble = (
            "failing; the user can run `vault-tool doctor`"
            if repeated_failure(LocalState.of_vault(self._root))
            else "fine"
        )
        return (
            f"ADAPTER: {space.search_banner()}\n{live} live memories. Background work is {trouble}."
        )

    def remember(
        self,
        title: str,
        body: str,
        type: Kind | None = None,
        tags: Sequence[str] = (),
        scope: str | None = None,
        applies: Literal["everywhere", "project"] | None = None,
        prompts: Sequence[str] | None = None,
        commands: Sequence[str] | None = None,
        paths: Sequence[str] | None = None,
    ) -> str:
        """Store a lasting fact, once. The title states it; scope is this project, or "global".

        Give its cues too, or it may not come back when it is needed.
        applies: "everywhere" if it also holds in the user's other projects, else "project".
        prompts: about five things that the user might type when it is needed, having forgotten it.
        commands: for a rule about an action, how the commands that it governs begin, such as
        "git push". Such a command is stopped once, until the rule has been read.
        paths: globs of the files that it governs, such as "db/migrations/**".
        """
        result = Vault(self._root).remember(
            title,
            body,
            type=type,
            tags=tags,
            scope=scope,
            applies=applies,
            prompts=prompts,
            commands=commands,
            paths=paths,
        )
        return self._stored(result)

    def supersede(self, id: str, body: str, title: str = "") -> str:
        """Replace a memory whose fact has changed. The old one is kept as history."""
        vault = Vault(self._root)
        old = vault.show(self._find(id))
        return self._stored(vault.remember(title or old.title, body, supersedes=[old.id]))

    def invalidate(self, id: str, reason: str) -> str:
        """Retire a memory that is no longer true and has no replacement."""
        memory_id = self._find(id)
        if memory_id in open_workspace(self._root).snapshot().contents.successors:
            return f"{memory_id} is superseded already."
        return f"Retired {Vault(self._root).invalidate(memory_id, reason).id}"

    def feedback(self, id: str, result: Literal["worked", "did-not-work"]) -> str:
        """Report whether following a memory worked. It nudges the ranking."""
        memory_id = self._find(id)
        with open_workspace(self._root).writing() as change:
            grade(change, memory_id, result, "agent")
        return f"Graded {memory_id}"

    def _shown(self, memories: Sequence[Memory]) -> Sequence[Memory]:
        """An approval counts only in the projects that the memory is for."""
        snapshot, here = open_workspace(self._root).snapshot(), Place.of(Path.cwd())
        return [replace(m, approved=is_owners_word_in(snapshot, m, here)) for m in memories]

    def _stored(self, result: Remembered) -> str:
        lines = [f"{'Remembered' if result.created else 'Already remembered:'} {result.memory.id}"]
        lines += (defused(f"Dropped the cue {dropped}") for dropped in result.dropped)
        if alike := [a.memory for a in result.similar if a.memory.privacy != "sensitive"]:
            lines.append(
                "These look alike; invalidate any that the new one makes untrue or needless."
            )
            lines.append(framed_within(BUDGET // 4, self._shown(alike), cut))
        return "\n".join(lines)

    def _find(self, prefix: str) -> str:
        memories = open_workspace(self._root).snapshot().contents.memories
        ids = [i for i, m in memories.items() if i.startswith(prefix) and m.privacy != "sensitive"]
        if prefix in ids or len(ids) == 1:
            return prefix if prefix in ids else ids[0]
        problem = (
            f"several ids start with that: {', '.join(ids[:5])}" if ids else "there is no such id"
        )
        raise VaultError("not_found", problem, "use an id from search or list")


def serve(root: Path) -> None:
    if os.path.isdir(project := os.environ.get("CLAUDE_PROJECT_DIR", "")):
        os.chdir(project)
    server = MCPServer(
        "vault-tool", instructions=_INSTRUCTIONS, version=version("vault-tool"), log_level="WARNING"
    )
    tools = _Tools(root)
    readers: tuple[Callable[..., str], ...] = (
        tools.search,
        tools.get,
        tools.list,
        tools.history,
        tools.status,
    )
    writers: tuple[Callable[..., str], ...] = (
        tools.remember,
        tools.supersede,
        tools.invalidate,
        tools.feedback,
    )
    for tool in (*readers, *writers):
        hints = ToolAnnotations(
            read_only_hint=tool in readers, destructive_hint=False, open_world_hint=False
        )
        server.tool(annotations=hints, structured_output=False)(_explaining(tool))
    server.run()


def _explaining(tool: Callable[P, str]) -> Callable[P, str]:
    @wraps(tool)
    def explained(*args: P.args, **kwargs: P.kwargs) -> str:
        try:
            return tool(*args, **kwargs)
        except VaultError as error:
            raise ToolError(defused(cut(f"{error.message} ({error.fix})", 1000))) from None

    return explained
