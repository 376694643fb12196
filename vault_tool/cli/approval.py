"""The commands for the owner's approval."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

import typer

from vault_tool.cli.app import ID_ARGUMENT, Call, Id, Reply, Yes, command, count_memories
from vault_tool.errors import VaultError
from vault_tool.vault.results import Pending
from vault_tool.vault.whole import Vault

PANEL = "Approval"
Project = Annotated[
    str | None, typer.Option("--project", "--scope", metavar="SCOPE", help="One project.")
]
_KEYS = "[y] approve  [n] not now  [r] retire  [a] show the rest of this project  [q] quit"


@command(PANEL, "review")
def review(call: Call, project: Project = None) -> Reply:
    """Walk through the memories that you have not approved, one key for each.

    Example: `vault-tool review --project github.com/acme/app`
    """
    found = call.vault.review(scope=project or None)
    if not call.can_ask:
        lines = [f"{name}, which you approved, was {fate}." for name, fate in found.lapsed.items()]
        lines.append(f"{count_memories(len(found.waiting))} to review, at a terminal.")
        return Reply(found.to_json(), "\n".join(lines))
    for memory_id, fate in found.lapsed.items():
        has_new_text_to_review = fate in ("changed", "superseded")
        question = f"{memory_id}, which you approved, was {fate}. Let that stand?"
        if not has_new_text_to_review and typer.confirm(question):
            call.vault.accept_lapse(memory_id)
    approved = _ask_about_each(call, found.waiting)
    return Reply(None, f"Approved {approved} of {len(found.waiting)}.")


@command(PANEL, "trust")
def trust(
    call: Call,
    ids: Annotated[list[str] | None, ID_ARGUMENT] = None,
    project: Project = None,
    yes: Yes = False,
) -> Reply:
    """Approve the exact text of memories, or of a whole project's, as your own.

    Example: `vault-tool trust npm-is-aliased`
    """
    if ids and not project:
        named = [call.vault.pending(prefix) for prefix in ids]
        call.tell("\n\n".join(map(_text_to_read, named)))
        if call.can_ask:
            call.confirm("Approve this text?", yes)
        approved = _approve(call, named)
    elif project and not ids:
        if not call.vault.list(all=True, scope=project):
            raise VaultError("not_found", f"{project} has no memories", "vault-tool project list")
        approved = _approve_together(call, call.vault.review(scope=project).waiting, yes)
    else:
        raise VaultError("usage", "give ids, or --project", "vault-tool trust --help")
    return Reply({"approved": approved}, f"Approved {count_memories(len(approved))}.")


@command(PANEL, "untrust")
def untrust(call: Call, id: Id) -> Reply:
    """Withdraw your approval. The memory stays, as data.

    Example: `vault-tool untrust npm-is-aliased`
    """
    memory_id = call.vault.untrust(id)
    return Reply({"id": memory_id, "approved": False}, f"{memory_id} is not approved.")


@command(PANEL, "pair")
def pair(
    call: Call,
    code: Annotated[
        str | None, typer.Argument(help="From the other machine; - reads stdin.")
    ] = None,
) -> Reply:
    """Share approvals between machines: print a code on one, and give it on the other.

    Example: `vault-tool pair`
    """
    if not code:
        own_code = Vault.pairing_code()
        text = "On the other machine, run `vault-tool pair -` and paste this. Keep it secret:"
        return Reply({"code": own_code}, f"{text}\n{own_code}")
    if code == "-":
        code = sys.stdin.readline()
    call.vault.pair(code)
    return Reply({"paired": True}, "Paired. Approvals now hold on both machines, as they sync.")


def offer_approval(call: Call) -> None:
    """Offer to pair, and then to approve each project's memories. This is part of `setup`."""
    found = call.vault.review()
    if found.unpaired:
        _offer_pairing(call)
        found = call.vault.review()
    by_project = defaultdict(list)
    for pending in found.waiting:
        by_project[pending.memory.scope].append(pending)
    question = (
        f"{len(found.waiting)} memories count as data until you approve them. "
        "Go through the projects?"
    )
    if found.waiting and typer.confirm(question):
        for scope in sorted(by_project):
            if typer.confirm(f"Read the {len(by_project[scope])} of {scope}?"):
                _approve_together(call, by_project[scope], yes=False)
    call.tell("Later: vault-tool review. To share approvals with another machine: vault-tool pair")


def _offer_pairing(call: Call) -> None:
    question = (
        "Another machine has approved memories. Paste the code of `vault-tool pair` there "
        "(Enter to skip)"
    )
    code = typer.prompt(question, "", hide_input=True, show_default=False)
    if not code:
        return
    try:
        call.vault.pair(code)
    except VaultError as error:
        call.tell(f"Not paired: {error.message}. Later: vault-tool pair")


def _ask_about_each(call: Call, waiting: list[Pending]) -> int:
    """Show each memory and act on the key that is pressed. Return how many were approved."""
    approved = 0
    queue = list(waiting)
    while queue:
        call.tell(f"\n{'=' * 72}\n{_text_to_read(queue[0])}\n\n{len(queue)} left: {_KEYS}")
        key = _read_key()
        if key == "q":
            break
        if key == "a":
            scope = queue[0].memory.scope
            project = [pending for pending in queue if pending.memory.scope == scope]
            queue = [pending for pending in queue if pending.memory.scope != scope]
            approved += len(_approve_together(call, project, yes=False))
            continue
        pending = queue.pop(0)
        if key == "y":
            approved += len(_approve(call, [pending]))
        elif key == "r":
            _retire(call, pending)
    return approved


def _retire(call: Call, pending: Pending) -> None:
    memory = pending.memory
    if memory.author:  # one key must not retire it for the whole team
        call.tell(f"It is the team's. To keep it out of a project: vault-tool mute {memory.id}")
    else:
        call.vault.invalidate(memory.id, "The owner retired it in a review.")


def _read_key() -> str:
    while True:
        key = typer.getchar().lower()
        if key in ("y", "n", "r", "a", "q"):
            return key


def _approve_together(call: Call, batch: list[Pending], yes: bool) -> Sequence[str]:
    """Show a batch and ask once whether to approve it. Return the ids that were approved.

    A memory with invisible characters is left out, since it is too easily missed among many.
    Raises VaultError if the user cannot be asked and has not given `--yes`.
    """
    plain = [pending for pending in batch if not pending.has_invisible_text]
    call.tell("\n\n".join(map(_text_to_read, plain)))
    for pending in batch:
        if pending.has_invisible_text:
            why = "it has invisible characters, so approve it on its own"
            call.tell(f"Left out {pending.memory.id}: {why}.")
    question = f"Approve these {len(plain)}?"
    if not call.can_ask:
        call.confirm(question, yes)
    if plain and (yes or typer.confirm(question)):
        return _approve(call, plain)
    return []


def _approve(call: Call, shown: list[Pending]) -> Sequence[str]:
    approved = call.vault.trust(pending.memory for pending in shown)
    for pending in shown:
        if pending.memory.id not in approved:
            call.tell(
                f"{pending.memory.id} changed while you were reading, so it was not approved."
            )
    return approved


def _text_to_read(pending: Pending) -> str:
    text = pending.text
    if pending.has_invisible_text:
        text += "\nIt has invisible characters, shown here as \\u escapes."
    if pending.memory.author:
        text += f"\nShared by {pending.memory.author}, in the team vault {pending.memory.vault}."
    if pending.holds:
        text += f"\nOnce approved, it holds these commands: {', '.join(pending.holds)}"
    if pending.diff:
        text += f"\n\nSince you approved it:\n{pending.diff}"
    return text
