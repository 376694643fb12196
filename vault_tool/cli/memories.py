"""The commands that write and read single memories."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Id, Reply, command
from vault_tool.cli.cues import Applies, Commands, Paths, Prompts
from vault_tool.cli.editor import edit_in_editor
from vault_tool.errors import VaultError, reason_of
from vault_tool.memory.audience import PRIVACY_LEVELS, SENSITIVE
from vault_tool.memory.encoding import decode
from vault_tool.memory.file_rules import MAX_FILE_BYTES
from vault_tool.memory.markdown import render
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.record import Memory
from vault_tool.memory.times import format_time
from vault_tool.vault import for_agents, for_cli
from vault_tool.vault.results import DISAGREEMENT, DUPLICATE, PROGRESS, Version

PANEL = "Memories"
_HOW_IT_IS_ALIKE = {
    DUPLICATE: "It repeats",
    PROGRESS: "It updates",
    DISAGREEMENT: "It disagrees with",
}
Body = Annotated[str | None, typer.Option(help="The text, as markdown.")]
File = Annotated[Path | None, typer.Option(help="Read the text from a file; - is standard input.")]
Description = Annotated[str | None, typer.Option(help="A one-line summary.")]
Type = Annotated[str | None, typer.Option(help="user, feedback, project or reference.")]
Tags = Annotated[str | None, typer.Option(metavar="A,B", help="Tags, separated by commas.")]
Supersedes = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="A memory that this one replaces.")
]
Privacy = Annotated[str | None, typer.Option(help=f"One of: {', '.join(PRIVACY_LEVELS)}.")]


@command(PANEL, "remember")
def remember(
    call: Call,
    title: Annotated[str, typer.Option(help="The fact in one line. It names the memory.")],
    body: Body = None,
    file: File = None,
    description: Description = None,
    type: Type = None,
    tags: Tags = None,
    scope: Annotated[
        str | None,
        typer.Option(help="global, a git remote or a name.", show_default="this project"),
    ] = None,
    supersedes: Supersedes = None,
    privacy: Privacy = None,
    applies: Applies = None,
    prompts: Prompts = None,
    commands: Commands = None,
    paths: Paths = None,
) -> Reply:
    """Store a fact. The same title with another body supersedes the old one.

    `--applies`, `--prompt`, `--command` and `--path` are its cues, which say when it is needed.

    Example: `vault-tool remember --title "Staging runs Postgres 16" --body "Since the move."`
    """
    is_piped = bool(sys.stdin) and not sys.stdin.isatty()
    if is_piped and body is None and file is None:
        file = Path("-")
    text = _given_text(body, file)
    result = call.vault.remember(
        title,
        text or "",
        description=description,
        type=type,
        tags=(tags or "").split(","),
        scope=scope,
        supersedes=supersedes or (),
        privacy=privacy,
        origin="owner" if sys.stdout.isatty() else "agent",
        applies=applies,
        prompts=prompts,
        commands=commands,
        paths=paths,
    )
    memory = result.memory
    if result.created:
        lines = [f"Remembered {memory.id} ({memory.scope}){origin_mark(memory)}"]
        lines += [f"It supersedes {old}" for old in memory.supersedes]
        if supersedes and not memory.body:
            lines.append("It has no body. To change only a title, use undo, and then edit --title.")
    else:
        lines = [f"Already remembered: {memory.id} ({memory.scope})"]
    lines += [f"Dropped the cue {dropped}" for dropped in result.dropped]
    for alike in result.similar:
        lines.append(f"{_HOW_IT_IS_ALIKE[alike.kind]} {alike.memory.id}: {alike.memory.title}")
        lines.append(f"  to supersede it: {alike.command}")
    return Reply(result.to_json(), "\n".join(lines))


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
            body=_given_text(body, file),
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


def origin_mark(memory: Memory) -> str:
    """Return the mark that says where a memory is from, or nothing for the default vault."""
    if memory.author:
        return f" [{memory.vault}, shared by {memory.author}]"
    if memory.vault != DEFAULT_VAULT:
        return f" [{memory.vault}]"
    return ""


def team_copy_lines(call: Call, memory: Memory) -> list[str]:
    lines = []
    for copy in for_cli.team_copies(call.vault, memory):
        lines.append(f"The team vault {copy.vault} keeps its own copy: {copy.id}")
    return lines


def retired_mark(memory: Memory) -> str:
    """Return the mark to print after a retired memory's name, or nothing for a live memory."""
    if memory.live:
        return ""
    if memory.reason:
        return f" (retired: {memory.reason})"
    return " (retired)"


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


def _given_text(body: str | None, file: Path | None) -> str | None:
    if file is None:
        return body
    if body is not None:
        raise VaultError("usage", "--body and --file were both given", "give one of them")
    try:
        return _read_text(file)
    except (OSError, ValueError) as error:
        name = "standard input" if str(file) == "-" else file
        message = f"cannot read {name}: {reason_of(error)}"
        raise VaultError("unreadable", message, "check the file") from None


def _read_text(file: Path) -> str:
    limit = 2 * MAX_FILE_BYTES  # UTF-16 takes twice the room
    standard_input = 0
    with open(standard_input if str(file) == "-" else file, "rb") as source:
        data = source.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"it is over {MAX_FILE_BYTES // 1024} KiB; split it into several notes")
    return decode(data)
