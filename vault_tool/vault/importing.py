"""Bringing notes in, and taking them out. An import is safe to repeat."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vault_tool.importers import claude, jsonl, markdown, mcp_memory, skillmem
from vault_tool.importers.pipeline import import_notes
from vault_tool.importers.pointer_index import pointer_index
from vault_tool.importers.report import ImportReport
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.scope import GLOBAL, checked_scope
from vault_tool.vault.base import StrPath, VaultBase, optional_scope


class ImportMethods(VaultBase):
    def import_claude(
        self,
        folder: StrPath | None = None,
        *,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import Claude Code's own notes, from every project."""
        workspace = self._workspace()
        found = claude.find(Path(folder) if folder else None)
        return import_notes(workspace, found, dry_run=dry_run, progress=progress)

    def import_markdown(
        self,
        path: StrPath,
        *,
        scope: str | None = None,
        collection: str | None = None,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import a folder of markdown, or one file. ``collection`` is its name on every machine."""
        workspace = self._workspace()
        found = markdown.find(Path(path), workspace.state, optional_scope(scope), collection)
        return import_notes(workspace, found, dry_run=dry_run, progress=progress)

    def import_skillmem(
        self,
        file: StrPath | None = None,
        *,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import skillmem's database, by default from its usual place."""
        workspace = self._workspace()
        found = skillmem.find(Path(file) if file else None)
        return import_notes(workspace, found, dry_run=dry_run, progress=progress)

    def import_mcp_memory(
        self,
        file: StrPath,
        *,
        scope: str | None = None,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import the knowledge graph of the MCP reference memory server, by default as `global`."""
        workspace = self._workspace()
        found = mcp_memory.find(Path(file), checked_scope(scope or GLOBAL))
        return import_notes(workspace, found, dry_run=dry_run, progress=progress)

    def import_jsonl(self, file: StrPath, *, dry_run: bool = False) -> ImportReport:
        """Import a file that holds what ``export`` returned, as one JSON object on each line."""
        workspace = self._workspace()
        with workspace.writing(dry_run=dry_run) as transaction:
            return jsonl.import_export(transaction, Path(file), workspace.config)

    def export(self, *, scope: str | None = None) -> Sequence[dict[str, Any]]:
        """Return every memory as JSON, retired ones too, and for the owner the other records."""
        snapshot = self._snapshot()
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
        return pointer_index(self._snapshot(), self.path, scope, reader)
