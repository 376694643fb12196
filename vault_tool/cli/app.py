"""What all commands share: the options `--vault` and `--json`, and how they answer."""

import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from vault_tool.errors import VaultError
from vault_tool.machine.config import vault_path
from vault_tool.memory.display import Progress, harmless
from vault_tool.vault import Vault
from vault_tool.workspace import Workspace, open_workspace

VaultOption = Annotated[
    Path | None,
    typer.Option("--vault", metavar="PATH", help="The vault to use.", show_default=False),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change; change nothing.")]


def _complete_id(context: typer.Context, incomplete: str) -> list[str]:
    """From file names alone, to be quick."""
    with suppress(VaultError):
        given = context.params.get("vault") or context.find_root().params.get("vault")
        names = (file.stem for file in vault_path(given).glob("memories/*/*.md"))
        return sorted(name for name in names if name.startswith(incomplete))
    return []


ID = typer.Argument(
    metavar="ID", help="An id, or any unique prefix of one.", autocompletion=_complete_id
)
Id = Annotated[str, ID]


def group(help: str) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["--help"]},
    )


app = group("Memory for coding agents that people can read, diff and trust.")


class Reply(NamedTuple):
    json: Any
    text: str
    ok: bool = True


@dataclass(frozen=True)
class Call:
    """One run of a command."""

    given_vault: Path | None
    as_json: bool

    @property
    def root(self) -> Path:
        return vault_path(self.given_vault)

    def vault(self) -> Vault:
        return Vault(self.root)

    def space(self) -> Workspace:
        return open_workspace(self.root)

    @property
    def can_ask(self) -> bool:
        return bool(sys.stdin and sys.stdin.isatty()) and not self.as_json

    def tell(self, text: str) -> None:
        """Text on the way to the reply; with `--json` it goes to stderr."""
        print(harmless(text), file=sys.stderr if self.as_json else sys.stdout, flush=True)

    def confirm(self, question: str, yes: bool) -> None:
        if yes:
            return
        if not self.can_ask:
            raise VaultError("unconfirmed", f"not confirmed: {question}", "run it again with --yes")
        if not typer.confirm(question):
            raise VaultError(
                "unconfirmed", "nothing was changed", "run it again when you are ready"
            )

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """Bars at a terminal, and a line for each quarter of a long job elsewhere."""
        if not sys.stderr.isatty():
            yield partial(_progress_line, set())
            return
        from rich.console import Console
        from rich.progress import Progress as Bars

        with Bars(console=Console(stderr=True), transient=True) as bars:
            tasks: dict[str, Any] = {}

            def show(what: str, done: int, total: int) -> None:
                if what not in tasks:
                    tasks[what] = bars.add_task(what)
                bars.update(tasks[what], completed=done, total=total)

            yield show


def command(
    panel: str | None, name: str, parent: typer.Typer = app, **settings: Any
) -> Callable[[Callable[..., Reply | None]], Callable[..., Reply | None]]:
    """Register a function that takes a ``Call`` first and returns a ``Reply``."""

    def register(function: Callable[..., Reply | None]) -> Callable[..., Reply | None]:
        def run(context: typer.Context, vault: Path | None, as_json: bool, **given: Any) -> None:
            reply = function(Call(vault or context.find_root().obj, as_json), **given)
            if reply is None:
                return
            if as_json:
                print(json.dumps(reply.json, indent=2))
            elif reply.text:
                print(harmless(reply.text))
            if not reply.ok:
                raise typer.Exit(1)

        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = [
            *list(inspect.signature(function).parameters.values())[1:],
            inspect.Parameter("context", keyword, annotation=typer.Context),
            inspect.Parameter("vault", keyword, default=None, annotation=VaultOption),
            inspect.Parameter("as_json", keyword, default=False, annotation=JsonOption),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        parent.command(name, help=inspect.getdoc(function), rich_help_panel=panel, **settings)(run)
        return function

    return register


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _progress_line(shown: set[tuple[str, int]], what: str, done: int, total: int) -> None:
    if total >= 200 and (quarter := done * 4 // total) and (what, quarter) not in shown:
        shown.add((what, quarter))
        print(f"{what}: {done:,} of {total:,}", file=sys.stderr, flush=True)
