"""The owner's approval."""

import sys
from itertools import groupby
from typing import Annotated

import typer

from vault_tool.approval import pairing
from vault_tool.approval import review as reviews
from vault_tool.approval import trust as receipts
from vault_tool.approval.pairing import pairing_code
from vault_tool.cli.app import ID, Call, Id, Reply, Yes, command, count
from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.memory.find import find_id
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import checked_scope
from vault_tool.memory.signatures import approval_hash, has_invisible_text, text_to_approve
from vault_tool.store.snapshot import Snapshot
from vault_tool.workspace import Workspace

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
    space = call.space()
    snapshot = space.snapshot()
    waiting = _backlog(snapshot, project and checked_scope(project))
    lapsed = snapshot.approvals.lapsed(Audience.OWNER)
    if not call.can_ask:
        entries = [m.to_json() | {"diff": reviews.pending(snapshot, m.id).diff} for m in waiting]
        lines = [f"{name}, which you approved, was {fate}." for name, fate in lapsed.items()]
        lines.append(f"{count(len(waiting), 'memory', 'memories')} to review, at a terminal.")
        return Reply({"waiting": entries, "lapsed": lapsed}, "\n".join(lines))
    for memory_id, fate in lapsed.items():
        question = f"{memory_id}, which you approved, was {fate}. Let that stand?"
        if fate not in ("changed", "superseded") and typer.confirm(question):
            withdraw(space, memory_id)
    approved = _walk(call, snapshot, waiting)
    return Reply(None, f"Approved {approved} of {len(waiting)}.")


@command(PANEL, "trust")
def trust(
    call: Call,
    ids: Annotated[list[str] | None, ID] = None,
    project: Project = None,
    yes: Yes = False,
) -> Reply:
    """Approve the exact text of memories, or of a whole project's, as your own.

    Example: `vault-tool trust npm-is-aliased`
    """
    if bool(ids) == bool(project):
        raise VaultError("usage", "give ids, or --project", "vault-tool trust --help")
    space = call.space()
    snapshot = space.snapshot()
    if project:
        names = snapshot.policy.names_of(checked_scope(project))
        if all(outline.scope not in names for outline in snapshot.contents.memories.values()):
            raise VaultError("not_found", f"{project} has no memories", "vault-tool project list")
        approved = _trust_together(call, snapshot, _backlog(snapshot, checked_scope(project)), yes)
    else:
        memories = [
            snapshot.memory(find_id(snapshot.contents, prefix, Audience.OWNER))
            for prefix in ids or ()
        ]
        if retired := [memory.id for memory in memories if not memory.live]:
            raise VaultError(
                "retired", f"{retired[0]} is retired", f"vault-tool restore {retired[0]}"
            )
        call.tell("\n\n".join(_shown(snapshot, memory) for memory in memories))
        if call.can_ask:
            call.confirm("Approve this text?", yes)
        approved = _approve(call, memories)
    return Reply({"approved": approved}, f"Approved {count(len(approved), 'memory', 'memories')}.")


@command(PANEL, "untrust")
def untrust(call: Call, id: Id) -> Reply:
    """Withdraw your approval. The memory stays, as data.

    Example: `vault-tool untrust npm-is-aliased`
    """
    with call.space().writing() as change:
        memory_id = (
            id
            if id in change.view.approvals.standing
            else find_id(change.contents, id, Audience.OWNER)
        )
        receipts.untrust(change, memory_id)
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
        text = "On the other machine, run `vault-tool pair -` and paste this. Keep it secret:"
        return Reply({"code": pairing_code()}, f"{text}\n{pairing_code()}")
    _join(call.space(), sys.stdin.readline() if code == "-" else code)
    return Reply({"paired": True}, "Paired. Approvals now hold on both machines, as they sync.")


def withdraw(space: Workspace, memory_id: str) -> None:
    """For what the owner ended in person, and need not be told about."""
    with space.writing() as change:
        if memory_id in change.view.approvals.standing:
            receipts.untrust(change, memory_id)


def offer_approval(call: Call) -> None:
    """The part of `setup` that needs a terminal."""
    space = call.space()
    if space.snapshot().approvals.foreign:
        question = (
            "Another machine has approved memories. Paste the code of `vault-tool pair` there"
        )
        if code := typer.prompt(
            f"{question} (Enter to skip)", "", hide_input=True, show_default=False
        ):
            try:
                _join(space, code)
            except VaultError as error:
                call.tell(f"Not paired: {error.message}. Later: vault-tool pair")
    snapshot = space.snapshot()
    waiting = sorted(_backlog(snapshot), key=lambda memory: memory.scope)
    question = (
        f"{len(waiting)} memories count as data until you approve them. Go through the projects?"
    )
    if waiting and typer.confirm(question):
        for scope, group in groupby(waiting, key=lambda memory: memory.scope):
            memories = list(group)
            if typer.confirm(f"Read the {len(memories)} of {scope}?"):
                _trust_together(call, snapshot, memories, yes=False)
    call.tell("Later: vault-tool review. To share approvals with another machine: vault-tool pair")


def _join(space: Workspace, code: str) -> None:
    with space.writing() as change:
        pairing.pair(change, code)
    space.index.refresh()


def _walk(call: Call, snapshot: Snapshot, waiting: list[Memory]) -> int:
    approved, queue = 0, list(waiting)
    while queue:
        memory = queue.pop(0)
        call.tell(f"\n{'=' * 72}\n{_shown(snapshot, memory)}\n\n{len(queue) + 1} left: {_KEYS}")
        while (key := typer.getchar().lower()) not in ("y", "n", "r", "a", "q"):
            pass
        if key == "q":
            break
        if key == "y":
            approved += len(_approve(call, [memory]))
        elif key == "r":
            call.vault().invalidate(memory.id, "The owner retired it in a review.")
        elif key == "a":
            rest = [other for other in queue if other.scope == memory.scope]
            approved += len(_trust_together(call, snapshot, [memory, *rest], yes=False))
            queue = [other for other in queue if other.scope != memory.scope]
    return approved


def _trust_together(call: Call, snapshot: Snapshot, memories: list[Memory], yes: bool) -> list[str]:
    plain = [memory for memory in memories if not has_invisible_text(memory)]
    call.tell("\n\n".join(_shown(snapshot, memory) for memory in plain))
    for memory in filter(has_invisible_text, memories):
        call.tell(f"Left out {memory.id}: it has invisible characters, so approve it on its own.")
    question = f"Approve these {len(plain)}?"
    if not call.can_ask:
        call.confirm(question, yes)
    return _approve(call, plain) if plain and (yes or typer.confirm(question)) else []


def _approve(call: Call, memories: list[Memory]) -> list[str]:
    with call.space().writing() as change:
        approved = receipts.trust(change, {m.id: approval_hash(m) for m in memories})
    for memory in (memory for memory in memories if memory.id not in approved):
        call.tell(f"{memory.id} changed while you were reading, so it was not approved.")
    return approved


def _shown(snapshot: Snapshot, memory: Memory) -> str:
    diff = reviews.pending(snapshot, memory.id).diff
    warning = "\nIt has invisible characters, shown here as \\u escapes." * has_invisible_text(
        memory
    )
    return (
        text_to_approve(memory) + warning + (f"\n\nSince you approved it:\n{diff}" if diff else "")
    )


def _backlog(snapshot: Snapshot, scope: str | None = None) -> list[Memory]:
    return [one.memory for one in reviews.review(snapshot, scope, Audience.OWNER).waiting]
