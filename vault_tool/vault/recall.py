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

_LONGEST_QUERY = 100_000


@dataclass(frozen=True)
class Results:
    adapter: str
    """The path that answered, and whether it is degraded."""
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
        """Any query is just text. ``scope``, ``type`` and ``tag`` filter."""
        if len(query) > _LONGEST_QUERY:
            message = f"the query is over {_LONGEST_QUERY:,} characters"
            raise VaultError("too_large", message, "shorten it")
        workspace = self._workspace_for_any_audience()
        asked = Query(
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
            lambda reader: hybrid_search(reader, asked, workspace.model)
        )
        if self._audience is Audience.OWNER:
            return Results(adapter, tuple(_with_receipt(workspace, hit) for hit in hits))
        return Results(adapter, self._as_files_allow(workspace.snapshot(), hits))

    def reindex(self, *, embed: bool = True) -> int:
        """Rebuild the index and return its size. Then ``embed``, unless that is turned off."""
        indexed = self._workspace().index.rebuild()
        if embed:
            self.embed()
        return indexed

    def embed(self, *, progress: Progress = no_progress) -> str:
        """Fetch the model if need be, and embed what is new. Return the adapter's banner."""
        return self._workspace().embed(progress, fetch=True)

    @staticmethod
    def callers(symbol: str, cwd: StrPath = ".") -> Callers:
        """List the call sites of a symbol in the checkout that ``cwd`` is in. It needs no vault."""
        return find_callers(symbol, Path(cwd).absolute())

    def _as_files_allow(self, snapshot: Snapshot, hits: list[Hit]) -> tuple[Hit, ...]:
        """While another process writes the index it may be behind, so ask about the files too."""
        shown = []
        for hit in hits:
            outline = snapshot.contents.memories.get(hit.memory.id)
            if outline and self._audience.may_see(outline):
                shown.append(replace(hit, memory=self._as_shown(snapshot, hit.memory)))
        return tuple(shown)


def _with_receipt(workspace: Workspace, hit: Hit) -> Hit:
    if not hit.memory.evidence:
        return hit
    return replace(hit, receipt=issue_receipt(workspace.state, hit.memory.scope, workspace.now()))
