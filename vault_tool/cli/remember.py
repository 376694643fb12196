"""The command `remember`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, command
from vault_tool.cli.marks import origin_mark
from vault_tool.cli.memory_options import (
    Applies,
    Body,
    Commands,
    Description,
    File,
    Paths,
    Privacy,
    Prompts,
    Supersedes,
    Tags,
    Type,
    given_text,
)
from vault_tool.vault.memories import DISAGREEMENT, DUPLICATE, PROGRESS, MemoryMethods

PANEL = "Memories"
_HOW_IT_IS_ALIKE = {
    DUPLICATE: "It repeats",
    PROGRESS: "It updates",
    DISAGREEMENT: "It disagrees with",
}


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
    text = given_text(body, file)
    result = call.open(MemoryMethods).remember(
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
