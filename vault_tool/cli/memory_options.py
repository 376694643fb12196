"""The options that give a memory its fields and its cues."""

from pathlib import Path
from typing import Annotated

import typer

from vault_tool.errors import VaultError, reason_of
from vault_tool.memory.audience import PRIVACY_LEVELS
from vault_tool.memory.encoding import decode
from vault_tool.memory.file_rules import MAX_FILE_BYTES

Applies = Annotated[
    str | None, typer.Option(metavar="everywhere|project", help="Where it is true.")
]
Prompts = Annotated[
    list[str] | None,
    typer.Option("--prompt", metavar="TEXT", help="What someone might type when it is needed."),
]
Commands = Annotated[
    list[str] | None,
    typer.Option("--command", metavar="START", help="A command that it governs, like 'git push'."),
]
Paths = Annotated[
    list[str] | None, typer.Option("--path", metavar="GLOB", help="Files that it governs.")
]
Body = Annotated[str | None, typer.Option(help="The text, as markdown.")]
File = Annotated[Path | None, typer.Option(help="Read the text from a file; - is standard input.")]
Description = Annotated[str | None, typer.Option(help="A one-line summary.")]
Type = Annotated[str | None, typer.Option(help="user, feedback, project or reference.")]
Tags = Annotated[str | None, typer.Option(metavar="A,B", help="Tags, separated by commas.")]
Supersedes = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="A memory that this one replaces.")
]
Privacy = Annotated[str | None, typer.Option(help=f"One of: {', '.join(PRIVACY_LEVELS)}.")]


def given_text(body: str | None, file: Path | None) -> str | None:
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
