"""Searching the vault and the code, and keeping the index."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

from vault_tool.capture.receipts import issue_receipt
from vault_tool.errors import VaultError
from vault_tool.machine.callers import Callers, find_callers
from vault_tool.machine.findings import SavedFindings
from vault_tool.machine.vaults import VaultEntry
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.ids import WITHHELD, replace_ids
from vault_tool.memory.times import in_utc
from vault_tool.recall.asker import Asker
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.search import Hit, Query, search
from vault_tool.recall.semantic.availability import DEGRADED, nearness_if_possible
from vault_tool.recall.semantic.model import Model
from vault_tool.vault.base import StrPath, optional_scope
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces

__all__ = ["LONGEST_QUERY", "Hit", "RecallMethods", "Results"]

LONGEST_QUERY = 100_000  # characters


@dataclass(frozen=True)
class Results:
    adapter: str
    """The banner: which kinds of search ran, and why any did not."""
    hits: tuple[Hit, ...]
    withheld: int = 0
    """In an agent's shell: how many more results the owner would have had."""

    def to_json(self) -> dict[str, Any]:
        results = [hit.to_json() for hit in self.hits]
        return {"adapter": self.adapter, "results": results, "withheld": self.withheld}


class RecallMethods(Showing):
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
        vaults = self._vaults()
        search_query = Query(
            text=query,
            asker=Asker(self._audience, self._place(), self._clock()),
            limit=max(limit, 0),
            with_retired=all,
            as_of=in_utc(as_of) if as_of else None,
            scope=optional_scope(scope),
            type=type,
            tag=tag,
            explain=explain,
        )
        model = Model(vaults.router.config.model)
        withheld = set()

        def read(reader: Reader) -> tuple[str, list[Hit]]:
            banner, nearness = nearness_if_possible(reader, query, model)
            if self._may_act_as_owner and self._audience is not Audience.OWNER:
                owner = search_query.asker._replace(audience=Audience.OWNER)
                for hit in search(reader, replace(search_query, asker=owner), nearness):
                    if not self._audience.may_see(hit.memory):
                        withheld.add(hit.memory.id)
            return banner, search(reader, search_query, nearness)

        entries = self._read_here(vaults, search_query.scope)
        adapter, hits = vaults.read_as_one(entries, read)
        for name, problem in vaults.problems.items():
            adapter += f" [{DEGRADED}: the vault {name} was not read; fix: {problem.fix}]"
        self._withheld_ids.update(withheld)
        by_name = {entry.name: entry for entry in entries}
        return Results(adapter, self._as_given(vaults, by_name, hits), len(withheld))

    def reindex(self, *, embed: bool = True) -> int:
        """Rebuild the index, and return the number of memories in it.

        If ``embed`` is true, also embed what is new.
        """
        vaults = self._owners_vaults()
        indexed = sum(vaults.each(vaults.router.in_use, lambda each: each.index.rebuild()))
        if embed:
            self.embed()
        vaults.require_no_problem("The other vaults were indexed.")
        return indexed

    def embed(self, *, progress: Progress = no_progress) -> str:
        """Fetch the model if need be, and embed what is new. Return the banner of a search."""
        vaults = self._owners_vaults()
        banners = vaults.each(vaults.router.in_use, lambda each: each.embed(progress, fetch=True))
        return max(banners, key=lambda banner: DEGRADED in banner)

    @staticmethod
    def callers(symbol: str, cwd: StrPath = ".") -> Callers:
        """List the call sites of a symbol in the checkout that ``cwd`` is in. It needs no vault."""
        return find_callers(symbol, Path(cwd).absolute())

    def _as_given(
        self, vaults: Workspaces, entries: dict[str, VaultEntry], hits: list[Hit]
    ) -> tuple[Hit, ...]:
        """Return the hits as the audience may have them.

        The index may be out of date, so for anyone but the owner each is checked against its file.
        """
        open_vault = cache(lambda name: vaults.open(entries[name]))
        snapshot_of = cache(lambda name: open_vault(name).snapshot())
        findings_in = cache(lambda name: SavedFindings(entries[name].root))
        given = []
        for hit in hits:
            if self._may_act_as_owner or self._audience is Audience.AGENT:
                hit = replace(hit, findings=tuple(findings_in(hit.memory.vault).of(hit.memory)))
            if self._audience is not Audience.OWNER:
                snapshot = snapshot_of(hit.memory.vault)
                if not self._is_visible(snapshot.contents, hit.memory.id):
                    continue
                is_hidden = partial(self._is_hidden, snapshot.contents)
                passage = replace_ids(hit.passage, is_hidden, WITHHELD)
                hit = replace(hit, memory=self._as_shown(snapshot, hit.memory), passage=passage)
            if self._may_act_as_owner:
                hit = _with_receipt(open_vault(hit.memory.vault), hit)
            given.append(hit)
        return tuple(given)


def _with_receipt(workspace: Workspace, hit: Hit) -> Hit:
    if not hit.memory.evidence:
        return hit
    return replace(hit, receipt=issue_receipt(workspace.state, hit.memory.scope, workspace.now()))
