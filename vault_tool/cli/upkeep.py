"""Keeping the vault small and true."""

from contextlib import nullcontext
from itertools import zip_longest
from textwrap import wrap
from typing import Annotated

import typer

from vault_tool.capture import evidence
from vault_tool.capture.pipeline import capture
from vault_tool.capture.receipts import require_receipt
from vault_tool.cli.app import Call, DryRun, Id, Reply, Yes, command, count
from vault_tool.machine.background import recording_outcome
from vault_tool.machine.config import config_file, load_config
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import cut
from vault_tool.memory.find import find_id
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.recall.lookalikes import supersede_command
from vault_tool.recall.similarity import DISAGREEMENT, DUPLICATE
from vault_tool.store import grades
from vault_tool.upkeep import curator
from vault_tool.upkeep.dedupe import Group, find_groups, retire_outdated
from vault_tool.upkeep.dream import DREAM_LIMIT, dream

PANEL = "Upkeep"
_COLUMN = 46


@command(PANEL, "dedupe")
def dedupe(call: Call, yes: Yes = False, dry_run: DryRun = False) -> Reply:
    """Show duplicates, progress updates and disagreements; retire the outdated ones if you agree.

    Example: `vault-tool dedupe`
    """
    space = call.space()
    with call.progress() as progress:
        groups = find_groups(space, Audience.OWNER, progress)
    if not call.as_json:
        call.tell(described(groups))
    outdated = sum(len(group.earlier) for group in groups if group.kind != DISAGREEMENT)
    retired: list[str] = []
    text = "To retire those marked `retire`: vault-tool dedupe --yes" if outdated else ""
    if outdated and not dry_run and (yes or call.can_ask):
        call.confirm(f"Retire {count(outdated, 'memory', 'memories')}?", yes)
        with space.writing() as change:
            retired = retire_outdated(change, groups)
        text = f"Retired {len(retired)}. `vault-tool restore ID` brings one back."
    return Reply({"groups": [group.to_json() for group in groups], "retired": retired}, text)


@command(PANEL, "capture")
def capture_(call: Call, dry_run: DryRun = False) -> Reply:
    """Turn waiting evidence into recaps and, rarely, facts. A dry run shows each gate's verdict.

    Example: `vault-tool capture --dry-run`
    """
    space = call.space()
    with recording_outcome(space.state, "capture"):
        report = capture(space, dry_run=dry_run)
    verb = "Would keep" if dry_run else "Kept"
    lines = [f"ADAPTER: {report.adapter}", *(f"{verb} the recap {name}" for name in report.recaps)]
    for c in report.candidates:
        lines.append(
            f"{verb} {c['id']}" if c["id"] else f"Stopped at {c['gate']}: {c['title']}: {c['why']}"
        )
    if not load_config().capture:
        lines.append(f"Capture is off. To turn it on, set `capture = true` in {config_file()}")
    return Reply(vars(report), "\n".join(lines if lines[1:] else [*lines, "Nothing to capture."]))


@command(PANEL, "evidence")
def evidence_(
    call: Call, id: Id, receipt: Annotated[str, typer.Option(help="From a recent `search`.")] = ""
) -> Reply:
    """Show what was said that a captured memory rests on.

    Example: `vault-tool evidence use-tabs --receipt RECEIPT`
    """
    memory = call.vault().show(id)
    space = call.space()
    require_receipt(space.state, memory.scope, receipt, space.now())
    evidence.expire(space.state, space.config.evidence_days)
    passages = evidence.cited(space.state, memory.evidence, memory.scope)
    text = "\n\n".join(f"{passage.role}: {passage.text}" for passage in passages)
    answer = {"id": memory.id, "passages": [{"role": p.role, "text": p.text} for p in passages]}
    return Reply(answer, text or "Its evidence has expired, or is on another machine.")


@command(PANEL, "dream")
def dream_(
    call: Call,
    limit: Annotated[int, typer.Option(min=2, help="The most memories to condense.")] = DREAM_LIMIT,
    dry_run: DryRun = False,
) -> Reply:
    """Condense old recaps and observations into one reflection for each project and period.

    Example: `vault-tool dream --dry-run`
    """
    space = call.space()
    with nullcontext() if dry_run else recording_outcome(space.state, "dream"):
        report = dream(space, limit=limit, dry_run=dry_run)
    made = f"{'Would write' if dry_run else 'Wrote'} {count(len(report.reflections), 'reflection')}"
    text = f"Read {report.read}, eligible {report.eligible}, capped {report.capped}. {made}."
    return Reply(vars(report), text)


@command(PANEL, "digest")
def digest(
    call: Call, limit: Annotated[int, typer.Option(min=1)] = 5, dry_run: DryRun = False
) -> Reply:
    """Show a few recent memories that are worth your look, or hand them to your notify command.

    Example: `vault-tool digest`
    """
    space = call.space()
    with nullcontext() if dry_run else recording_outcome(space.state, "digest"):
        picked = curator.digest(space, limit, Audience.ONLOOKER, dry_run=dry_run)
    text = curator.digest_text(picked) if picked else "Nothing new needs your look."
    return Reply([memory.to_json() for memory in picked], text)


@command(PANEL, "grade")
def grade(
    call: Call, id: Id, verdict: Annotated[str, typer.Argument(metavar="worked|did-not-work")]
) -> Reply:
    """Say whether a memory helped. It nudges the ranking by at most a tenth.

    Example: `vault-tool grade npm-is-aliased worked`
    """
    with call.space().writing() as change:
        memory_id = find_id(change.contents, id, Audience.OWNER)
        grades.grade(change, memory_id, verdict, "owner")
    return Reply({"id": memory_id, "grade": verdict}, f"Graded {memory_id}")


def described(groups: list[Group]) -> str:
    return "\n\n".join(map(_described, groups)) or "No memories look alike."


def _described(group: Group) -> str:
    if group.kind != DISAGREEMENT:
        lines = [f"  retire  {_summary(memory)}" for memory in group.earlier]
        heading = "Duplicates:" if group.kind == DUPLICATE else "Progress updates:"
        return "\n".join([heading, *lines, f"  keep    {_summary(group.final)}"])
    (older,), newer = group.earlier, group.final
    rows = [(older.id, newer.id), (older.title, newer.title), (older.scope, newer.scope)]
    rows += [("-" * _COLUMN,) * 2, *group.differences()[:6]]
    lines = [
        f"  {left:{_COLUMN}} | {right}".rstrip()
        for row in rows
        for left, right in zip_longest(*map(_wrapped, row), fillvalue="")
    ]
    fix = f"  If the right one replaces the left: {supersede_command(newer, older)}"
    return "\n".join(["These disagree, so one may supersede the other:", *lines, fix])


def _wrapped(text: str) -> list[str]:
    return [part for line in text.split("\n") for part in wrap(line, _COLUMN)][:8]


def _summary(memory: Memory) -> str:
    text = cut(one_line(f"{memory.title}: {memory.body}"), 90)
    return f"{memory.id}  {memory.scope}\n          {text}"
