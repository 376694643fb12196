"""The commands that keep the vault small and true."""

from collections.abc import Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import Annotated

import typer

from vault_tool.cli.app import Call, DryRun, Id, Reply, Yes, command, count_memories, counted
from vault_tool.cli.progress import showing_progress
from vault_tool.machine.config import config_file, load_config
from vault_tool.memory.display import cut
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.vault import for_cli
from vault_tool.vault.results import DISAGREEMENT, DUPLICATE, Group

PANEL = "Upkeep"
_COLUMN_WIDTH = 46
_DIFFERENCES_SHOWN = 6
_LINES_IN_A_CELL = 8


@command(PANEL, "dedupe")
def dedupe(call: Call, yes: Yes = False, dry_run: DryRun = False) -> Reply:
    """Show duplicates, progress updates and disagreements; retire the outdated ones if you agree.

    Example: `vault-tool dedupe`
    """
    with showing_progress() as progress:
        groups = call.vault.dedupe(progress=progress)
    if not call.as_json:
        call.tell(groups_text(groups))
    outdated = sum(len(group.outdated) for group in groups)
    retired: Sequence[str] = []
    if not outdated:
        text = ""
    elif dry_run or not (yes or call.can_ask):
        text = "To retire those marked `retire`: vault-tool dedupe --yes"
    else:
        call.confirm(f"Retire {count_memories(outdated)}?", yes)
        retired = call.vault.retire_outdated(groups)
        text = f"Retired {len(retired)}. `vault-tool restore ID` brings one back."
    return Reply({"groups": [group.to_json() for group in groups], "retired": retired}, text)


@command(PANEL, "capture")
def capture(call: Call, dry_run: DryRun = False) -> Reply:
    """Turn waiting evidence into recaps and, rarely, facts. A dry run shows what each filter did.

    Example: `vault-tool capture --dry-run`
    """
    report = call.vault.capture(dry_run=dry_run)
    verb = "Would keep" if dry_run else "Kept"
    lines = [f"{verb} the recap {memory_id}" for memory_id in report.recaps]
    for candidate in report.candidates:
        if candidate["id"]:
            lines.append(f"{verb} {candidate['id']}")
        else:
            lines.append("Stopped at {gate}: {title}: {why}".format(**candidate))
    if not load_config().capture:
        lines.append(f"Capture is off. To turn it on, set `capture = true` in {config_file()}")
    text = "\n".join(lines) or "Nothing to capture."
    return Reply(report.to_json(), f"ADAPTER: {report.adapter}\n{text}")


@command(PANEL, "evidence")
def evidence(
    call: Call, id: Id, receipt: Annotated[str, typer.Option(help="From a recent `search`.")] = ""
) -> Reply:
    """Show the passages of conversation that a captured memory was made from.

    Example: `vault-tool evidence use-tabs --receipt RECEIPT`
    """
    memory_id = call.vault.show(id).id
    passages = call.vault.evidence(memory_id, receipt)
    as_json = [{"role": passage.role, "text": passage.text} for passage in passages]
    text = "\n\n".join(f"{passage.role}: {passage.text}" for passage in passages)
    if not passages:
        text = "Its evidence has expired, or is on another machine."
    return Reply({"id": memory_id, "passages": as_json}, text)


@command(PANEL, "dream")
def dream(
    call: Call,
    limit: Annotated[
        int, typer.Option(min=2, help="The most memories to condense.")
    ] = for_cli.DREAM_LIMIT,
    dry_run: DryRun = False,
) -> Reply:
    """Condense old recaps and observations into one reflection for each project and period.

    Example: `vault-tool dream --dry-run`
    """
    report = call.vault.dream(limit=limit, dry_run=dry_run)
    verb = "Would write" if dry_run else "Wrote"
    text = (
        f"Read {report.read}, eligible {report.eligible}, capped {report.capped}. "
        f"{verb} {counted(len(report.reflections), 'reflection')}."
    )
    return Reply(report.to_json(), text)


@command(PANEL, "digest")
def digest(
    call: Call,
    limit: Annotated[int, typer.Option(min=1)] = for_cli.DIGEST_SIZE,
    dry_run: DryRun = False,
) -> Reply:
    """Show a few recent memories that are worth your look, or hand them to your notify command.

    Example: `vault-tool digest`
    """
    picked = call.vault.digest(limit=limit, dry_run=dry_run)
    text = for_cli.digest_text(picked) if picked else "Nothing new needs your look."
    return Reply([memory.to_json() for memory in picked], text)


@command(PANEL, "grade")
def grade(
    call: Call, id: Id, result: Annotated[str, typer.Argument(metavar="worked|did-not-work")]
) -> Reply:
    """Say whether a memory helped. It nudges the ranking by at most a tenth.

    Example: `vault-tool grade npm-is-aliased worked`
    """
    memory_id = call.vault.grade(id, result)
    return Reply({"id": memory_id, "grade": result}, f"Graded {memory_id}")


def groups_text(groups: Sequence[Group]) -> str:
    paragraphs = []
    for group in groups:
        if group.kind == DISAGREEMENT:
            paragraphs.append(_side_by_side_text(group))
        else:
            paragraphs.append(_retire_and_keep_text(group))
    return "\n\n".join(paragraphs) or "No memories look alike."


def _retire_and_keep_text(group: Group) -> str:
    lines = ["Duplicates:" if group.kind == DUPLICATE else "Progress updates:"]
    for memory in group.earlier:
        lines.append(f"  retire  {_summary(memory)}")
    lines.append(f"  keep    {_summary(group.final)}")
    return "\n".join(lines)


def _side_by_side_text(group: Group) -> str:
    older, newer = group.earlier[0], group.final
    rule = "-" * _COLUMN_WIDTH
    rows = [
        (older.id, newer.id),
        (older.title, newer.title),
        (older.scope, newer.scope),
        (rule, rule),
    ]
    rows += group.differences()[:_DIFFERENCES_SHOWN]
    lines = ["These disagree, so one may supersede the other:"]
    for left_cell, right_cell in rows:
        for left, right in zip_longest(_wrap_cell(left_cell), _wrap_cell(right_cell), fillvalue=""):
            lines.append(f"  {left:{_COLUMN_WIDTH}} | {right}".rstrip())
    lines.append(f"  If the right one replaces the left: {group.command}")
    return "\n".join(lines)


def _wrap_cell(cell: str) -> list[str]:
    lines = []
    for line in cell.split("\n"):
        lines += wrap(line, _COLUMN_WIDTH)
    return lines[:_LINES_IN_A_CELL]


def _summary(memory: Memory) -> str:
    text = cut(one_line(f"{memory.title}: {memory.body}"), 90)
    return f"{memory.id}  {memory.scope}\n          {text}"
