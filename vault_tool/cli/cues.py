"""The commands about when a memory arrives: its cues, why it came, and muting it."""

import sys
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from vault_tool.cli.app import Call, Id, Reply, app, command, count_memories, counted, group
from vault_tool.cli.memory_options import (
    Applies,
    Commands,
    Paths,
    Prompts,
)
from vault_tool.cli.progress import showing_progress
from vault_tool.errors import VaultError
from vault_tool.memory.cues import Cues, stated_cues
from vault_tool.memory.encoding import decode
from vault_tool.memory.scope import GLOBAL

PANEL = "Cues"
_EVENT_PHRASES = {
    "SessionStart": "at the start",
    "SubagentStart": "at the start",
    "UserPromptSubmit": "with a prompt",
    "PreToolUse": "with a tool call",
    "PostToolUse": "after a tool call",
    "PostToolUseFailure": "after a failed command",
}

cues = group("Say when a memory is needed.")
app.add_typer(cues, name="cues", rich_help_panel=PANEL)


@command(None, "show", cues)
def show(call: Call, id: Id) -> Reply:
    """Print the cues that are in force for a memory, and who gave each.

    Example: `vault-tool cues show never-push`
    """
    return _cues_reply(call, call.vault.cues(id))


@command(None, "set", cues)
def set_(
    call: Call,
    id: Id,
    applies: Applies = None,
    prompts: Prompts = None,
    commands: Commands = None,
    paths: Paths = None,
    reset: Annotated[bool, typer.Option("--reset", help="Remove all that you have set.")] = False,
) -> Reply:
    """Set cues as the owner. Each option can be repeated, and replaces that key; '' empties it.

    Example: `vault-tool cues set never-push --command "git push" --applies everywhere`
    """
    given = stated_cues(applies, prompts=prompts, commands=commands, paths=paths)
    if given and not reset:
        return _cues_reply(call, call.vault.set_cues(id, **given))
    if reset and not given:
        return _cues_reply(call, call.vault.reset_cues(id))
    raise VaultError("usage", "give either cues or --reset", "vault-tool cues set --help")


@command(None, "load", cues)
def load(
    call: Call, file: Annotated[Path, typer.Argument(help="JSON lines; - is standard input.")]
) -> Reply:
    """Load cues that a model wrote, in one commit. Each line is as `cues show --json` prints it.

    Example: `vault-tool cues load cues.jsonl`
    """
    data = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    try:
        text = decode(data)
    except ValueError as error:
        raise VaultError("invalid", f"{file}: {error}", "save it as UTF-8") from None
    loaded = call.vault.load_cues(text)
    lines = [f"Loaded the cues of {count_memories(len(loaded.ids))}."]
    lines += _dropped_lines(loaded.dropped)
    return Reply(loaded.to_json(), "\n".join(lines))


@command(None, "write", cues)
def write(
    call: Call,
    limit: Annotated[int | None, typer.Option(min=0, help="The most notes to ask about.")] = None,
    background: Annotated[
        bool | None,
        typer.Option(
            "--background/--no-background",
            help="Write none now: let the background job do it from now on, or stop it.",
            show_default=False,
        ),
    ] = None,
) -> Reply:
    """Ask the summariser for the cues of notes that have none, or whose text has changed.

    Example: `vault-tool cues write --limit 50`
    """
    if background is not None:
        call.vault.allow_background_cues(background)
        will = "will" if background else "will not"
        return Reply({"background": background}, f"The background job {will} write cues here.")
    with showing_progress() as progress:
        report = call.vault.write_cues(limit=limit, progress=progress)
    notes = counted(len(report.written), "note")
    lines = [
        f"Wrote the cues of {notes} in {counted(report.calls, 'call')}; {report.waiting} wait."
    ]
    for memory_id in report.unanswered:
        lines.append(f"The summariser gave nothing for {memory_id}")
    lines += _dropped_lines(report.dropped)
    return Reply(report.to_json(), "\n".join(lines))


