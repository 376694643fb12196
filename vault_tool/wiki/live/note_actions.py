"""The small changes to one note, which are made from its page or from the inbox."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from starlette.responses import Response

from vault_tool.errors import VaultError
from vault_tool.memory.cues import CUE_LIST_KEYS
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.tidy import tidy_list
from vault_tool.vault.for_wiki import editing, stale_notes
from vault_tool.wiki.live import reading
from vault_tool.wiki.live.visit import TO, Visit, address_of
from vault_tool.wiki.wording import counted, project_name

_Handler = Callable[[Visit], Response]


def refused_on_the_notes_page(handler: _Handler) -> _Handler:
    """Show a refusal beside the form that it is about, with what was typed there."""

    @wraps(handler)
    def handle(visit: Visit) -> Response:
        try:
            return handler(visit)
        except VaultError as error:
            if visit.is_in_place or "back" in visit.form:
                raise
            return reading.note(visit, error)

    return handle


@refused_on_the_notes_page
def retire(visit: Visit) -> Response:
    memory = visit.notes_vault.invalidate(visit.note.id, visit.text("reason"))
    return _done(visit, "Retired.", memory)


@refused_on_the_notes_page
def restore(visit: Visit) -> Response:
    memory = visit.notes_vault.restore(visit.note.id, beside="beside" in visit.form)
    return _done(visit, "It is live again.", memory)


@refused_on_the_notes_page
def forget(visit: Visit) -> Response:
    contents = visit.notes.snapshots[visit.note.vault].contents
    versions = contents.memories_among(contents.with_predecessors(visit.note.id))
    visit.notes_vault.forget(visit.note.id)
    details = [
        f"Git's history still has the text. To take it out: vault-tool purge {visit.note.id}"
    ]
    if not visit.vault.is_at_a_terminal:
        details = ["Git's history still has the text, until you run: vault-tool purge"]
    if len(versions) > 1:
        details.insert(0, f"{counted(len(versions) - 1, 'earlier version')} went with it.")
    return visit.done("Forgotten.", TO.notes(project=visit.notes.project_of(visit.note)), details)


@refused_on_the_notes_page
def set_privacy(visit: Visit) -> Response:
    privacy = visit.text("privacy")
    memory = visit.notes_vault.edit(visit.note.id, privacy=privacy)
    visit.read_again()
    if not visit.notes.is_shown(memory.vault, memory.id):
        return visit.done(
            f"It is {privacy} now, so this page does not show it.", "/", can_undo=False
        )
    return _done(visit, f"It is {privacy} now.", memory)


@refused_on_the_notes_page
def set_scope(visit: Visit) -> Response:
    editing.require_no_other_home(visit.notes, visit.note, visit.text("scope"))
    memory = visit.notes_vault.edit(visit.note.id, scope=visit.text("scope"))
    return _done(visit, f"Its project is {project_name(memory.scope)} now.", memory)


@refused_on_the_notes_page
def set_cues(visit: Visit) -> Response:
    """Set only the kinds of cue that were changed, so that the others stay with their authors."""
    visit.vault.require_the_owner()
    if "reset" in visit.form:
        visit.notes_vault.reset_cues(visit.note.id)
        return _done(visit, "Your own cues are removed.", visit.note)
    changed: dict[str, Any] = {}
    for key in CUE_LIST_KEYS:
        cues = tidy_list(visit.text(key).splitlines())
        if cues != tidy_list(visit.text(f"shown_{key}").splitlines()):
            changed[key] = cues
    if visit.text("applies") != visit.text("shown_applies"):
        changed["applies"] = visit.text("applies")
    if not changed:
        return _done(visit, "Nothing was changed.", visit.note)
    if changed.get("applies") == "everywhere" and visit.note.approved:
        visit.vault.require_a_terminal()  # this approves the rule for every other project
    visit.notes_vault.set_cues(visit.note.id, **changed)
    return _done(visit, "The cues are saved.", visit.note)


@refused_on_the_notes_page
def mute(visit: Visit) -> Response:
    project = visit.text("project")
    memory_id = visit.notes.live_version(visit.note.vault, visit.note.id) or visit.note.id
    visit.notes_vault.in_project(project).mute(memory_id)
    return _done(visit, f"Muted {_where(project)}.", visit.note)


@refused_on_the_notes_page
def unmute(visit: Visit) -> Response:
    project = visit.text("project")
    visit.notes_vault.in_project(project).unmute(visit.note.id)
    return _done(visit, f"It may arrive {_where(project)} again.", visit.note)


@refused_on_the_notes_page
def untrust(visit: Visit) -> Response:
    visit.vault.require_the_owner()
    visit.notes_vault.untrust(visit.note.id)
    return _done(visit, "The approval is withdrawn. The note stays, as data.", visit.note)


@refused_on_the_notes_page
def confirm(visit: Visit) -> Response:
    visit.notes_vault.confirm(visit.note.id)
    return _done(visit, "Confirmed as still true.", visit.note)


@refused_on_the_notes_page
def follow_moves(visit: Visit) -> Response:
    result = stale_notes.follow_moves(visit.notes, visit.note)
    details = ["The new text is not approved yet."] if result.lost_approval else []
    address = TO.note(result.fixed or result.id, result.vault)
    return visit.done("It has the new paths.", visit.back(address), details)


def _where(project: str) -> str:
    if project == GLOBAL:
        return "outside any project"
    return f"in {project_name(project)}"


def _done(visit: Visit, text: str, memory: Memory) -> Response:
    return visit.done(text, visit.back(address_of(memory)))
