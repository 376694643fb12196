"""Takes the owner through the report of `dedupe`, pair by pair."""

from collections.abc import Sequence

import typer

from vault_tool.cli.app import Call, count_memories
from vault_tool.cli.dedupe_report import group_text, side_by_side_text
from vault_tool.errors import VaultError
from vault_tool.vault import for_cli
from vault_tool.vault.results import Group

_QUESTION = "Retire the [l]eft, retire the [r]ight, keep [b]oth for good, [s]kip, or [q]uit"
_ANSWERS = {"left", "right", "both", "skip", "quit"}


def go_through(call: Call, groups: Sequence[Group]) -> list[str]:
    """Ask once about the certain copies, then about each other pair. Return the retired ids."""
    retired: list[str] = []
    certain = [group for group in groups if group.outdated]
    if certain:
        call.tell("\n\n".join(map(group_text, certain)))
        count = sum(len(group.outdated) for group in certain)
        if typer.confirm(f"Retire {count_memories(count)}?"):
            retired += call.vault.retire_outdated(certain)
    pairs = []
    for group in groups:
        if not group.outdated:
            pairs += group.pairs()
    for number, pair in enumerate(pairs, 1):
        if pair.final.id in retired or pair.earlier[0].id in retired:
            continue
        call.tell(f"\n{number} of {len(pairs)}. {side_by_side_text(pair)}")
        answer = _ask()
        if answer == "quit":
            break
        try:
            retired += _carry_out(call, pair, answer)
        except VaultError as error:
            if error.code != "conflict":
                raise
            call.tell(error.message.capitalize())
    return retired


def _ask() -> str:
    while True:
        typed = typer.prompt(_QUESTION, default="s").strip().lower()
        for answer in _ANSWERS:
            if typed in (answer, answer[0]):
                return answer


def _carry_out(call: Call, pair: Group, answer: str) -> list[str]:
    """Do as the owner has answered, and return the ids that this retired."""
    left, right = pair.earlier[0], pair.final
    if answer == "both":
        call.vault.dismiss([left.id, right.id])
    if answer not in ("left", "right"):
        return []
    memory, kept = (left, right) if answer == "left" else (right, left)
    for warning in for_cli.losses_by_retiring(call.vault, memory, kept):
        if not typer.confirm(f"{warning} Retire it all the same?"):
            return []
    for_cli.retire_as_chosen(call.vault, memory, kept, pair.kind)
    return [memory.id]
