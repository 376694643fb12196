"""The notes that a wiki's reader may see, as they are at one moment."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.memory.display import escape_invisible
from vault_tool.memory.ids import WITHHELD, replace_ids
from vault_tool.memory.layout import id_in_path
from vault_tool.memory.link_search import with_links_withheld
from vault_tool.memory.outline import Outline
from vault_tool.memory.properties import with_texts_changed
from vault_tool.memory.record import Memory, by_age
from vault_tool.store.snapshot import Snapshot
from vault_tool.vault.for_wiki.links import LinkCache, VaultLinks
from vault_tool.vault.for_wiki.opening import WikiVault


class Listed(NamedTuple):
    """A note as far as lists need it. To have this, no file is parsed."""

    vault: str
    project: str
    outline: Outline
    is_live: bool


class Notes:
    def __init__(self, vault: WikiVault, cache: LinkCache) -> None:
        self.vault = vault
        self._cache = cache
        self._links: dict[str, VaultLinks] = {}
        vaults = vault._vaults()
        self.snapshots = {each.vault: each for each in vaults.snapshots(vault._in_sight(vaults))}
        self.problems = vaults.problems
        """Why each vault that is left out could not be read, by its name."""

    @cached_property
    def listed(self) -> list[Listed]:
        """Every note, the retired ones too."""
        listed = []
        for name, snapshot in self.snapshots.items():
            contents = snapshot.contents
            scopes = {outline.scope for outline in contents.memories.values()}
            projects = {scope: self._project_in(snapshot, scope) for scope in scopes}
            for outline in filter(self.vault._audience.may_see, contents.memories.values()):
                is_live = contents.is_live(outline.id)
                listed.append(Listed(name, projects[outline.scope], outline, is_live))
        return listed

    @cached_property
    def by_tag(self) -> dict[str, list[Listed]]:
        tagged = defaultdict(list)
        for note in self.listed:
            for tag in set(self._links_of(note.vault).memories[note.outline.id].tags) - {""}:
                tagged[tag].append(note)
        return dict(tagged)

    def vault_names(self, *, teams: bool) -> list[str]:
        """Name the teams' vaults, or else the owner's own."""
        return [name for name, snapshot in self.snapshots.items() if snapshot.is_team == teams]

    def project_of(self, memory: Memory) -> str:
        return self._project_in(self.snapshots[memory.vault], memory.scope)

    def is_shown(self, vault_name: str, memory_id: str) -> bool:
        return self.vault._is_visible(self.snapshots[vault_name].contents, memory_id)

    def holder_of(self, memory_id: str) -> str | None:
        """Name the first vault that shows a note with this id."""
        for name in self.snapshots:
            if self.is_shown(name, memory_id):
                return name
        return None

    def find(self, memory_id: str, vault_name: str | None = None) -> Memory:
        """Return a note by its whole id. One that is hidden is refused just as one that is gone."""
        name = vault_name or self.holder_of(memory_id)
        if name not in self.snapshots or not self.is_shown(name, memory_id):
            message = "there is no such note"
            fix = "it may have been forgotten, moved or hidden, so search for its title"
            raise VaultError("not_found", message, fix)
        return self.read(name, memory_id)

    def read(self, vault_name: str, memory_id: str) -> Memory:
        return self.as_shown(self.snapshots[vault_name].memory(memory_id))

    def as_shown(self, memory: Memory) -> Memory:
        """Return a note without the names of hidden ones, and with invisible text spelt out."""

        def shown(text: str) -> str:
            return escape_invisible(self.without_hidden_names(text, memory))

        return replace(
            memory,
            title=shown(memory.title),
            description=shown(memory.description or ""),
            reason=shown(memory.reason or ""),
            body=shown(memory.body),
            extra=with_texts_changed(memory.extra, shown),
        )

    def without_hidden_names(self, text: str, linking: Memory) -> str:
        """Replace the links to hidden notes, and their ids, since both give a title away."""
        if self.vault.is_at_a_terminal:
            return text

        def is_withheld(target: str, is_certainly_a_note: bool) -> bool:
            links = self._links_of(linking.vault)
            memory_id = links.resolve(target, linking)
            if memory_id:
                return not self.is_shown(linking.vault, memory_id)
            # A link that leads nowhere may be to a private note that was since forgotten.
            return links.names_a_removed_note(target) or (
                self.vault.is_public and is_certainly_a_note
            )

        return self.without_hidden_ids(with_links_withheld(text, is_withheld))

    def without_hidden_ids(self, text: str) -> str:
        if self.vault.is_at_a_terminal:
            return text
        return replace_ids(text, self._is_hidden, WITHHELD)

    def link_target(self, target: str, linking: Memory) -> str | None:
        """Return the id of the live version of the note that a link means, if that is shown."""
        memory_id = self._links_of(linking.vault).resolve(target, linking)
        if not memory_id or not self.is_shown(linking.vault, memory_id):
            return None
        return self.live_version(linking.vault, memory_id) or memory_id

    def live_version(self, vault_name: str, memory_id: str) -> str | None:
        contents = self.snapshots[vault_name].contents
        for latest in contents.live_among(contents.latest_versions(memory_id)):
            if self.is_shown(vault_name, latest):
                return latest
        return None

    def backlinks(self, memory: Memory) -> list[Memory]:
        """Return the live notes that link to this one or an earlier version, the newest first."""
        contents = self.snapshots[memory.vault].contents
        ids = set()
        for version in contents.with_predecessors(memory.id):
            ids |= self._links_of(memory.vault).linking_to(version)
        found = []
        for memory_id in contents.live_among(ids - {memory.id}):
            if self.is_shown(memory.vault, memory_id):
                found.append(self.read(memory.vault, memory_id))
        return sorted(found, key=by_age, reverse=True)

    def _links_of(self, vault_name: str) -> VaultLinks:
        if vault_name not in self._links:
            self._links[vault_name] = self._cache.links_of(self.snapshots[vault_name])
        return self._links[vault_name]

    def _project_in(self, snapshot: Snapshot, scope: str) -> str:
        """In public a scope stands for itself, so that the project's other names stay secret."""
        if self.vault.is_public:
            return scope
        return snapshot.policy.project_of(scope)

    def _is_hidden(self, memory_id: str) -> bool:
        """A forgotten note and an invalid file count as hidden, since their privacy is unknown."""
        if self.holder_of(memory_id):
            return False
        is_known = any(memory_id in snapshot.contents for snapshot in self.snapshots.values())
        return is_known or memory_id in self._ids_of_invalid_files

    @cached_property
    def _ids_of_invalid_files(self) -> set[str]:
        ids: set[str] = set()
        for snapshot in self.snapshots.values():
            ids.update(id_in_path(fault.path) for fault in snapshot.contents.file_faults)
        return ids
