"""The commands that say how the vault is doing."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from vault_tool.cli.app import Call, Reply, command, count_memories, counted
from vault_tool.cli.progress import showing_progress
from vault_tool.errors import VaultError
from vault_tool.memory.display import cut
from vault_tool.vault.results import Check, Status

PANEL = "Health"
_FAULTS_SHOWN = 10


@command(PANEL, "status")
def status(
    call: Call,
    line: Annotated[bool, typer.Option("--line", help="One line, for a shell prompt.")] = False,
) -> Reply:
    """Show what the vault holds, and anything that needs you.

    Example: `vault-tool status --line`
    """
    current = call.vault.status()
    text = _status_line(current) if line else _status_text(current)
    return Reply(current.to_json(), text)


@command(PANEL, "doctor")
def doctor(
    call: Call,
    fix: Annotated[bool, typer.Option("--fix", help="Mend what is safe to mend.")] = False,
) -> Reply:
    """Test everything from the files to the installed hook. Each failure names its fix.

    Example: `vault-tool doctor --fix`
    """
    try:
        checks = call.vault.doctor(fix=fix)
    except VaultError as error:  # there is no vault, or the settings cannot be read
        checks = [Check.failed("vault", error)]
    return doctor_reply(checks)


@command(PANEL, "stats")
def stats(
    call: Call,
    days: Annotated[int, typer.Option(min=1, max=36_500, help="How many days to cover.")] = 30,
) -> Reply:
    """Show what the hook did on this machine, and whether your targets are met.

    Example: `vault-tool stats --days 7`
    """
    with showing_progress() as progress:
        figures = call.vault.stats(days=days, progress=progress)
    return Reply(figures, "\n".join(_run_lines(figures) + _recall_lines(figures)))


def doctor_reply(checks: Sequence[Check]) -> Reply:
    lines = []
    for check in checks:
        mark = "ok"
        if check.fix:
            mark = "warn" if check.ok else "FAIL"
        detail = check.detail.replace("\n", "\n      ")
        lines.append(f"{mark:4}  {check.name}: {detail}")
        if check.fix:
            lines.append(f"      fix: {check.fix}")
    ok = all(check.ok for check in checks)
    return Reply({"ok": ok, "checks": [check.to_json() for check in checks]}, "\n".join(lines), ok)


def _run_lines(figures: dict[str, Any]) -> list[str]:
    days, prompts = counted(figures["days"], "day"), counted(figures["runs"], "prompt")
    lines = [
        f"In {days}, the hook ran for {prompts}: "
        f"{figures['injected']} injected, {figures['silent']} silent, "
        f"{figures['failed']} failed, {figures['timeout']} timed out"
    ]
    if figures["runs"]:
        median, p95 = figures["median_ms"], figures["p95_ms"]
        lines.append(f"latency: median {median} ms, 95th percentile {p95} ms")
    for event, counts in figures["by_event"].items():
        parts = [f"{number} {name}" for name, number in counts.items() if number]
        lines.append(f"{event}: {', '.join(parts)}")
    return lines


def _recall_lines(figures: dict[str, Any]) -> list[str]:
    coverage = "nothing to import"
    if figures["import_coverage"] is not None:
        coverage = f"{figures['import_coverage']:.1%}"
    lines = [
        f"recalls: {figures['recalls']}, {figures['from_other_project']} from another project, "
        f"{figures['from_other_machine']} from another machine",
        f"import coverage: {coverage}",
        f"duplicates: {figures['duplicates']}",
    ]
    for entry in figures["most_recalled"]:
        lines.append(f"recalled {entry['count']} x: {entry['id']}")
    never = figures["never_recalled"]
    lines.append(f"never recalled: {len(never)} {cut(', '.join(never), 200)}")
    for target in figures["targets"]:
        lines.append("target {name} = {target}: {status} ({value})".format(**target))
    return lines


def _status_line(current: Status) -> str:
    every = [current, *current.others]
    counts = {
        "unpushed": sum(each.unpushed for each in every),
        "in conflict": sum(each.conflicts for each in every),
        "invalid": sum(len(each.invalid) for each in every),
        "stale": sum(each.stale for each in every),
        "to look at (vault-tool status)": sum(len(each.warnings) for each in every),
    }
    parts = [f"vault: {count_memories(sum(each.live for each in every))}"]
    parts += [f"{number} {what}" for what, number in counts.items() if number]
    return ", ".join(parts)


def _status_text(current: Status) -> str:
    lines = [f"ADAPTER: {current.adapter}", *_vault_lines(current, is_first=True)]
    for other in current.others:
        lines += ["", *_vault_lines(other, is_first=False)]
    return "\n".join(lines)


def _vault_lines(current: Status, *, is_first: bool) -> list[str]:
    sync = "no remote"
    if current.remote:
        to_push = counted(current.unpushed, "commit")
        sync = f"{current.remote}, last {current.last_sync or 'never'}, {to_push} to push"
    if not current.background:
        sync += " (background is off)"
    lines = [
        f"vault: {current.vault}" if is_first else f"vault {current.name}: {current.vault}",
        f"memories: {current.live:,} live in {counted(current.projects, 'project')}, "
        f"{current.approved:,} approved, {current.retired:,} retired",
        f"sync: {sync}",
    ]
    if is_first:
        lines.append(f"hook: last run: {current.last_hook_run or 'never'}")
    if current.embedding:
        lines.append("embedding: {done:,} of {total:,} so far".format(**current.embedding))
    if current.uncommitted:
        lines.append(f"hand edits: {counted(current.uncommitted, 'file')} not committed")
    if current.conflicts:
        lines.append(f"conflicts: {current.conflicts} (vault-tool conflicts)")
    if current.stale:
        lines.append(f"stale: {count_memories(current.stale)} (vault-tool stale)")
    if current.invalid:
        lines.append(f"invalid: {counted(len(current.invalid), 'fault')}")
        lines += map(str, current.invalid[:_FAULTS_SHOWN])
    lines += [f"warning: {warning}" for warning in current.warnings]
    return lines
