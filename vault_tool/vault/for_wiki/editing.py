"""Saves what was typed into a form, together with whatever changed in the note meanwhile."""

from dataclasses import replace
from typing import NamedTuple

from vault_tool.across_vaults.forgetting import hide_recaps_of
from vault_tool.errors import VaultError
from vault_tool.memory.audience import DEFAULT_PRIVACY
from vault_tool.memory.ids import title_key
from vault_tool.memory.merge import merge_memories
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL, checked_scope
from vault_tool.memory.secrets import find_secrets
from vault_tool.memory.tidy import one_line, tidy_body, tidy_list
from vault_tool.store import lifecycle
from vault_tool.store.snapshot import Snapshot
from vault_tool.vault.for_wiki.notes import Notes
from vault_tool.vault.memories import Remembered


class Draft(NamedTuple):
    """The fields of the form."""

    title: str = ""
    description: str = ""
    body: str = ""
    type: str = "project"
    tags: tuple[str, ...] = ()
    scope: str = GLOBAL
    privacy: str = DEFAULT_PRIVACY

    def applied_to(self, memory: Memory) -> Memory:
        return replace(
            memory,
            title=one_line(self.title),
            description=tidy_body(self.description).strip() or None,
            body=tidy_body(self.body),
            type=self.type,
            tags=tidy_list(self.tags),
            scope=checked_scope(self.scope),
            privacy=self.privacy,
        )


class ChangedMeanwhileError(VaultError):
    """The note was changed in the same place as the draft."""

    def __init__(self, current: Memory, merged: Draft) -> None:
        message = "this note was changed in the same place while you were editing"
        super().__init__("conflict", message, "take what you need from the other text, and save")
        self.current = current
        self.merged = merged
        """The draft, with those of the other changes that fit in."""


class Saved(NamedTuple):
    memory: Memory
    was_merged: bool


def draft_of(notes: Notes, memory: Memory) -> Draft:
    """Return a note's fields for editing. Unlike a shown note's, they keep invisible characters."""
    return _draft_from(notes, notes.snapshots[memory.vault].memory(memory.id))


def write_new(notes: Notes, draft: Draft, vault_name: str | None) -> Remembered:
    """Remember a draft. A title in use is refused, where the command would replace that note."""
    _require_free_title(notes, draft, list(notes.vault_names(teams=False)))
    return notes.vault.within(vault_name).remember(
        draft.title,
        draft.body,
        description=draft.description or None,
        type=draft.type,
        tags=draft.tags,
        scope=draft.scope,
        privacy=draft.privacy,
        origin=_origin(notes),
    )


def save(notes: Notes, memory: Memory, base: Draft, draft: Draft, *, as_new_version: bool) -> Saved:
    """Correct a note, or supersede it. ``base`` is what the form began with."""
    require_no_other_home(notes, memory, draft.scope)
    vault = notes.vault.within(memory.vault)
    workspace = vault._holder_to_change(memory.id)
    vault._require_no_boundary_before(workspace)
    with workspace.writing() as transaction:
        current = _as_it_is_now(notes, transaction.view, memory)
        merged = _merged(notes, current, base, draft)
        if as_new_version and merged != current:
            merged = replace(merged, origin=_origin(notes))
            saved = lifecycle.supersede(transaction, current, merged, workspace.router)
        else:
            saved = lifecycle.edit(transaction, current, merged, workspace.router)
        if saved.privacy != merged.privacy:
            message = "a new version has at least the privacy of the one before it"
            raise VaultError("usage", message, "save it as it was, and then change it on its page")
        hide_recaps_of(transaction, saved)
    vault._hide_copies(workspace, current, saved)
    return Saved(replace(saved, vault=memory.vault), _draft_from(notes, current) != base)


def require_no_other_home(notes: Notes, memory: Memory, scope: str) -> None:
    """Refuse a new project for a note, if that project's notes are kept in another vault."""
    scope = checked_scope(scope)
    workspace = notes.vault.within(memory.vault)._holder_to_change(memory.id)
    home = workspace.router.matching_home(workspace.router.project_named(scope))
    if scope != memory.scope and workspace.refuses(scope) and not home.is_at(workspace.root):
        message = f"the notes of {scope} are kept in the vault {home.name}"
        raise VaultError("excluded", message, "first use Move, on this note's page")


def field_at_fault(error: VaultError, draft: Draft) -> str | None:
    """Name the field that a refusal is about, if it is about one."""
    if error.code == "secret":
        texts = draft._asdict() | {"tags": ", ".join(draft.tags)}
        return next((name for name, text in texts.items() if find_secrets(text)), "body")
    if error.code == "excluded":
        return "scope"
    if error.code == "conflict":  # it may be about any field, and the form shows which
        return None
    if "KiB" in error.message or "markers" in error.message:
        return "body"
    for name in Draft._fields:
        if name in error.message:
            return name
    return None


def _as_it_is_now(notes: Notes, snapshot: Snapshot, memory: Memory) -> Memory:
    """Return the latest version of a note, which is the one that an edit has to go into."""
    contents = snapshot.contents
    latest = contents.latest_versions(memory.id)
    memory_id = (contents.live_among(latest) or latest)[0]
    return snapshot.memory(notes.vault._find(contents, memory_id))


def _merged(notes: Notes, current: Memory, base: Draft, draft: Draft) -> Memory:
    if not current.live:
        message = "this note was retired while you were editing"
        raise VaultError("retired", message, "restore it in another tab, and save again")
    merged, is_clean = merge_memories(base.applied_to(current), draft.applied_to(current), current)
    if is_clean:
        return merged
    if _draft_from(notes, current) == base:
        message = "a line of the body that you changed names a note which is hidden from this page"
        fix = "leave that line as it was, or start the page at a terminal"
        raise VaultError("owner_only", message, fix)
    raise ChangedMeanwhileError(current, _draft_from(notes, merged))


def _origin(notes: Notes) -> str:
    return "owner" if notes.vault.is_at_a_terminal else "agent"


def _require_free_title(notes: Notes, draft: Draft, vault_names: list[str]) -> None:
    key, scope = title_key(draft.title), checked_scope(draft.scope)
    for note in notes.listed:
        outline = note.outline
        is_namesake = note.is_live and outline.title_key == key
        if is_namesake and note.vault in vault_names and scope in (note.project, outline.scope):
            message = f"{outline.id} is live and has that title"
            raise VaultError("duplicate", message, "choose another title, or supersede that note")


def _draft_from(notes: Notes, memory: Memory) -> Draft:
    fields = _fields_of(memory)
    return fields._replace(
        title=notes.without_hidden_names(fields.title, memory),
        description=notes.without_hidden_names(fields.description, memory),
        body=notes.without_hidden_names(fields.body, memory),
    )


def _fields_of(memory: Memory) -> Draft:
    return Draft(
        title=memory.title,
        description=memory.description or "",
        body=memory.body,
        type=memory.type,
        tags=memory.tags,
        scope=memory.scope,
        privacy=memory.privacy,
    )
