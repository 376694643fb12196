"""The commands that write and read single memories."""

from typing import Annotated

import typer

from vault_tool.cli.app import Call, Id, Reply, command
from vault_tool.cli.editor import edit_in_editor
from vault_tool.cli.marks import origin_mark, retired_mark
from vault_tool.cli.memory_options import (
    Body,
    Description,
    File,
    Privacy,
    Supersedes,
    Tags,
    Type,
    given_text,
)
from vault_tool.cli.remember import PANEL
from vault_tool.memory.audience import SENSITIVE
from vault_tool.memory.markdown import render
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.record import Memory
from vault_tool.memory.times import format_time
from vault_tool.vault import for_agents, for_cli
from vault_tool.vault.results import Version


@command(PANEL, "show")
def show(call: Call, id: Id) -> Reply:
    """Print a memory.

    Example: `vault-tool show staging-runs`
    """
    memory = call.vault.show(id)
    text = render(memory).decode().rstrip()
    if memory.vault != DEFAULT_VAULT or memory.author:
        text += f"\n\n{origin_mark(memory).strip()}"
    (warning,) = for_agents.stale_warnings(call.vault, [memory])
    for remark in (for_agents.source_line(call.vault, memory), warning):
        if remark:
            text += f"\n\n{remark}"
    if not memory.live:
        text = f"RETIRED: this is not recalled, and may be untrue. See: vault-tool history\n{text}"
    return Reply(memory.to_json(), text)


@command(PANEL, "list")
def list_(
    call: Call,
    all: Annotated[bool, typer.Option("--all", help="Include retired memories.")] = False,
    scope: Annotated[str | None, typer.Option(help="Only this project.")] = None,
) -> Reply:
    """List the live memories.

    Example: `vault-tool list --all`
    """
    memories = call.vault.list(all=all, scope=scope)
    lines = []
    for memory in memories:
        marks = origin_mark(memory) + retired_mark(memory)
        lines.append(f"{memory.id}  {memory.scope}  {memory.title}{marks}")
    text = "\n".join(lines)
    return Reply([memory.to_json() for memory in memories], text or "There are no memories.")


@command(PANEL, "edit")
def edit(
    call: Call,
    id: Id,
    title: Annotated[str | None, typer.Option(help="A new title. It makes a successor.")] = None,
    body: Body = None,
    file: File = None,
    description: Description = None,
    type: Type = None,
    tags: Tags = None,
    privacy: Privacy = None,
    supersedes: Supersedes = None,
    scope: Annotated[
        str | None, typer.Option(help="Another project, or global. It makes a successor.")
    ] = None,
) -> Reply:
    """Correct a memory: with these options, or with none in your editor.

    Example: `vault-tool edit staging-runs --tags postgres,staging`
    """
    # A new option must be listed here too, or giving it alone would open the editor.
    options = (title, body, file, description, type, tags, privacy, supersedes, scope)
    before = call.vault.show(id)
    if all(option is None for option in options):
        memory = edit_in_editor(call.vault, before)
    else:
        memory = call.vault.edit(
            id,
            title=title,
            body=given_text(body, file),
            description=description,
            type=type,
            tags=None if tags is None else tags.split(","),
            privacy=privacy,
            supersedes=supersedes or (),
            scope=scope,
        )
    lines = [f"Saved {memory.id}{origin_mark(memory)}{retired_mark(memory)}"]
    if before.approved and not memory.approved and privacy != SENSITIVE:
        lines.append(f"You had approved the old text. For the new: vault-tool trust {memory.id}")
    if privacy == SENSITIVE:
        lines += team_copy_lines(call, memory)
    return Reply(memory.to_json(), "\n".join(lines))


@command(PANEL, "invalidate")
def invalidate(
    call: Call, id: Id, reason: Annotated[str, typer.Option(help="Why it is no longer true.")]
) -> Reply:
    """Retire a memory that is no longer true. Its file stays.

    Example: `vault-tool invalidate staging-runs --reason "Staging was shut down."`
    """
    memory = call.vault.invalidate(id, reason)
    if call.can_ask:  # the owner did it in person, and need not be told of it later
        call.vault.accept_lapse(memory.id)
    lines = [f"Retired {memory.id}{origin_mark(memory)}", *team_copy_lines(call, memory)]
    return Reply(memory.to_json(), "\n".join(lines))


@command(PANEL, "history")
def history(call: Call, id: Id) -> Reply:
    """Show a memory's chain of supersessions, and the commits of each.

    Example: `vault-tool history staging-runs`
    """
    versions = call.vault.history(id)
    lines = []
    for version in versions:
        lines += _version_lines(version)
    return Reply([version.to_json() for version in versions], "\n".join(lines))


def team_copy_lines(call: Call, memory: Memory) -> list[str]:
    lines = []
    for copy in for_cli.team_copies(call.vault, memory):
        lines.append(f"The team vault {copy.vault} keeps its own copy: {copy.id}")
    return lines


def _version_lines(version: Version) -> list[str]:
    memory = version.memory
    if memory is None:
        return [f"{version.id}  (forgotten)"]
    until = format_time(memory.valid_until) if memory.valid_until else "now"
    lines = [
        f"{memory.id}  {memory.title}{retired_mark(memory)}",
        f"  true from {format_time(memory.valid_from)} until {until}",
    ]
    for commit in version.commits:
        who = commit.machine or commit.author
        lines.append(f"  {commit.commit[:8]} {commit.time:%Y-%m-%d %H:%M} {who}: {commit.subject}")
    return lines
