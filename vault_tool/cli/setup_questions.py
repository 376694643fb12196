"""What `setup` shows and asks at a terminal."""

from collections.abc import Iterable

import typer

from vault_tool.cli.app import Call, Reply, counted
from vault_tool.cli.vaults import added_reply
from vault_tool.errors import VaultError
from vault_tool.machine.config import load_config, save_setting
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.scope import GLOBAL, is_local
from vault_tool.vault import for_cli
from vault_tool.vault.whole import Vault


def list_projects(call: Call, notes_by_scope: dict[str, int]) -> None:
    call.tell(f"Your agents have notes on {counted(len(notes_by_scope), 'project')}:")
    for number, scope in enumerate(sorted(notes_by_scope), 1):
        details = counted(notes_by_scope[scope], "note")
        home = for_cli.home_name(scope)
        if home != DEFAULT_VAULT:
            details += f", for the vault {home}" if home else ", excluded"
        call.tell(f"{number:4}  {scope} ({details})")


def has_several_owners(scopes: Iterable[str]) -> bool:
    owners = {"/".join(scope.split("/")[:2]) for scope in scopes if scope != GLOBAL}
    return sum(not is_local(owner) for owner in owners) > 1


def ask_for_work_projects(call: Call, scopes: list[str]) -> list[str]:
    """Offer a second vault to someone who has only one, and projects of several owners."""
    if call.given_vault or len(Vault.vaults()) > 1 or not has_several_owners(scopes):
        return []
    call.tell(
        "They have several owners. Work can have a vault of its own, with its own remote.\n"
        "A number picks one project. An owner's pattern also covers those that you clone later."
    )
    return ask_for_projects(call, "Which are work?", scopes)


def add_work_vault(call: Call, patterns: list[str]) -> Reply:
    """Ask until the vault is made, because the import that follows would go astray without it."""
    while True:
        path = typer.prompt("The work vault's folder", default="~/work-vault")
        question = "Its git remote (Enter to keep it on this machine)"
        remote = typer.prompt(question, default="", show_default=False)
        try:
            return added_reply(Vault.add_vault("work", path, remote=remote, projects=patterns))
        except VaultError as error:
            call.tell(f"{error.message}\n{error.fix}")


def ask_for_projects(call: Call, question: str, scopes: list[str]) -> list[str]:
    """Ask for some projects, and return their patterns.

    It asks again until every answer matches a project, since a typo would let that project in.
    """
    question += " (numbers, or patterns like github.com/employer/*; Enter for none)"
    by_number = {str(number): scope for number, scope in enumerate(scopes, 1)}
    while True:
        answers = typer.prompt(question, default="", show_default=False).replace(",", " ").split()
        patterns = [by_number.get(answer, answer) for answer in answers]
        unmatched = [pattern for pattern in patterns if not for_cli.matches_a_project(pattern)]
        if not unmatched:
            return patterns
        call.tell(f"No project matches {', '.join(unmatched)}.")


def offer_capture() -> None:
    question = (
        "Capture keeps your prompts and the agent's final replies on this machine for a while, and "
        "sends them to a summariser (`claude -p`) for a short recap. Turn it on?"
    )
    if not load_config().capture and typer.confirm(question):
        save_setting("capture", True)
