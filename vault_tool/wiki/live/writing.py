"""The form in which a note is written, edited or superseded."""

import json
from dataclasses import replace
from typing import Any

from starlette.responses import Response

from vault_tool.errors import VaultError
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.tidy import tidy_list
from vault_tool.vault.for_wiki import activity, editing
from vault_tool.vault.for_wiki.editing import ChangedMeanwhileError, Draft
from vault_tool.wiki import listing
from vault_tool.wiki.live.visit import TO, Visit, address_of
from vault_tool.wiki.prose import to_html


def new_form(visit: Visit) -> Response:
    return _form(visit, Draft(title=visit.text("title"), scope=visit.text("project") or GLOBAL))


def save_new(visit: Visit) -> Response:
    draft = _draft_in(visit)
    if "preview" in visit.form:
        return _form(visit, draft)
    try:
        remembered = editing.write_new(visit.notes, draft, visit.text("to") or None)
    except VaultError as error:
        return _form(visit, draft, error=error)
    alike = [f"It looks like {each.memory.id}." for each in remembered.similar]
    return _saved(visit, "Remembered.", remembered.memory, alike)


def edit_form(visit: Visit) -> Response:
    if not visit.note.live:
        raise VaultError("retired", f"{visit.note.id} is retired", "restore it first")
    draft = editing.draft_of(visit.notes, visit.note)
    return _form(visit, draft, memory=visit.note, base=draft)


def save_edit(visit: Visit) -> Response:
    draft, base = _draft_in(visit), _base_in(visit)
    try:
        memory = visit.note
        if "preview" in visit.form:
            return _form(visit, draft, memory=memory, base=base)
        as_new_version = _is_superseding(visit)
        saved = editing.save(visit.notes, memory, base, draft, as_new_version=as_new_version)
    except ChangedMeanwhileError as error:
        visit.read_again()
        theirs = editing.draft_of(visit.notes, error.current)
        return _form(visit, error.merged, memory=error.current, base=theirs, error=error, was=base)
    except VaultError as error:
        if error.code != "not_found":
            return _form(visit, draft, memory=memory, base=base, error=error)
        message = "this note was forgotten, moved or hidden while you were editing"
        gone = VaultError("not_found", message, "save your text as a new note, if you want it")
        return _form(visit, draft, error=gone)
    details = []
    if saved.was_merged:
        details.append("It was also changed elsewhere meanwhile. Both changes are kept.")
    if memory.approved and not _is_approved_now(visit, saved.memory):
        details.append("The new text is not approved yet.")
    return _saved(visit, "Saved.", saved.memory, details)


def preview(visit: Visit) -> Response:
    return visit.piece("live/preview.html", preview=_preview_of(visit, _draft_in(visit)))


def _saved(visit: Visit, text: str, memory: Memory, details: list[str]) -> Response:
    visit.read_again()
    if not visit.notes.is_shown(memory.vault, memory.id):
        return visit.done(f"{text} It is sensitive, so this page does not show it.", "/")
    return visit.done(text, visit.back(address_of(memory)), details)


def _form(
    visit: Visit,
    draft: Draft,
    *,
    memory: Memory | None = None,
    base: Draft | None = None,
    error: VaultError | None = None,
    was: Draft | None = None,
) -> Response:
    """``base`` is the note as the form starts from it. ``was`` is an older base, in a conflict."""
    action = "/new"
    if memory:
        action = address_of(memory, "supersede" if _is_superseding(visit) else "edit")
    return visit.page(
        "live/form.html",
        422 if error else 200,
        action=action,
        is_superseding=_is_superseding(visit),
        memory=memory,
        draft=draft,
        base=base,
        base_json=json.dumps(base),
        was=was,
        error=error,
        field_at_fault=editing.field_at_fault(error, draft) if error else None,
        preview=_preview_of(visit, draft, memory),
        projects=listing.projects_of(visit.notes, "name"),
    )


def _preview_of(visit: Visit, draft: Draft, memory: Memory | None = None) -> Any:
    """Render a draft's body. Where its links lead depends on its vault, project and source."""
    notes = visit.notes
    vault_name = memory.vault if memory else visit.text("in_vault") or visit.text("to")
    if vault_name not in notes.snapshots:
        vault_name = next(iter(notes.snapshots))
    source = memory.source if memory else visit.text("source")
    unsaved = Memory(title="", scope=draft.scope, valid_from=activity.now(visit.vault))
    unsaved = notes.as_shown(replace(unsaved, body=draft.body, vault=vault_name, source=source))
    return to_html(unsaved.body, notes, unsaved, TO)


def _is_superseding(visit: Visit) -> bool:
    return visit.request.url.path.endswith("/supersede")


def _is_approved_now(visit: Visit, memory: Memory) -> bool:
    visit.read_again()
    return visit.notes.snapshots[memory.vault].approvals.is_approved(memory.id)


def _draft_in(visit: Visit) -> Draft:
    fields: dict[str, Any] = {}
    for name, default in Draft._field_defaults.items():
        fields[name] = visit.form.get(name, default)
    fields["tags"] = tidy_list(visit.text("tags").split(","))
    base_tags = _base_in(visit).tags if "base" in visit.form else ()
    if visit.text("tags") == ", ".join(base_tags):  # a tag may have a comma of its own
        fields["tags"] = base_tags
    return Draft(**fields)


def _base_in(visit: Visit) -> Draft:
    try:
        base = Draft(*json.loads(visit.text("base")))
        return base._replace(tags=tuple(base.tags))
    except (ValueError, TypeError):
        raise VaultError("usage", "the form is incomplete", "open the editor again") from None
