"""What all commands share: the options `--vault` and `--json`, and how they answer."""

import inspect
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from vault_tool.errors import VaultError
from vault_tool.memory.display import escape_invisible
from vault_tool.vault import for_agents_shell, for_any_command
from vault_tool.vault.for_agents_shell import Methods
from vault_tool.vault.showing import Showing

if TYPE_CHECKING:
    from vault_tool.vault.whole import Vault

VaultOption = Annotated[
    Path | None,
    typer.Option(
        "--vault",
        metavar="PATH",
        help="Use only this vault: a path, or a name.",
        show_default=False,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change; change nothing.")]


def _complete_id(context: typer.Context, incomplete: str) -> list[str]:
    """Complete from file names alone, to be quick."""
    with suppress(VaultError):
        given = context.params.get("vault") or context.find_root().params.get("vault")
        names = (file.stem for file in for_any_command.root_of(given).glob("memories/*/*.md"))
        return sorted(name for name in names if name.startswith(incomplete))
    return []


ID_ARGUMENT = typer.Argument(
    metavar="ID", help="An id, or any unique prefix of one.", autocompletion=_complete_id
)
Id = Annotated[str, ID_ARGUMENT]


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
    """What a command prints: ``json`` with `--json`, and otherwise ``text``."""

    json: Any
    text: str
    ok: bool = True
    """If this is false, the exit code is 1."""


class Call:
    """One run of a command."""

    def __init__(self, given_vault: Path | None, as_json: bool) -> None:
        self.given_vault = given_vault
        self.as_json = as_json
        self.opened: Showing | None = None

    @property
    def root(self) -> Path:
        return for_any_command.root_of(self.given_vault)

    @property
    def vault(self) -> "Vault":
        from vault_tool.vault.whole import Vault

        return self.open(Vault)

    def open(self, methods: type[Methods]) -> Methods:
        """Open the vault with one group of its methods, which spares importing the others."""
        if not isinstance(self.opened, methods):
            self.opened = for_agents_shell.open_vault(methods, self.given_vault)
        return self.opened

    def shown(self, text: str) -> str:
        """Return a text as it may be printed: in an agent's shell, without the hidden ids."""
        if self.opened:
            text = for_agents_shell.without_hidden_ids(self.opened, text)
        return text

    def tell_what_was_withheld(self) -> None:
        count = for_agents_shell.count_withheld(self.opened) if self.opened else 0
        if count:
            self.tell(
                f"{counted(count, 'note')} withheld, because this is an agent's shell. "
                "The user can run this in a terminal of their own."
            )

    @property
    def can_ask(self) -> bool:
        """Whether the user can be asked a question: input is a terminal, and `--json` is off."""
        return bool(sys.stdin and sys.stdin.isatty()) and not self.as_json

    def tell(self, text: str) -> None:
        """Print text now, before the command's reply. With `--json` it goes to stderr."""
        stream = sys.stderr if self.as_json else sys.stdout
        print(escape_invisible(self.shown(text)), file=stream, flush=True)

    def confirm(self, question: str, yes: bool) -> None:
        """Raise VaultError unless the user agrees, or has given `--yes`."""
        if yes:
            return
        if not self.can_ask:
            raise VaultError("unconfirmed", f"not confirmed: {question}", "run it again with --yes")
        if not typer.confirm(question):
            fix = "run it again when you are ready"
            raise VaultError("unconfirmed", "nothing was changed", fix)


Command = Callable[..., Reply | None]


def command(
    panel: str | None, name: str, parent: typer.Typer = app, **settings: Any
) -> Callable[[Command], Command]:
    """Register a function that takes a ``Call`` first and returns a ``Reply``.

    ``panel`` is its heading in `--help`. The function's other parameters are its own options.
    """

    def register(function: Command) -> Command:
        def run(context: typer.Context, vault: Path | None, as_json: bool, **given: Any) -> None:
            # `--vault` may also come before the command's name; `main._options` stores it here.
            root_vault_option = context.find_root().obj
            call = Call(vault or root_vault_option, as_json)
            try:
                reply = function(call, **given)
            except VaultError as error:
                message, fix = call.shown(error.message), call.shown(error.fix)
                call.tell_what_was_withheld()
                raise VaultError(error.code, message, fix) from error
            if reply is not None:
                _print_reply(call, reply)

        # Typer reads a command's options from its signature. So `run` gets a signature with the
        # function's own options and the shared ones.
        parameters = _parameters_for_typer(function)
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        parent.command(name, help=inspect.getdoc(function), rich_help_panel=panel, **settings)(run)
        return function

    return register


def counted(number: int, singular: str, plural: str = "") -> str:
    """Write a number with its noun, as in `1 file` or `1,200 files`."""
    if number == 1:
        return f"1 {singular}"
    return f"{number:,} {plural or singular + 's'}"


def count_memories(number: int) -> str:
    return counted(number, "memory", "memories")


def _parameters_for_typer(function: Command) -> list[inspect.Parameter]:
    _call, *own = inspect.signature(function).parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    return [
        *own,
        inspect.Parameter("context", keyword, annotation=typer.Context),
        inspect.Parameter("vault", keyword, default=None, annotation=VaultOption),
        inspect.Parameter("as_json", keyword, default=False, annotation=JsonOption),
    ]


def _print_reply(call: Call, reply: Reply) -> None:
    if call.as_json:
        print(call.shown(json.dumps(reply.json, indent=2)))
    elif reply.text:
        print(escape_invisible(call.shown(reply.text)))
    call.tell_what_was_withheld()
    if call.opened:
        for warning in for_any_command.branch_warnings(call.opened):
            call.tell(warning)
    if not reply.ok:
        raise typer.Exit(1)
