"""Bringing notes in, and taking them out. An import is safe to repeat.

If a source has lost most of its notes, an import lists them as `missing`. It retires their memories
only with ``retire_missing``.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vault_tool.importers import claude, jsonl, markdown, mcp_memory, other_clients, skillmem
from vault_tool.importers.homes import import_to_homes, unmatched_patterns
from vault_tool.importers.linking import LinkReport, relink
from vault_tool.importers.notes import Found
from vault_tool.importers.pointer_index import pointer_index
from vault_tool.importers.report import ImportReport
from vault_tool.machine.state import LocalState
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.scope import GLOBAL, checked_scope
from vault_tool.vault.base import StrPath, optional_scope
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace


class ImportMethods(Showing):
    def import_claude(
        self,
        folder: StrPath | None = None,
        *,
        scope: str | None = None,
        retire_missing: bool = False,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import Claude Code's own notes, from every project, each into its home.

        ``scope`` says, for good, whose notes the one project's ``folder`` has.
        """
        self._require_owner()
        found = claude.find(Path(folder) if folder else None, optional_scope(scope))
        if scope and not dry_run:
            claude.assign(found.root, checked_scope(scope))
        report = self._import(found, retire_missing, dry_run, progress)
        patterns = self._vaults().router.patterns
        if patterns:
            report.unmatched_patterns = unmatched_patterns(patterns, claude.all_projects())
        return report

    def import_client(
        self,
        client: str,
        folder: StrPath | None = None,
        *,
        scope: str | None = None,
        retire_missing: bool = False,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import what `codex`, `copilot`, `gemini` or `opencode` keeps, by default in its folder.

        ``scope`` says, for good, whose the notes directly in ``folder`` are.
        """
        self._require_owner()
        found = other_clients.find(client, Path(folder) if folder else None, optional_scope(scope))
        if scope and not dry_run:
            other_clients.assign(client, found.root, checked_scope(scope))
        return self._import(found, retire_missing, dry_run, progress)

    def import_markdown(
        self,
        path: StrPath,
        *,
        scope: str | None = None,
        collection: str | None = None,
        retire_missing: bool = False,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import a folder of markdown, or one file. ``collection`` is its name on every machine."""
        state = LocalState.of_vault(self._owners_vaults().router.first_present.root)
        found = markdown.find(Path(path), state, optional_scope(scope), collection)
        return self._import(found, retire_missing, dry_run, progress, is_for_here=True)

    def import_skillmem(
        self,
        file: StrPath | None = None,
        *,
        retire_missing: bool = False,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import skillmem's database, by default from its usual place."""
        self._require_owner()
        found = skillmem.find(Path(file) if file else None)
        return self._import(found, retire_missing, dry_run, progress)

    def import_mcp_memory(
        self,
        file: StrPath,
        *,
        scope: str | None = None,
        retire_missing: bool = False,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import the knowledge graph of the MCP reference memory server, by default as `global`."""
        self._require_owner()
        found = mcp_memory.find(Path(file), checked_scope(scope or GLOBAL))
        return self._import(found, retire_missing, dry_run, progress, is_for_here=True)

    def import_jsonl(self, file: StrPath, *, dry_run: bool = False) -> ImportReport:
        """Import a file that holds what ``export`` returned, as one JSON object on each line."""
        with self._default_workspace().writing(dry_run=dry_run) as transaction:
            return jsonl.import_export(transaction, Path(file), self._vaults().router)

    def relink(self, *, dry_run: bool = False) -> LinkReport:
        """Rewrite the links in the owner's vaults to name ids, so that Obsidian can open them."""
        report = LinkReport()

        def relink_in(workspace: Workspace) -> None:
            with workspace.writing(dry_run=dry_run) as transaction:
                relink(transaction, report)

        vaults = self._owners_vaults()
        vaults.router.require_own(vaults.router.in_use[0])
        vaults.each([entry for entry in vaults.router.in_use if not entry.is_team], relink_in)
        vaults.require_no_problem("The other vaults are done.")
        return report

    def export(self, *, scope: str | None = None) -> Sequence[dict[str, Any]]:
        """Return every memory as JSON, retired ones too, and for the owner the other records.

        It covers one vault: the one at `path`, or for the owner the home of the project ``scope``.
        """
        snapshot = self._to_export(scope).snapshot()
        ids = jsonl.exported_ids(snapshot, optional_scope(scope))
        lines = []
        for memory in snapshot.memories(sorted(snapshot.contents.memories_among(ids))):
            if self._audience.may_see(memory):
                lines.append(self._as_shown(snapshot, memory).to_json())
        if self._audience is Audience.OWNER:  # a record does not say how private its memory is
            lines += jsonl.exported_records(snapshot, about=ids if scope else None)
        return lines

    def export_index(self, *, scope: str | None = None) -> str:
        """Return a `MEMORY.md` of pointers to the memories of one project, or the current one."""
        reader = self._audience
        if reader is Audience.OWNER:  # whoever asks for it, it is written for an agent to read
            reader = Audience.AGENT
        scope = optional_scope(scope) or self.current_scope()
        workspace = self._to_export(scope)
        return pointer_index(workspace.snapshot(), workspace.root, scope, reader)

    def _import(
        self,
        found: Found,
        retire_missing: bool,
        dry_run: bool,
        progress: Progress,
        *,
        is_for_here: bool = False,
    ) -> ImportReport:
        """With ``is_for_here``, notes that have no project go to the current project's home."""
        found.is_loss_confirmed = retire_missing
        vaults = self._owners_vaults()
        place = self._project() if is_for_here and vaults.router.has_patterns else None
        return import_to_homes(
            vaults,
            found,
            dry_run=dry_run,
            progress=progress,
            heeds_other_vaults=not self._only,
            place=place,
        )

    def _to_export(self, scope: str | None) -> Workspace:
        vaults = self._vaults()
        router = vaults.router
        if scope:
            home = router.matching_home(router.project_named(checked_scope(scope)))
            if home in self._in_sight(vaults):
                return vaults.open(home)
        return vaults.open(router.in_use[0])
