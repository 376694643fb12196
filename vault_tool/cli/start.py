"""The commands for getting started."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from vault_tool.cli.app import Call, Reply, Yes, command, count_memories, counted
from vault_tool.cli.approval import offer_approval
from vault_tool.cli.cues import offer_cues
from vault_tool.cli.demo import run_demo
from vault_tool.cli.health import doctor_reply
from vault_tool.cli.importing import import_reply
from vault_tool.cli.progress import showing_progress
from vault_tool.cli.syncing import sync_reply
from vault_tool.cli.vaults import added_reply
from vault_tool.errors import VaultError
from vault_tool.machine.config import config_file, load_config, save_setting
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.scope import GLOBAL, is_local
from vault_tool.vault import for_any_command, for_cli
from vault_tool.vault.results import Group
from vault_tool.vault.whole import Vault

PANEL = "Start"
Remote = Annotated[str | None, typer.Option(metavar="URL", help="A git remote to sync through.")]


@command(PANEL, "setup")
def setup(call: Call, remote: Remote = None, yes: Yes = False) -> Reply:
    """Create or join a vault, import Claude Code's notes, connect your clients, and check it all.

    Example: `vault-tool setup --remote git@github.com:acme/memory.git`
    """
    ask = call.can_ask and not yes
    projects = Vault.claude_projects()
    if projects and not (yes or ask):
        message = "setup has to ask which projects to leave out, and has no terminal"
        raise VaultError("usage", message, "add --yes to import all that is not excluded")
    _list_projects(call, projects)
    for_work: list[str] = []
    left_out: list[str] = []
    if projects and ask:
        for_work = _ask_for_work_projects(call, sorted(projects))
        left_out = _ask_for_projects(call, "Leave out which?", sorted(projects))
        if left_out and not for_work and set(left_out) <= projects.keys():
            # Each was picked from the list, so the user has seen the rest, and wants them.
            for_cli.accept_untraced()
    elif _has_several_owners(projects) and len(Vault.vaults()) == 1:
        call.tell("They have several owners. To keep work apart: vault-tool vaults add --help")
    steps: dict[str, Any] = {}

    def report(step: str, reply: Reply) -> None:
        steps[step] = reply.json
        call.tell(reply.text)

    report("init", _create_or_join(call.root, remote))
    vault = call.vault
    if left_out:
        _leave_out(call, left_out)
    if for_work:
        report("work", _add_work_vault(call, for_work))
    steps["author"] = vault.author()
    call.tell(f"Commits are made as {steps['author']} (git's user.name and user.email).")
    with showing_progress() as progress:
        imported = vault.import_claude(progress=progress)
    report("import", import_reply(imported))
    steps["installed"] = _connect_clients(call)
    if ask:
        offer_approval(call)
        _offer_capture()
    if vault.remote() or for_work:
        try:
            report("sync", sync_reply(vault.sync(test_push=True)))
        except VaultError as error:
            call.tell(f"Could not sync: {error.message}")
    steps["cues"] = offer_cues(call, ask=ask)
    for_cli.leave_embedding_for_later(vault)
    groups = for_cli.lookalikes_if_quick(vault)
    health = doctor_reply(vault.doctor())
    report("doctor", health)
    steps["lookalikes"] = [group.to_json() for group in groups or []]
    steps["ok"] = health.ok
    is_job_on = for_cli.start_jobs(vault)
    lines = ["", *_about_embedding(vault, is_job_on), _count_lookalikes(groups, is_job_on)]
    if not steps["installed"]:
        lines.append(
            "No client was connected, so no agent gets these memories yet. To connect one: "
            f"vault-tool install {'|'.join(for_cli.CLIENT_NAMES)}"
        )
    return Reply(steps, "\n".join(lines), health.ok)


@command(PANEL, "init")
def init(
    call: Call,
    path: Annotated[
        Path | None, typer.Argument(help="The vault's folder.", show_default="~/memory-vault")
    ] = None,
    remote: Remote = None,
) -> Reply:
    """Create a vault, or clone one from `--remote`. In a plain git clone, install the git hooks.

    Example: `vault-tool init ~/memory-vault`
    """
    return _create_or_join(for_any_command.root_of(path or call.given_vault), remote)


@command(PANEL, "demo")
def demo(call: Call) -> Reply:
    """Watch two machines share a vault, in a temporary folder. Your own files are not touched.

    Example: `vault-tool demo`
    """
    return Reply({"ok": True, "shown": run_demo(call.tell)}, "\nNext: vault-tool setup")


def _about_embedding(vault: Vault, is_job_on: bool) -> list[str]:
    if not for_cli.could_embed(vault):
        return []
    rest = "The background job is off, so to match by meaning too: vault-tool reindex"
    if is_job_on:
        rest = "Matching by meaning is being prepared in the background. See: vault-tool status"
    return ["Recall by keywords works now.", rest]


def _count_lookalikes(groups: Sequence[Group] | None, is_job_on: bool) -> str:
    if groups is None and is_job_on:
        return "Look-alikes are being counted in the background. See: vault-tool status"
    if groups is None:
        return "To find the memories that look alike: vault-tool dedupe"
    if not groups:
        return "No memories look alike."
    pairs = counted(sum(len(group.earlier) for group in groups), "pair")
    return f"Found {pairs} of memories that look alike. To go through them: vault-tool dedupe"


def _offer_capture() -> None:
    question = (
        "Capture keeps your prompts and the agent's final replies on this machine for a while, and "
        "sends them to a summariser (`claude -p`) for a short recap. Turn it on?"
    )
    if not load_config().capture and typer.confirm(question):
        save_setting("capture", True)


def _create_or_join(root: Path, remote: str | None) -> Reply:
    vault = Vault.init(root, remote=remote)
    configured_root = Path(load_config().vault).expanduser()
    is_listed = str(root) in [listed.path for listed in Vault.vaults()]
    is_the_first_vault = not configured_root.exists() and "VAULT_TOOL_VAULT" not in os.environ
    if is_the_first_vault and not is_listed and root != configured_root:
        save_setting("vault", str(root))
    memories = len(vault.list(all=True))
    text = f"The vault at {root} is ready, with {count_memories(memories)}."
    if for_any_command.root_of(None) != root and not is_listed:
        text += f"\nCommands use {for_any_command.root_of(None)}"
        text += f" unless you pass --vault or set `vault` in {config_file()}"
    return Reply({"vault": str(root), "memories": memories}, text)


def _connect_clients(call: Call) -> list[str]:
    """Connect each client that is found, and return the names of those that were connected."""
    connected = []
    for client in Vault.clients():
        try:
            advice = call.vault.install(client).advice
        except VaultError as error:  # `doctor` repeats it, with its fix
            call.tell(f"Could not connect {client}: {error.message}")
        else:
            connected.append(client)
            call.tell(f"Connected {client}. {advice}".strip())
    return connected


def _list_projects(call: Call, notes_by_scope: dict[str, int]) -> None:
    ending = ":" if notes_by_scope else "."
    call.tell(f"Claude Code has notes on {counted(len(notes_by_scope), 'project')}{ending}")
    for number, scope in enumerate(sorted(notes_by_scope), 1):
        details = counted(notes_by_scope[scope], "note")
        home = for_cli.home_name(scope)
        if home != DEFAULT_VAULT:
            details += f", for the vault {home}" if home else ", excluded"
        call.tell(f"{number:4}  {scope} ({details})")


def _has_several_owners(scopes: Iterable[str]) -> bool:
    owners = {"/".join(scope.split("/")[:2]) for scope in scopes if scope != GLOBAL}
    return sum(not is_local(owner) for owner in owners) > 1


def _ask_for_work_projects(call: Call, scopes: list[str]) -> list[str]:
    """Offer a second vault to someone who has only one, and projects of several owners."""
    if call.given_vault or len(Vault.vaults()) > 1 or not _has_several_owners(scopes):
        return []
    call.tell(
        "They have several owners. Work can have a vault of its own, with its own remote.\n"
        "A number picks one project. An owner's pattern also covers those that you clone later."
    )
    return _ask_for_projects(call, "Which are work?", scopes)


def _add_work_vault(call: Call, patterns: list[str]) -> Reply:
    """Ask until the vault is made, because the import that follows would go astray without it."""
    while True:
        path = typer.prompt("The work vault's folder", default="~/work-vault")
        question = "Its git remote (Enter to keep it on this machine)"
        remote = typer.prompt(question, default="", show_default=False)
        try:
            return added_reply(Vault.add_vault("work", path, remote=remote, projects=patterns))
        except VaultError as error:
            call.tell(f"{error.message}\n{error.fix}")


def _leave_out(call: Call, patterns: list[str]) -> None:
    save_setting("exclude", sorted({*load_config().exclude, *patterns}))
    call.vault.exclude(patterns)
    call.tell(
        "These names are now in the vault's vault.toml, and will sync, so that every machine "
        "leaves them out. A machine on an older version of vault-tool needs its own `exclude`."
    )


def _ask_for_projects(call: Call, question: str, scopes: list[str]) -> list[str]:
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
