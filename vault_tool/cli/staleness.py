"""The commands about memories that a project's code has left behind."""

from typing import Annotated

import typer

from vault_tool.cli.app import Call, Id, Reply, command, count_memories, counted
from vault_tool.cli.upkeep import PANEL
from vault_tool.vault.results import Staleness, StaleNote

_UNCHECKED_SHOWN = 5


@command(PANEL, "stale")
def stale(
    call: Call,
    fix: Annotated[
        bool, typer.Option("--fix", help="Correct the memories whose files only moved.")
    ] = False,
) -> Reply:
    """List the memories that name a file or an identifier which has since moved or gone.

    In a checkout it checks that project, and elsewhere all that this machine knows.

    Example: `vault-tool stale --fix`
    """
    found = call.vault.stale(fix=fix)
    lines = []
    for note in found.notes:
        lines += _note_lines(note)
    return Reply(found.to_json(), "\n".join(lines + _summary(found, fix) + _unchecked_lines(found)))


@command(PANEL, "confirm")
def confirm(call: Call, id: Id) -> Reply:
    """Say that a memory still holds, which clears its findings on every machine.

    Example: `vault-tool confirm deploy-script`
    """
    memory_id = call.vault.confirm(id)
    return Reply({"id": memory_id}, f"Confirmed {memory_id}")


def _note_lines(note: StaleNote) -> list[str]:
    lines = [f"{note.id}  {note.scope}"]
    for finding in note.findings:
        lines.append(f"  {finding.sentence} ({finding.commit[:7]})")
    if note.obstacle:
        lines.append(f"  not fixed: {note.obstacle}")
    elif note.fixed == note.id:
        lines.append("  fixed in place, as it is imported. Its source still has the old path.")
    elif note.fixed:
        lines.append(f"  fixed: superseded by {note.fixed}")
    if note.lost_approval:
        lines.append(f"  you had approved the old text. For the new: vault-tool trust {note.fixed}")
    return lines


def _summary(found: Staleness, fix: bool) -> list[str]:
    if not found.notes and found.unchecked:
        return ["No stale memory was found in what could be checked."]
    if not found.notes:
        return ["No stale memory was found."]
    left = [note for note in found.notes if not note.fixed]
    lines = [""]
    if fix:
        lines.append(f"Fixed {count_memories(len(found.notes) - len(left))}.")
    if left:
        lines.append(
            f"{count_memories(len(left))} may be stale. Correct one with `vault-tool edit ID`, "
            "or say that it holds: vault-tool confirm ID"
        )
    only_moved = [note for note in left if all(finding.to for finding in note.findings)]
    if only_moved and not fix:
        lines.append(f"In {len(only_moved):,}, files only moved. Fix: vault-tool stale --fix")
    return lines


def _unchecked_lines(found: Staleness) -> list[str]:
    lines = [f"Not checked: {project}: {why}" for project, why in sorted(found.unchecked.items())]
    if len(lines) > _UNCHECKED_SHOWN:
        lines[_UNCHECKED_SHOWN:] = [f"… and {counted(len(lines) - _UNCHECKED_SHOWN, 'other')}"]
    return lines
