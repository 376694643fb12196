"""The page with all of `status` and `doctor`, and with sync and pairing."""

from starlette.responses import Response

from vault_tool.errors import VaultError
from vault_tool.wiki.live.visit import Visit
from vault_tool.wiki.wording import counted


def status(visit: Visit, error: VaultError | None = None, code: str | None = None) -> Response:
    """``error`` is why pairing was refused, and ``code`` is this machine's, if it was asked for."""
    first = visit.vault.status()
    statuses = [first, *first.others]
    return visit.page(
        "live/health.html", 422 if error else 200, statuses=statuses, error=error, code=code
    )


def doctor(visit: Visit) -> Response:
    """The checks take seconds, so the page of status asks for them afterwards."""
    return visit.piece("live/doctor.html", checks=visit.vault.doctor())


def repair(visit: Visit) -> Response:
    left = [check for check in visit.vault.doctor(fix=True) if not check.ok]
    text = f"{counted(len(left), 'check')} could not be repaired." if left else "All checks pass."
    return visit.done(text, "/health", can_undo=False)


def sync(visit: Visit) -> Response:
    first = visit.vault.sync()
    reports = [first, *first.others]
    details = []
    for report in reports:
        details += [*report.notices, *report.warnings]
    pulled = sum(report.pulled for report in reports)
    pushed = sum(report.pushed for report in reports)
    text = f"Synced: {counted(pulled, 'file')} in, and {counted(pushed, 'file')} out."
    if not any(report.remote for report in reports):
        text = "There is no remote, so only hand edits were committed."
    return visit.done(text, "/health", details, can_undo=False)


def show_pairing_code(visit: Visit) -> Response:
    visit.vault.require_a_terminal()
    return status(visit, code=visit.vault.pairing_code())


def pair(visit: Visit) -> Response:
    try:
        visit.vault.pair(visit.text("code"))
    except VaultError as error:
        return status(visit, error)
    text = "Paired. Approvals now hold on both machines, as they sync."
    return visit.done(text, "/health", can_undo=False)
