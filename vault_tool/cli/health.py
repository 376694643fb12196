"""How the vault is doing."""

from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, command, count
from vault_tool.errors import VaultError
from vault_tool.health.doctor import Check, doctor
from vault_tool.health.stats import stats
from vault_tool.health.status import Status, status
from vault_tool.memory.display import cut
from vault_tool.workspace import Workspace

PANEL = "Health"


@command(PANEL, "status")
def status_(
    call: Call,
    line: Annotated[bool, typer.Option("--line", help="One line, for a prompt.")] = False,
) -> Reply:
    """Show what the vault holds, and anything that needs you.

    Example: `vault-tool status --line`
    """
    now = status(call.space())
    return Reply(now.to_json(), _status_line(now) if line else _status_text(now))


@command(PANEL, "doctor")
def doctor_(
    call: Call,
    fix: Annotated[bool, typer.Option("--fix", help="Mend what is safe to mend.")] = False,
) -> Reply:
    """Test everything from the files to the installed hook. Each failure names its fix.

    Example: `vault-tool doctor --fix`
    """
    try:
        space = call.space()
    except VaultError as error:
        return _report([Check("vault", False, error.message, error.fix)])
    return checked(space, fix)


@command(PANEL, "stats")
def stats_(
    call: Call, days: Annotated[int, typer.Option(min=1, max=36_500, help="The period.")] = 30
) -> Reply:
    """Show what the hook did on this machine, and whether your targets are met.

    Example: `vault-tool stats --days 7`
    """
    with call.progress() as progress:
        s = stats(call.space(), days, progress)
    coverage = (
        "nothing to import" if s["import_coverage"] is None else f"{s['import_coverage']:.1%}"
    )
    never = s["never_recalled"]
    lines = [
        f"In {count(days, 'day')}, the hook ran for {count(s['runs'], 'prompt')}: "
        f"{s['injected']} injected, {s['silent']} silent, "
        f"{s['failed']} failed, {s['timeout']} timed out",
        f"latency: median {s['median_ms']} ms, 95th percentile {s['p95_ms']} ms"
        if s["runs"]
        else "",
        *(_event_line(event, counts) for event, counts in s["by_event"].items()),
        f"recalls: {s['recalls']}, {s['from_other_project']} from another project, "
        f"{s['from_other_machine']} from another machine",
        f"import coverage: {coverage}",
        f"duplicates: {s['duplicates']}",
        *(f"recalled {entry['count']} x: {entry['id']}" for entry in s["most_recalled"]),
        f"never recalled: {len(never)} {cut(', '.join(never), 200)}",
        *(
            f"target {t['name']} = {t['target']}: {t['status']} ({t['value']})"
            for t in s["targets"]
        ),
    ]
    return Reply(s, "\n".join(filter(None, lines)))


def _event_line(event: str, counts: dict[str, int]) -> str:
    parts = [f"{number} {name}" for name, number in counts.items() if number]
    return f"{event}: {', '.join(parts)}"


def checked(space: Workspace, fix: bool = False) -> Reply:
    return _report(doctor(space, fix=fix))


def _report(checks: list[Check]) -> Reply:
    lines = []
    for check in checks:
        detail = check.detail.replace("\n", "\n      ")
        lines.append(f"{'ok  ' if check.ok else 'FAIL'}  {check.name}: {detail}")
        if check.fix:
            lines.append(f"      fix: {check.fix}")
    ok = all(check.ok for check in checks)
    return Reply({"ok": ok, "checks": [check._asdict() for check in checks]}, "\n".join(lines), ok)


def _status_line(now: Status) -> str:
    counts = {
        "unpushed": now.unpushed,
        "in conflict": now.conflicts,
        "invalid": len(now.invalid),
        "to look at (vault-tool status)": len(now.warnings),
    }
    parts = [f"{number} {what}" for what, number in counts.items() if number]
    return ", ".join([f"vault: {count(now.live, 'memory', 'memories')}", *parts])


def _status_text(now: Status) -> str:
    sync = f"{now.remote}, last {now.last_sync or 'never'}, {count(now.unpushed, 'commit')} to push"
    background = "" if now.background else " (background is off)"
    lines = [
        f"ADAPTER: {now.adapter}",
        f"vault: {now.vault}",
        f"memories: {now.live:,} live in {count(now.projects, 'project')}, "
        f"{now.approved:,} approved, {now.retired:,} retired",
        f"sync: {sync if now.remote else 'no remote'}{background}",
        f"hook: last run: {now.last_hook_run or 'never'}",
    ]
    if now.uncommitted:
        lines.append(f"hand edits: {count(now.uncommitted, 'file')} not committed")
    if now.conflicts:
        lines.append(f"conflicts: {now.conflicts} (vault-tool conflicts)")
    if now.invalid:
        lines += [f"invalid: {count(len(now.invalid), 'fault')}", *map(str, now.invalid[:10])]
    return "\n".join([*lines, *(f"warning: {warning}" for warning in now.warnings)])
