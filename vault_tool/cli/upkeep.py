"""Keeping the vault small and true."""

from itertools import zip_longest
from textwrap import wrap

from vault_tool.cli.app import Call, DryRun, Reply, Yes, command, count
from vault_tool.memory.display import cut
from vault_tool.memory.record import Memory, one_line
from vault_tool.recall.likeness import DISAGREEMENT, DUPLICATE
from vault_tool.recall.lookalikes import supersede_command
from vault_tool.upkeep.dedupe import Group, find_groups, retire_earlier

PANEL = "Upkeep"
_COLUMN = 46


@command(PANEL, "dedupe")
def dedupe(call: Call, yes: Yes = False, dry_run: DryRun = False) -> Reply:
    """Show duplicates, progress updates and disagreements; retire the outdated ones if you agree.

    Example: `vault-tool dedupe`
    """
    space = call.space()
    with call.progress() as progress:
        groups = find_groups(space, progress)
    if not call.as_json:
        call.tell(described(groups))
    outdated = sum(len(group.earlier) for group in groups if group.kind != DISAGREEMENT)
    retired: list[str] = []
    text = "To retire those marked `retire`: vault-tool dedupe --yes" if outdated else ""
    if outdated and not dry_run and (yes or call.can_ask):
        call.confirm(f"Retire {count(outdated, 'memory', 'memories')}?", yes)
        retired = retire_earlier(space, groups)
        text = f"Retired {len(retired)}. `vault-tool restore ID` brings one back."
    return Reply({"groups": [group.to_json() for group in groups], "retired": retired}, text)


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
