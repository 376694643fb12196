"""Searching."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, app, command, count, group
from vault_tool.cli.memories import state_of
from vault_tool.errors import VaultError
from vault_tool.machine.callers import find_callers
from vault_tool.machine.config import cache_dir
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.files import write_file
from vault_tool.machine.state import LocalState
from vault_tool.memory.display import cut, harmless
from vault_tool.memory.ids import short_hash
from vault_tool.memory.tidy import one_line
from vault_tool.memory.times import parse_time
from vault_tool.recall.search import Hit

PANEL = "Recall"
_CONCISE_LINES = 30
_TEXT_ONLY = {"ignore_unknown_options": True}  # `search --no-verify` is a query


graph = group("Ask the code, before changing what it relies on.")
app.add_typer(graph, name="graph", rich_help_panel=PANEL)


class Format(StrEnum):
    concise = "concise"
    detailed = "detailed"


FormatOption = Annotated[Format, typer.Option(help="concise stops at 30 lines.")]


@command(PANEL, "recall", context_settings=_TEXT_ONLY, hidden=True)
@command(PANEL, "search", context_settings=_TEXT_ONLY)
def search(
    call: Call,
    query: Annotated[list[str], typer.Argument(help="Any text; nothing in it is syntax.")],
    limit: Annotated[int, typer.Option(min=1, help="The most results.")] = 10,
    all: Annotated[bool, typer.Option("--all", help="Include retired memories.")] = False,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="What was true then.")] = None,
    scope: Annotated[str | None, typer.Option(help="Only this project.")] = None,
    type: Annotated[str | None, typer.Option(help="Only this type.")] = None,
    tag: Annotated[str | None, typer.Option(help="Only this tag.")] = None,
    format: FormatOption = Format.concise,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show why each scored as it did.")
    ] = False,
) -> Reply:
    """Search every project's memories. `recall` is another name for it.

    Example: `vault-tool search "npm test fails" --as-of 2026-08-01`
    """
    try:
        when = parse_time(as_of) if as_of else None
    except ValueError as error:
        raise VaultError("usage", f"--as-of: {error}", "write it as YYYY-MM-DD") from None
    text = " ".join(query)
    results = call.vault().search(
        text, limit=limit, all=all, as_of=when, scope=scope, type=type, tag=tag, explain=explain
    )
    _open_the_gate(call)
    lines = [line for hit in results.hits for line in (*_lines(hit, format), *_why(hit))]
    lines = lines or [f"memory has nothing on {cut(one_line(text), 200)}"]
    return Reply(results.to_json(), answered(call, results.adapter, lines, format))


@command(None, "callers", graph)
def graph_callers(
    call: Call,
    symbol: Annotated[str, typer.Argument(help="A function, method or class.")],
    format: FormatOption = Format.concise,
) -> Reply:
    """List the call sites of a symbol in this checkout.

    Example: `vault-tool graph callers createRoleAssignment`
    """
    adapter, found = find_callers(symbol, Path.cwd())
    _open_the_gate(call)
    lines = [f"{c.path}:{c.line}: {f'in {c.within}: ' if c.within else ''}{c.text}" for c in found]
    text = answered(call, adapter, lines or [f"nothing calls {symbol}"], format)
    return Reply({"adapter": adapter, "results": [caller._asdict() for caller in found]}, text)


def _open_the_gate(call: Call) -> None:
    """However the command was spelt, Claude Code says which conversation it is run in."""
    if LocalState.of_vault(call.root).folder.is_dir():
        Conversation(
            LocalState.of_vault(call.root), os.environ.get("CLAUDE_CODE_SESSION_ID", "")
        ).note_search()


def answered(call: Call, adapter: str, lines: list[str], format: Format) -> str:
    """Under the banner. A concise answer names a file with what did not fit."""
    lines = [f"ADAPTER: {adapter}", *lines]
    if format == Format.detailed or len(lines) <= _CONCISE_LINES or call.as_json:
        return "\n".join(lines)
    shown, rest = lines[: _CONCISE_LINES - 1], lines[_CONCISE_LINES - 1 :]
    file = _overflow_file(call.root, harmless("\n".join(rest)).encode() + b"\n")
    return "\n".join([*shown, f"… {count(len(rest), 'more line')} in {file}"])


def _overflow_file(root: Path, data: bytes) -> Path:
    folder = (
        LocalState.of_vault(root).folder
        if LocalState.of_vault(root).folder.is_dir()
        else cache_dir()
    ) / "answers"
    for old in sorted(folder.glob("*.txt"), key=lambda file: file.stat().st_mtime)[:-20]:
        old.unlink(missing_ok=True)
    write_file(file := folder / f"{short_hash(data)}.txt", data)
    return file


def _lines(hit: Hit, format: Format) -> list[str]:
    memory = hit.memory
    heading = f"{memory.id}  {memory.valid_from:%Y-%m-%d}  {memory.scope}{state_of(memory)}"
    heading += f"  evidence receipt: {hit.receipt}" if hit.receipt else ""
    if format == Format.concise:
        return [
            one_line(heading),
            f"  {cut(memory.title, 100)}: {one_line(hit.passage)}".rstrip(": "),
        ]
    texts = (memory.title, memory.description or "", memory.body)
    body = [f"  {line}".rstrip() for text in texts if text for line in text.split("\n")]
    return ["", f"{one_line(heading)}  {hit.lane} {hit.score:.2f}", *body]


def _why(hit: Hit) -> list[str]:
    if not (why := hit.explain):
        return []
    words = ", ".join(
        f"{match['word']}{'' if match['exact'] else '~' + match['term']} {match['points']:.1f}"
        for match in sorted(why["words"], key=lambda match: -match["points"])[:8]
    )
    boost = f" x{why['project_boost']} for this project" if why["project_boost"] > 1 else ""
    meaning = (
        ""
        if why["cosine"] is None
        else f" + meaning {why['meaning']:.2f} (cosine {why['cosine']:.2f})"
    )
    meaning += "" if why["grades"] == 1 else f", x{why['grades']} for its grades"
    hook = why["hook"]
    reason = (
        "not a candidate" if hook["margin"] is None else f"{hook['margin']:+.2f} from the floor"
    )
    return [
        f"  {hit.score:.2f} = keywords {why['keywords']:.2f} ({words or 'none'}{boost}){meaning}",
        f"  the hook would {'' if hook['injected'] else 'not '}inject it: {reason}",
    ]


@command(PANEL, "reindex")
def reindex(call: Call) -> Reply:
    """Build the index again, fetch the model if it is missing, and embed what is new.

    Example: `vault-tool reindex`
    """
    space = call.space()
    indexed = space.index.rebuild()
    with call.progress() as progress:
        adapter = space.embed(progress, fetch=True)
    text = f"ADAPTER: {adapter}\nIndexed {count(indexed, 'memory', 'memories')}."
    return Reply({"indexed": indexed, "adapter": adapter}, text)
