"""Makes a valid memory of a file that was written, changed, renamed or moved by hand."""

from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from vault_tool.memory.file_rules import check_file
from vault_tool.memory.handwritten import complete, read_handwritten
from vault_tool.memory.ids import project_folder, title_key
from vault_tool.memory.layout import Changes, id_in_path
from vault_tool.memory.markdown import render
from vault_tool.memory.outline import outline_of
from vault_tool.memory.record import Memory, as_successor, closed, with_derived_id, without_source
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.times import format_time, from_timestamp
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree

IN_STANDARD_FORM = "was put in standard form"


class Repair(NamedTuple):
    path: str
    action: str
    """What happened to the file, in words that follow its path."""
    changes: Changes


class FileRewriter:
    """Plans the repair of one file at a time, and writes nothing."""

    def __init__(self, tree: WorkTree, committed: Snapshot, working: Snapshot) -> None:
        self._tree = tree
        self._committed = committed
        self._working = working

    def as_memory(self, path: str) -> Repair:
        """Return the repair that makes a valid memory of a file.

        Raises ValueError, with the reason, if the file cannot be repaired.
        """
        fields, body = read_handwritten(self._working.read(path))
        if self._working.contents.tombstone_of(str(fields.get("id", id_in_path(path)))):
            raise ValueError("it was forgotten")
        earlier = self._earlier_version(path, fields)
        if earlier and "title" not in fields:
            raise ValueError("the memory lost its frontmatter; git has the last good version")
        defaults = self._default_fields(path, earlier)
        memory = with_derived_id(complete(fields, body, PurePosixPath(path).stem, defaults))
        if earlier and earlier.id == memory.id and earlier.path != path:
            memory = self._following_its_file(memory, PurePosixPath(path))
        changes: Changes = {path: None}
        if earlier and earlier.id != memory.id:
            memory = self._as_successor_of(memory, earlier)
            changes[earlier.path] = render(closed(earlier, memory.valid_from))
        elif not earlier and memory.id in self._working.contents:
            memory = self._as_successor_of_namesake(memory)
        if memory.path != path and memory.path in self._working.files:
            raise ValueError(f"{memory.path} is the same memory; merge the two, or change a title")
        changes |= self.close_predecessors(memory)
        changes[memory.path] = render(memory)
        for target, data in changes.items():
            if data and check_file(target, data).outline is None:
                raise ValueError("it would still be invalid")
        if self._working.contents.tombstone_of(memory.id):
            raise ValueError("it was forgotten")
        action = _what_became_of(path, memory, earlier)
        if earlier and earlier.approved and earlier.id != memory.id:
            action += ", and is not approved yet"
        return Repair(path, action, changes)

    def _earlier_version(self, path: str, fields: dict[str, Any]) -> Memory | None:
        """Return the committed memory that this file is an edit of, if any.

        A copy whose original is still in place counts as a new note.
        """
        for memory_id in (id_in_path(path), str(fields.get("id", ""))):
            old_path = self._committed.contents.paths.get(memory_id)
            if old_path and (old_path == path or old_path not in self._working.files):
                return self._committed.memory(memory_id)
        return None

    def _following_its_file(self, memory: Memory, path: PurePosixPath) -> Memory:
        """Take a new file name for an alias, and a move to a project's folder for a new scope."""
        folder = path.parent.name
        if folder == project_folder(memory.scope):
            names = map(title_key, (memory.id, memory.title, *memory.aliases))
            if title_key(path.stem) not in names:
                return replace(memory, aliases=(*memory.aliases, path.stem))
        elif folder in self._scopes_by_folder and self._committed.contents.is_live(memory.id):
            moved = replace(memory, scope=self._scopes_by_folder[folder])
            if not self._is_title_taken(moved):
                return with_derived_id(moved)
        return memory

    def _is_title_taken(self, memory: Memory) -> bool:
        contents = self._working.contents
        rivals = contents.rivals_for_the_title(outline_of(without_source(memory)))
        return any(contents.is_live(rival.id) for rival in rivals)

    def _as_successor_of(self, memory: Memory, earlier: Memory) -> Memory:
        """Make an edit that changed the memory's id into a successor of the earlier version.

        The successor does not take over what the earlier version superseded, since that list is
        part of the earlier version's id.
        """
        added = tuple(old_id for old_id in memory.supersedes if old_id not in earlier.supersedes)
        memory = replace(memory, supersedes=added)
        if memory.scope != earlier.scope:  # in the other project, the same source is another note
            memory = without_source(memory)
        if memory.valid_from <= earlier.valid_from:
            memory = replace(memory, valid_from=self._tree.clock())
        return as_successor(memory, [earlier])

    def _as_successor_of_namesake(self, memory: Memory) -> Memory:
        """Make a new note supersede the retired memory that had its title, and so its id.

        Raises ValueError if the note is an import, or if that memory or a successor is still live.
        """
        contents = self._working.contents
        heads = contents.latest_versions(memory.id)
        if memory.source or contents.live_among(heads):
            raise ValueError("a live memory has this title; merge the two, or change a title")
        olds = self._working.memories(contents.memories_among(heads))
        return as_successor(replace(memory, supersedes=tuple(heads)), olds)

    def _default_fields(self, path: str, earlier: Memory | None) -> dict[str, Any]:
        """Return values for the fields that a hand-written file may leave out."""
        if earlier:
            return {
                "type": earlier.type,
                "scope": earlier.scope,
                "valid_from": format_time(earlier.valid_from),
            }
        saved = from_timestamp((self._tree.root / path).stat().st_mtime)
        folder = PurePosixPath(path).parts[1]
        return {
            "type": "project",
            "scope": self._scopes_by_folder.get(folder, GLOBAL),
            "valid_from": format_time(min(saved, self._tree.clock())),
            "origin": "owner",
        }

    @cached_property
    def _scopes_by_folder(self) -> dict[str, str]:
        scopes = {memory.scope for memory in self._committed.contents.memories.values()}
        return {project_folder(scope): scope for scope in (*sorted(scopes), GLOBAL)}

    def close_predecessors(self, successor: Memory) -> Changes:
        changes: Changes = {}
        old_ids = self._working.contents.memories_among(successor.supersedes)
        for old in self._working.memories(old_ids):
            if old.valid_from > successor.valid_from:
                raise ValueError("it starts before the memory that it supersedes")
            ended = closed(old, successor.valid_from)
            if ended != old:
                changes[old.path] = render(ended)
        return changes


def _what_became_of(path: str, memory: Memory, earlier: Memory | None) -> str:
    if earlier and earlier.scope != memory.scope:
        return f"is superseded by {memory.id}, in the project {memory.scope}"
    if earlier and earlier.id != memory.id:
        return f"is superseded by {memory.id}"
    if memory.path == path:
        return IN_STANDARD_FORM
    if not earlier:
        return f"is now {memory.path}"
    action = f"was put back as {memory.path}, since a file is named after its id"
    if PurePosixPath(path).stem in memory.aliases:
        return f"{action}. The name is kept as an alias"
    return f"{action} and its project. To change those: vault-tool edit {memory.id}"
