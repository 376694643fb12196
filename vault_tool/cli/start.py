"""Getting started."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from vault_tool.cli.app import Call, Reply, Yes, command, count
from vault_tool.cli.approval import offer_approval
from vault_tool.cli.cues import offer_cues
from vault_tool.cli.demo import run_demo
from vault_tool.cli.health import checked
from vault_tool.cli.importing import imported
from vault_tool.cli.syncing import synced
from vault_tool.cli.upkeep import described
from vault_tool.clients import installing, registry
from vault_tool.errors import VaultError
from vault_tool.importers import claude
from vault_tool.importers.notes import Found
from vault_tool.machine.config import config_file, load_config, save_setting, vault_path
from vault_tool.memory.audience import Audience
from vault_tool.store.commits import identity
from vault_tool.sync.remote import remote_url
from vault_tool.upkeep.dedupe import find_groups
from vault_tool.vault import Vault

PANEL = "Start"
Remote = Annotated[str | None, typer.Option(metavar="URL", help="A git remote to sync through.")]


@command(PANEL, "setup")
def setup(call: Call, remote: Remote = None, yes: Yes = False) -> Reply:
    """Create or join a vault, import Claude Code's notes, connect your clients, and check it all.

    Example: `vault-tool setup --remote git@github.com:acme/memory.git`
    """
    found, ask = claude.find(), call.can_ask and not yes
    if found.notes and not (yes or ask):
        message = "setup has to ask which projects to leave out, and has no terminal"
        raise VaultError("usage", message, "add --yes to take all that `exclude` allows")
    _choose_projects(call, found, ask=ask)
    steps: dict[str, Any] = {}

    def step(name: str, reply: Reply) -> None:
        steps[name] = reply.json
        call.tell(reply.text)

    step("init", _initialised(call.root, remote))
    space = call.space()
    steps["author"] = identity(space.tree)
    call.tell(f"Commits are made as {steps['author']} (git's user.name and user.email).")
    step("import", imported(call, found))
    steps["installed"] = []
    for client in registry.found_clients():
        try:
            installing.install(client, space.root)
        except VaultError as error:  # `doctor` repeats it, with its fix
            call.tell(f"Could not connect {client}: {error.message}")
        else:
            steps["installed"].append(client)
            call.tell(f"Connected {client}. {registry.client(client).note}".strip())
    if ask:
        offer_approval(call)
        _offer_capture()
    if remote_url(space.tree):
        try:
            step("sync", synced(space.sync(test_push=True)))
        except VaultError as error:
            call.tell(f"Could not sync: {error.message}")
    steps["cues"] = offer_cues(call, space, ask=ask)
    with call.progress() as progress:
        space.embed(progress, fetch=True)
        groups = find_groups(space, Audience.OWNER, progress)
    step("doctor", health := checked(space))
    steps["lookalikes"] = [group.to_json() for group in groups]
    more = f"\n\n{count(len(groups), 'group')} in all. To go through them: vault-tool dedupe"
    text = f"\n{described(groups[:5])}{more if groups else ''}"
    return Reply(steps | {"ok": health.ok}, text, health.ok)


@command(PANEL, "init")
def init(
    call: Call,
    path: Annotated[
        Path | None, typer.Argument(help="Where.", show_default="~/memory-vault")
    ] = None,
    remote: Remote = None,
) -> Reply:
    """Create a vault, or clone the remote's. In a plain clone, install the git hooks.

    Example: `vault-tool init ~/memory-vault`
    """
    return _initialised(vault_path(path) if path else call.root, remote)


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


def _initialised(root: Path, remote: str | None) -> Reply:
    vault = Vault.init(root, remote=remote)
    usual = Path(load_config().vault).expanduser()
    if root != usual and not usual.exists() and "VAULT_TOOL_VAULT" not in os.environ:
        save_setting("vault", str(root))
    memories = len(vault.list(all=True))
    text = f"The vault at {root} is ready, with {count(memories, 'memory', 'memories')}."
    if vault_path() != root:
        text += f"\nCommands use {vault_path()}"
        text += f" unless you pass --vault or set `vault` in {config_file()}"
    return Reply({"vault": str(root), "memories": memories}, text)


def _choose_projects(call: Call, found: Found, *, ask: bool) -> None:
    config = load_config()
    sizes = Counter(note.scope for note in found.notes)
    scopes = sorted(sizes)
    call.tell(f"Claude Code has notes on {count(len(scopes), 'project')}{':' if scopes else '.'}")
    for number, scope in enumerate(scopes, 1):
        state = ", excluded" if config.excludes(scope) else ""
        call.tell(f"{number:4}  {scope} ({count(sizes[scope], 'note')}{state})")
    while ask and scopes:
        question = (
            "Leave out which? (numbers, or patterns like github.com/employer/*; Enter for none)"
        )
        answers = typer.prompt(question, default="", show_default=False).replace(",", " ").split()
        by_number = {str(number): scope for number, scope in enumerate(scopes, 1)}
        patterns = [by_number.get(answer, answer) for answer in answers]
        idle = [p for p in patterns if not config._replace(exclude=(p,)).excludes(*scopes)]
        if ask := bool(idle):
            call.tell(f"No project matches {', '.join(idle)}.")
        elif patterns:
            save_setting("exclude", sorted({*config.exclude, *patterns}))