@command(PANEL, "why")
def why(
    call: Call,
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="The client's session id.", show_default="last")
    ] = None,
) -> Reply:
    """Show what the last conversation was given, at which event, and for what reason.

    Example: `vault-tool why`
    """
    record = call.vault.why(conversation)
    if not record.given:
        return Reply(record.to_json(), "It was given nothing.")
    lines = [f"Conversation {record.conversation}, in UTC:"]
    for moment, rows in groupby(record.given, key=_moment_of):
        lines += ["", moment]
        for row in rows:
            lines.append(f"  {row['strength']:8} {row['id']}")
            lines.append(f"           {row['title']}")
            lines.append(f"           {row['reason']}")
    lines += ["", "To stop one in this project: vault-tool mute ID"]
    return Reply(record.to_json(), "\n".join(lines))


@command(PANEL, "mute")
def mute(
    call: Call,
    id: Id,
    undo: Annotated[bool, typer.Option("--undo", help="Let it arrive again.")] = False,
) -> Reply:
    """Keep a memory from arriving unasked in this project. `search` still finds it.

    Example: `vault-tool mute staging-runs`
    """
    memory_id = call.vault.show(id).id
    scope = call.vault.current_scope()
    where = "outside any project" if scope == GLOBAL else f"in {scope}"
    if not undo:
        call.vault.mute(memory_id)
        text = f"Muted {memory_id} {where}. To take that back: vault-tool mute {id} --undo"
    elif call.vault.unmute(memory_id):
        text = f"{memory_id} may arrive again {where}."
    else:
        text = f"{memory_id} was not muted {where}. Run this in the project where it is."
    return Reply({"id": memory_id, "scope": scope, "muted": not undo}, text)


def offer_cues(call: Call, *, ask: bool) -> dict[str, Any]:
    """Offer to write cues in the background, as part of `setup`. Return the backlog as JSON.

    The summariser's calls cost the user money, so none is made unless they agree.
    """
    backlog = call.vault.cue_backlog()
    if not backlog.summariser or backlog.background is not None:
        return backlog.to_json()
    offer = (
        f"Cues bring a note at the right moment. Your summariser ({backlog.summariser}) can write "
        f"them in the background: {counted(backlog.calls, 'call')} for "
        f"{counted(backlog.waiting, 'note')} now, and more as notes change. "
        "Sensitive notes are never sent."
    )
    if ask:
        call.vault.allow_background_cues(typer.confirm(f"{offer} Do that?"))
    else:
        call.tell(f"{offer} To allow it: vault-tool cues write --background")
    return call.vault.cue_backlog().to_json()


def _moment_of(row: dict[str, Any]) -> str:
    """Return the heading for a row of `why`: the time, and the event in plain words."""
    event = _EVENT_PHRASES.get(row["event"], row["event"])
    if row["held"]:
        event = "holding a command"
    if row["subagent"]:
        event += ", in a subagent"
    time = row["time"].replace("T", " ").removesuffix("Z")
    return f"{time}  {event}"


def _cues_reply(call: Call, cues: Cues) -> Reply:
    values_by_key = {
        "applies": [cues.applies],
        "prompts": cues.prompts,
        "commands": cues.commands,
        "paths": cues.paths,
    }
    lines = [cues.id]
    for key, values in values_by_key.items():
        heading = f"{key} (from the {cues.authors[key]}):"
        lines.append(heading if values else f"{heading} none")
        lines += [f"  {value}" for value in values]
    muted_in = call.vault.muted_in(cues.id)
    lines += [f"muted in {scope}" for scope in muted_in]
    return Reply(cues.to_json() | {"muted": muted_in}, "\n".join(lines))


def _dropped_lines(dropped: list[dict[str, str]]) -> list[str]:
    return [f"Dropped from {entry['id']}: {entry['cue']!r}: {entry['why']}" for entry in dropped]
