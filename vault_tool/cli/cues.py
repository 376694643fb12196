"""When a memory arrives: its cues, why it came, and muting it."""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.capture.summariser import Summariser
from vault_tool.cli.app import Call, Id, Reply, app, command, count, group
from vault_tool.errors import VaultError
from vault_tool.health.why import what_was_given
from vault_tool.machine.background import recording_outcome
from vault_tool.machine.projects import scope_of
from vault_tool.memory.audience import Audience
from vault_tool.memory.cues import KEYS, LISTS, stated_cues
from vault_tool.memory.encoding import decode
from vault_tool.memory.find import find_id
from vault_tool.recall.cues import editing as changes
from vault_tool.upkeep import cue_writer
from vault_tool.workspace import Workspace

PANEL = "Cues"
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
_EVENTS = {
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
    return _described(call, id)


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
    if bool(given) == reset:
        raise VaultError("usage", "give either cues or --reset", "vault-tool cues set --help")
    with call.space().writing() as change:
        memory_id = find_id(change.contents, id, Audience.OWNER)
        if reset:
            changes.reset_cues(change, memory_id)
        else:
            changes.set_cues(change, memory_id, given)
    return _described(call, memory_id)


@command(None, "load", cues)
def load(
    call: Call, file: Annotated[Path, typer.Argument(help="JSON lines; - is standard input.")]
) -> Reply:
    """Load cues that a model wrote, in one commit. Each line is as `cues show --json` prints it.

    Example: `vault-tool cues load cues.jsonl`
    """
    try:
        text = decode(sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes())
    except ValueError as error:
        raise VaultError("invalid", f"{file}: {error}", "save it as UTF-8") from None
    with call.space().writing() as change:
        loaded = changes.load_cues(change, text)
    dropped = loaded.dropped
    lines = [f"Loaded the cues of {count(len(loaded.ids), 'memory', 'memories')}."]
    reply = {"loaded": len(loaded.ids), "dropped": dropped}
    return Reply(reply, "\n".join([*lines, *_dropped_lines(dropped)]))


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
    space = call.space()
    if background is not None:
        _allow(space, background)
        text = f"The background job {'will' if background else 'will not'} write cues here."
        return Reply({"background": background}, text)
    with recording_outcome(space.state, "cues"), call.progress() as progress:
        report = cue_writer.write_cues(space, limit, progress)
    notes = count(len(report.written), "note")
    lines = [f"Wrote the cues of {notes} in {count(report.calls, 'call')}; {report.waiting} wait."]
    lines += (f"The summariser gave nothing for {memory_id}" for memory_id in report.unanswered)
    return Reply(asdict(report), "\n".join([*lines, *_dropped_lines(report.dropped)]))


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
    running_in = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    name, given = what_was_given(call.space(), conversation, running_in)
    lines = [f"Conversation {name}, in UTC:"] if given else ["It was given nothing."]
    moment = None
    for row in given:
        event = "holding a command" if row["held"] else _EVENTS.get(row["event"], row["event"])
        if row["subagent"]:
            event += ", in a subagent"
        if (row["time"], event) != moment:
            moment = row["time"], event
            lines.append(f"\n{row['time'][:19].replace('T', ' ')}  {event}")
        lines.append(f"  {row['strength']:8} {row['id']}\n{'':11}{row['title']}")
        lines.append(f"{'':11}{row['reason']}")
    if given:
        lines.append("\nTo stop one in this project: vault-tool mute ID")
    return Reply({"conversation": name, "given": given}, "\n".join(lines))


@command(PANEL, "mute")
def mute(
    call: Call,
    id: Id,
    undo: Annotated[bool, typer.Option("--undo", help="Let it arrive again.")] = False,
) -> Reply:
    """Keep a memory from arriving unasked in this project. `search` still finds it.

    Example: `vault-tool mute staging-runs`
    """
    scope = scope_of(Path.cwd())
    with call.space().writing() as change:
        memory_id = find_id(change.contents, id, Audience.OWNER)
        (changes.unmute if undo else changes.mute)(change, memory_id, scope)
        is_news = bool(change.changes)
    where = "outside any project" if scope == "global" else f"in {scope}"
    if not undo:
        text = f"Muted {memory_id} {where}. To take that back: vault-tool mute {id} --undo"
    elif is_news:
        text = f"{memory_id} may arrive again {where}."
    else:
        text = f"{memory_id} was not muted {where}. Run this in the project where it is."
    return Reply({"id": memory_id, "scope": scope, "muted": not undo}, text)


def offer_cues(call: Call, space: Workspace, *, ask: bool) -> dict[str, object]:
    """For `setup`. The model is the user's to spend, so without their yes it is not."""
    notes = cue_writer.cue_backlog(space).waiting
    calls = cue_writer.cue_backlog(space).calls
    if Summariser(space.config).command and cue_writer.background_consent(space.state) is None:
        offer = (
            f"Cues bring a note at the right moment. Your summariser "
            f"({Summariser(space.config).command[0]}) "
            f"can write them in the background: {count(calls, 'call')} for {count(notes, 'note')} "
            "now, and more as notes change. Sensitive notes are never sent."
        )
        if ask:
            _allow(space, typer.confirm(f"{offer} Do that?"))
        else:
            call.tell(f"{offer} To allow it: vault-tool cues write --background")
    return {
        "waiting": notes,
        "calls": calls,
        "background": bool(cue_writer.background_consent(space.state)),
    }


def _allow(space: Workspace, allowed: bool) -> None:
    cue_writer.save_background_consent(space.state, allowed)
    if allowed:
        space.request_job()


def _described(call: Call, prefix: str) -> Reply:
    cues = call.vault().cues(prefix)
    muted = changes.muted_in(call.space().snapshot(), cues.id)
    lines = [cues.id]
    for key in KEYS:
        values = getattr(cues, key) if key in LISTS else [cues.applies]
        lines.append(f"{key} (from the {cues.authors[key]}):{'' if values else ' none'}")
        lines += (f"  {value}" for value in values)
    lines += (f"muted in {scope}" for scope in muted)
    return Reply(cues.to_json() | {"muted": muted}, "\n".join(lines))


def _dropped_lines(dropped: list[dict[str, str]]) -> list[str]:
    return [f"Dropped from {one['id']}: {one['cue']!r}: {one['why']}" for one in dropped]
