"""The commands for getting started."""

import os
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
from vault_tool.cli.upkeep import groups_text
from vault_tool.errors import VaultError
from vault_tool.machine.config import Config, config_file, load_config, save_setting, vault_path
from vault_tool.vault import Vault

PANEL = "Start"
Remote = Annotated[str | None, typer.Option(metavar="URL", help="A git remote to sync through.")]
_GROUPS_SHOWN = 5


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
    if projects and ask:
        _ask_what_to_exclude(call, sorted(projects))
    steps: dict[str, Any] = {}

    def report(step: str, reply: Reply) -> None:
        steps[step] = reply.json
        call.tell(reply.text)

    report("init", _create_or_join(call.root, remote))
    vault = call.vault
    steps["author"] = vault.author()
    call.tell(f"Commits are made as {steps['author']} (git's user.name and user.email).")
    with showing_progress() as progress:
        imported = vault.import_claude(progress=progress)
    report("import", import_reply(imported))
    steps["installed"] = _connect_clients(call)
    if ask:
        offer_approval(call)
        _offer_capture()
    if vault.remote():
        try:
            report("sync", sync_reply(vault.sync(test_push=True)))
        except VaultError as error:
            call.tell(f"Could not sync: {error.message}")
    steps["cues"] = offer_cues(call, ask=ask)
    with showing_progress() as progress:
        vault.embed(progress=progress)
        groups = vault.dedupe(progress=progress)
    health = doctor_reply(vault.doctor())
    report("doctor", health)
    steps["lookalikes"] = [group.to_json() for group in groups]
    steps["ok"] = health.ok
    text = "\n" + groups_text(groups[:_GROUPS_SHOWN])
    if groups:
        text += f"\n\n{counted(len(groups), 'group')} in all. To go through them: vault-tool dedupe"
    return Reply(steps, text, health.ok)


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
    return _create_or_join(vault_path(path or call.given_vault), remote)


@command(PANEL, "demo")
def demo(call: Call) -> Reply:
    """Watch two machines share a vault, in a temporary folder. Your own files are not touched.

    Example: `vault-tool demo`
    """
    return Reply({"ok": True, "shown": run_demo(call.tell)}, "\nNext: vault-tool setup")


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
    is_the_first_vault = not configured_root.exists() and "VAULT_TOOL_VAULT" not in os.environ
    if is_the_first_vault and root != configured_root:
        save_setting("vault", str(root))
    memories = len(vault.list(all=True))
    text = f"The vault at {root} is ready, with {count_memories(memories)}."
    if vault_path() != root:
        text += f"\nCommands use {vault_path()}"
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
    config = load_config()
    ending = ":" if notes_by_scope else "."
    call.tell(f"Claude Code has notes on {counted(len(notes_by_scope), 'project')}{ending}")
    for number, scope in enumerate(sorted(notes_by_scope), 1):
        details = counted(notes_by_scope[scope], "note")
        if config.excludes(scope):
            details += ", excluded"
        call.tell(f"{number:4}  {scope} ({details})")


def _ask_what_to_exclude(call: Call, scopes: list[str]) -> None:
    """Ask which projects to leave out, and add them to the `exclude` setting.

    It asks again until every answer matches a project, since a typo would let that project in.
    """
    question = "Leave out which? (numbers, or patterns like github.com/employer/*; Enter for none)"
    by_number = {str(number): scope for number, scope in enumerate(scopes, 1)}
    while True:
        answers = typer.prompt(question, default="", show_default=False).replace(",", " ").split()
        patterns = [by_number.get(answer, answer) for answer in answers]
        unmatched = [pattern for pattern in patterns if not _matches_any(pattern, scopes)]
        if not unmatched:
            break
        call.tell(f"No project matches {', '.join(unmatched)}.")
    if patterns:
        save_setting("exclude", sorted({*load_config().exclude, *patterns}))


def _matches_any(pattern: str, scopes: list[str]) -> bool:
    """Whether the pattern, as an `exclude` setting, would exclude any of these projects."""
    return Config(exclude=(pattern,)).excludes(*scopes)
