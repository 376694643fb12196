"""The inbox: all that needs the owner, in five parts."""

from collections import Counter

from starlette.responses import PlainTextResponse, RedirectResponse, Response

from vault_tool.errors import VaultError
from vault_tool.vault.for_wiki import approvals, conflicts, invalid_files, lookalikes, stale_notes
from vault_tool.wiki.listing import page_of
from vault_tool.wiki.live.visit import Visit
from vault_tool.wiki.wording import counted

_ITEMS_ON_A_PAGE = 30


def first_part(visit: Visit) -> Response:
    waiting = [part for part, count in visit.inbox_counts().items() if count]
    return RedirectResponse(f"/inbox/{waiting[0] if waiting else 'lookalikes'}", 303)


def list_approvals(visit: Visit) -> Response:
    notes = visit.notes
    waiting = approvals.waiting(notes)
    by_project = Counter(note.project for note in waiting)
    query = {name: visit.text(name) for name in ("project", "type")}
    if query["project"]:
        waiting = [note for note in waiting if note.project == query["project"]]
    if query["type"]:
        waiting = [note for note in waiting if note.outline.type == query["type"]]
    page = page_of(waiting, visit.number("page", 1), _ITEMS_ON_A_PAGE)
    shown = [(note.vault, note.outline.id) for note in page.items]
    if visit.text("id"):  # from a note's own page, which may be of any type
        memory = notes.find(visit.text("id"), visit.text("vault") or None)
        shown = [(memory.vault, memory.id)]
    pendings = [approvals.to_read(notes, *each) for each in shown]
    return visit.page(
        "live/approvals.html",
        page=page,
        query=query,
        by_project=dict(sorted(by_project.items())),
        items=[(pending, approvals.digest_of(pending)) for pending in pendings],
        lapses=approvals.lapses(notes),
        unpaired=approvals.count_unpaired(notes),
    )


def approve(visit: Visit) -> Response:
    digests = visit.form.getlist("digest")
    if not digests:
        raise VaultError("usage", "no note is ticked", "tick those that you have read")
    approved = approvals.approve(visit.notes, digests)
    changed = len(digests) - len(approved)
    if not approved:
        message = "this changed after it was shown, so it was not approved"
        raise VaultError("conflict", message, "load the page again, and read the new text")
    details = [f"{counted(changed, 'note')} had changed, and still waits."] if changed else []
    text = "Approved." if len(digests) == 1 else f"Approved {counted(len(approved), 'note')}."
    return visit.done(text, visit.back("/inbox/approvals"), details)


def accept_lapse(visit: Visit) -> Response:
    visit.vault.require_the_owner()
    approvals.accept_lapse(visit.notes, visit.text("vault"), visit.text("end_of_id"))
    return visit.done("It is no longer reported.", "/inbox/approvals", can_undo=False)


def list_conflicts(visit: Visit) -> Response:
    return visit.page("conflicts.html", conflicts=conflicts.open_conflicts(visit.notes))


def settle_conflict(visit: Visit) -> Response:
    keep = visit.text("keep")
    conflicts.settle(visit.notes, visit.text("digest"), keep)
    text = "Kept both texts." if keep == "both" else f"Kept the {keep} text."
    return visit.done(text, "/inbox/conflicts")


def list_lookalikes(visit: Visit) -> Response:
    pairs = visit.shared.lookalikes.pairs(visit.notes)
    page = page_of(pairs, visit.number("page", 1), _ITEMS_ON_A_PAGE)
    return visit.page("live/lookalikes.html", page=page, losses=lookalikes.losses_by_retiring)


def count_lookalikes(visit: Visit) -> Response:
    return PlainTextResponse(str(len(visit.shared.lookalikes.pairs(visit.notes))))


def settle_lookalikes(visit: Visit) -> Response:
    side = visit.text("retire")
    pair = visit.shared.lookalikes.settle(visit.notes, visit.text("digest"), side)
    text = "Both stay, and are not shown as a pair again."
    if side in ("left", "right"):
        text = f"Retired {getattr(pair, side).id}."
    return visit.done(text, "/inbox/lookalikes")


def list_stale(visit: Visit) -> Response:
    found = stale_notes.stale_notes(visit.notes)
    page = page_of(found, visit.number("page", 1), _ITEMS_ON_A_PAGE)
    return visit.page("live/stale.html", page=page)


def check_for_stale(visit: Visit) -> Response:
    found = visit.vault.stale()
    details = [f"{scope} was not checked: {why}." for scope, why in sorted(found.unchecked.items())]
    return visit.done(f"Checked: {len(found.notes)} may be stale.", "/inbox/stale", details)


def list_invalid(visit: Visit) -> Response:
    files = invalid_files.invalid_files(visit.notes)
    page = page_of(files, visit.number("page", 1), _ITEMS_ON_A_PAGE)
    return visit.page("live/invalid.html", page=page)


def mend_invalid(visit: Visit) -> Response:
    """Save, repair or allow one file. If it is still invalid, its page shows why."""
    files = invalid_files.invalid_files(visit.notes)
    file = next((file for file in files if file.digest == visit.text("digest")), None)
    if file is None:
        raise invalid_files.changed_on_disk()
    if visit.text("allow"):
        visit.vault.require_the_owner()
        visit.vault.within(file.vault).allow_secret(visit.text("allow"))
    faults = invalid_files.mend(visit.notes, file, visit.form.get("body"))
    if not faults:
        return visit.done("The file is valid, and committed.", "/inbox/invalid", can_undo=False)
    details = [fault.summary for fault in faults]
    return visit.done("Saved, but it is still invalid.", "/inbox/invalid", details, can_undo=False)
