"""Searching the vault and the code, and keeping the index."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from vault_tool.capture.receipts import issue_receipt
from vault_tool.errors import VaultError
from vault_tool.machine.callers import Callers, find_callers
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.times import in_utc
from vault_tool.recall.asker import Asker
from vault_tool.recall.search import Hit, Query
from vault_tool.recall.semantic.availability import hybrid_search
from vault_tool.store.snapshot import Snapshot
from vault_tool.vault.base import StrPath, VaultBase, optional_scope
from vault_tool.workspace import Workspace

LONGEST_QUERY = 100_000  # characters


@dataclass(frozen=True)
class Results:
    adapter: str
    """The banner: which kinds of search ran, and why any did not."""
    hits: tuple[Hit, ...]

    def to_json(self) -> dict[str, Any]:
        return {"adapter": self.adapter, "results": [hit.to_json() for hit in self.hits]}


class RecallMethods(VaultBase):
    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        all: bool = False,
        as_of: datetime | None = None,
        scope: str | None = None,
        type: str | None = None,
        tag: str | None = None,
        explain: bool = False,
    ) -> Results:
        """Search the memories by words and by meaning. The query is plain text, with no operators.

        ``scope``, ``type`` and ``tag`` narrow the results. ``all`` adds retired memories, and
        ``as_of`` answers with what was true at that moment.
        """
        if len(query) > LONGEST_QUERY:
            message = f"the query is over {LONGEST_QUERY:,} characters"
            raise VaultError("too_large", message, "shorten it")
        workspace = self._workspace_for_any_audience()
        search_query = Query(
            text=query,
            asker=Asker(self._audience, self._place(), workspace.now()),
            limit=max(limit, 0),
            with_retired=all,
            as_of=in_utc(as_of) if as_of else None,
            scope=optional_scope(scope),
            type=type,
            tag=tag,
            explain=explain,
        )
        adapter, hits = workspace.index.read(
            lambda reader: hybrid_search(reader, search_query, workspace.model)
        )
        if self._audience is Audience.OWNER:
            return Results(adapter, tuple(_with_receipt(workspace, hit) for hit in hits))
        return Results(adapter, self._visible_hits(workspace.snapshot(), hits))

    def reindex(self, *, embed: bool = True) -> int:
        """Rebuild the index, and return the number of memories in it.

        If ``embed`` is true, also embed what is new.
        """
        indexed = self._workspace().index.rebuild()
        if embed:
            self.embed()
        return indexed

    def embed(self, *, progress: Progress = no_progress) -> str:
        """Fetch the model if need be, and embed what is new. Return the banner of a search."""
        return self._workspace().embed(progress, fetch=True)

    @staticmethod
    def callers(symbol: str, cwd: StrPath = ".") -> Callers:
        """List the call sites of a symbol in the checkout that ``cwd`` is in. It needs no vault."""
        return find_callers(symbol, Path(cwd).absolute())

    def _visible_hits(self, snapshot: Snapshot, hits: list[Hit]) -> tuple[Hit, ...]:
        """Drop the hits whose file is gone or now hidden, since the index may be out of date."""
        shown = []
        for hit in hits:
            if self._is_visible(snapshot.contents, hit.memory.id):
                shown.append(replace(hit, memory=self._as_shown(snapshot, hit.memory)))
        return tuple(shown)


def _with_receipt(workspace: Workspace, hit: Hit) -> Hit:
    if not hit.memory.evidence:
        return hit
    return replace(hit, receipt=issue_receipt(workspace.state, hit.memory.scope, workspace.now()))
