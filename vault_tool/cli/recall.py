"""The commands that search the vault and the code."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

import typer

from vault_tool.cli.app import Call, Reply, app, command, count_memories, counted, group
from vault_tool.cli.marks import origin_mark, retired_mark
from vault_tool.cli.progress import showing_progress
from vault_tool.errors import VaultError
from vault_tool.memory.display import cut, escape_invisible
from vault_tool.memory.findings import warning_of
from vault_tool.memory.tidy import one_line
from vault_tool.memory.times import parse_time
from vault_tool.vault import for_any_command
from vault_tool.vault.recall import Hit, RecallMethods

PANEL = "Recall"
_CONCISE_LINES = 30
_WORDS_EXPLAINED = 8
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
    """Search the memories of all projects in the vaults read here. `recall` is another name for it.

    Example: `vault-tool search "npm test fails" --as-of 2026-08-01`
    """
    when = _parse_as_of(as_of) if as_of else None
    text = " ".join(query)
    results = call.open(RecallMethods).search(
        text, limit=limit, all=all, as_of=when, scope=scope, type=type, tag=tag, explain=explain
    )
    for_any_command.open_recall_gate(call.given_vault)
    lines = []
    for hit in results.hits:
        lines += _hit_lines(hit, format)
        if hit.findings:
            lines.append(f"  {warning_of(hit.findings)}")
        if hit.explain:
            lines += [_score_line(hit.score, hit.explain), _hook_line(hit.explain["hook"])]
    if not lines:
        lines = [f"memory has nothing on {cut(one_line(text), 200)}"]
    return Reply(results.to_json(), _answer_with_banner(call, results.adapter, lines, format))


@command(None, "callers", graph)
def graph_callers(
    call: Call,
    symbol: Annotated[str, typer.Argument(help="A function, method or class.")],
    format: FormatOption = Format.concise,
) -> Reply:
    """List the call sites of a symbol in this checkout.

    Example: `vault-tool graph callers createRoleAssignment`
    """
    found = RecallMethods.callers(symbol)
    for_any_command.open_recall_gate(call.given_vault)
    lines = []
    for caller in found.results:
        within = f"in {caller.within}: " if caller.within else ""
        lines.append(f"{caller.path}:{caller.line}: {within}{caller.text}")
    if not lines:
        lines = [f"nothing calls {symbol}"]
    return Reply(found.to_json(), _answer_with_banner(call, found.adapter, lines, format))


@command(PANEL, "reindex")
def reindex(call: Call) -> Reply:
    """Build the index again, fetch the model if it is missing, and embed what is new.

    Example: `vault-tool reindex`
    """
    indexed = call.open(RecallMethods).reindex(embed=False)
    with showing_progress() as progress:
        banner = call.open(RecallMethods).embed(progress=progress)
    text = f"ADAPTER: {banner}\nIndexed {count_memories(indexed)}."
    return Reply({"indexed": indexed, "adapter": banner}, text)


def _parse_as_of(text: str) -> datetime:
    try:
        return parse_time(text)
    except ValueError as error:
        raise VaultError("usage", f"--as-of: {error}", "write it as YYYY-MM-DD") from None


def _answer_with_banner(call: Call, banner: str, lines: list[str], format: Format) -> str:
    """Join the lines under the banner. A long concise answer is cut, and the rest put in a file."""
    lines = [f"ADAPTER: {banner}", *lines]
    if format == Format.detailed or len(lines) <= _CONCISE_LINES or call.as_json:
        return "\n".join(lines)
    shown, rest = lines[: _CONCISE_LINES - 1], lines[_CONCISE_LINES - 1 :]
    file = for_any_command.save_long_answer(
        call.root, escape_invisible(call.shown("\n".join(rest))) + "\n"
    )
    shown.append(f"… {counted(len(rest), 'more line')} in {file}")
    return "\n".join(shown)


def _hit_lines(hit: Hit, format: Format) -> list[str]:
    memory = hit.memory
    heading = f"{memory.id} {memory.valid_from:%Y-%m-%d} {memory.scope}"
    heading += f"{origin_mark(memory)}{retired_mark(memory)}"
    if hit.receipt:
        heading += f" evidence receipt: {hit.receipt}"
    heading = one_line(heading)
    if format == Format.concise:
        summary = f"{cut(memory.title, 100)}: {one_line(hit.passage)}".rstrip(": ")
        return [heading, f"  {summary}"]
    lines = ["", f"{heading}  {hit.lane} {hit.score:.2f}"]
    for text in (memory.title, memory.description, memory.body):
        if text:
            lines += [f"  {line}".rstrip() for line in text.split("\n")]
    return lines


def _score_line(score: float, parts: dict[str, Any]) -> str:
    best_first = sorted(parts["words"], key=lambda match: match["points"], reverse=True)
    words = ", ".join(map(_matched_word, best_first[:_WORDS_EXPLAINED])) or "none"
    if parts["project_boost"] > 1:
        words += f" x{parts['project_boost']} for this project"
    line = f"  {score:.2f} = keywords {parts['keywords']:.2f} ({words})"
    if parts["cosine"] is not None:
        line += f" + meaning {parts['meaning']:.2f} (cosine {parts['cosine']:.2f})"
    if parts["grades"] != 1:
        line += f", x{parts['grades']} for its grades"
    return line


def _matched_word(match: dict[str, Any]) -> str:
    word = match["word"]
    if not match["exact"]:
        word += f"~{match['term']}"
    return f"{word} {match['points']:.1f}"


def _hook_line(hook: dict[str, Any]) -> str:
    would = "would" if hook["injected"] else "would not"
    if hook["margin"] is None:
        return f"  the hook {would} inject it: not a candidate"
    return f"  the hook {would} inject it: {hook['margin']:+.2f} from the floor"
