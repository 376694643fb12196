"""How `dedupe` prints its groups."""

from collections.abc import Sequence
from itertools import zip_longest
from textwrap import wrap

from vault_tool.cli.app import counted
from vault_tool.memory.display import cut
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.vault.memories import DISAGREEMENT, DUPLICATE
from vault_tool.vault.results import Group

_COLUMN_WIDTH = 46
_DIFFERENCES_SHOWN = 6
_LINES_IN_A_CELL = 8


def next_steps(groups: Sequence[Group], retired: list[str]) -> list[str]:
    steps = []
    if sum(len(group.outdated) for group in groups) > len(retired):
        steps.append("To retire those marked `retire`: vault-tool dedupe --yes")
    undecided = sum(len(group.earlier) for group in groups if not group.outdated)
    if undecided:
        steps.append(f"To decide on {counted(undecided, 'pair')}, in a terminal: vault-tool dedupe")
        steps.append("To keep some for good: vault-tool dedupe --dismiss ID ID")
    return steps


def group_text(group: Group) -> str:
    if group.kind == DISAGREEMENT:
        return f"{side_by_side_text(group)}\n  If the right one replaces the left: {group.command}"
    if group.outdated:
        rows = [("retire", memory) for memory in group.earlier] + [("keep", group.final)]
    else:
        rows = [("older", memory) for memory in group.earlier] + [("latest", group.final)]
    lines = [_heading(group)]
    for label, memory in rows:
        text = cut(one_line(f"{memory.title}: {memory.body}").removesuffix(":"), 90)
        lines += [f"  {label:8}{memory.id}  {memory.scope}", f"          {text}"]
    return "\n".join(lines)


def _heading(group: Group) -> str:
    if group.kind == DISAGREEMENT:
        return "These disagree, so one may supersede the other:"
    if group.kind != DUPLICATE:
        return "Progress updates:"
    if group.doubt:
        return f"These look like duplicates, but {group.doubt}:"
    return "Duplicates:"


def side_by_side_text(pair: Group) -> str:
    left, right = pair.earlier[0], pair.final
    rule = "-" * _COLUMN_WIDTH
    rows = [(left.id, right.id), (left.title, right.title), (_details(left), _details(right))]
    if left.description != right.description:
        rows.append((left.description or "", right.description or ""))
    rows.append((rule, rule))
    differences = pair.differences()
    rows += differences[:_DIFFERENCES_SHOWN]
    lines = [_heading(pair)]
    for left_cell, right_cell in rows:
        for one, two in zip_longest(_wrap_cell(left_cell), _wrap_cell(right_cell), fillvalue=""):
            lines.append(f"  {one:{_COLUMN_WIDTH}} | {two}".rstrip())
    if not differences:
        lines.append(f"  Both say: {cut(one_line(left.body), 2 * _COLUMN_WIDTH)}")
    elif len(differences) > _DIFFERENCES_SHOWN:
        more = counted(len(differences) - _DIFFERENCES_SHOWN, "more difference")
        lines.append(f"  And {more}. To read one whole: vault-tool show ID")
    return "\n".join(lines)


def _details(memory: Memory) -> str:
    details = [memory.scope, f"{memory.valid_from:%Y-%m-%d}", memory.type, memory.privacy]
    if memory.approved:
        details.append("approved")
    if memory.valid_until:
        details.append(f"expires {memory.valid_until:%Y-%m-%d}")
    details += [f"#{tag}" for tag in memory.tags]
    return ", ".join(details)


def _wrap_cell(cell: str) -> list[str]:
    lines = []
    for line in cell.split("\n"):
        lines += wrap(line, _COLUMN_WIDTH)
    if len(lines) > _LINES_IN_A_CELL:
        return [*lines[:_LINES_IN_A_CELL], "…"]
    return lines
