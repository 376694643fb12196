"""The command that sets a machine up, by asking or from options."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from vault_tool.cli import setup_questions as questions
from vault_tool.cli.app import Call, Reply, command, count_memories, counted
from vault_tool.cli.approval import offer_approval
from vault_tool.cli.cues import offer_cues
from vault_tool.cli.health import doctor_reply
from vault_tool.cli.importing import import_reply
from vault_tool.cli.progress import showing_progress
from vault_tool.cli.syncing import sync_reply
from vault_tool.cli.vaults import added_reply
from vault_tool.errors import VaultError
from vault_tool.machine.config import config_file, load_config, save_setting
from vault_tool.vault import for_agents_shell, for_any_command, for_cli
from vault_tool.vault.results import Group
from vault_tool.vault.whole import Vault

PANEL = "Start"
_FURTHER_VAULT = "NAME=URL,PATTERN"


def _option(name: str, help: str, metavar: str | None = None) -> Any:
    """Make an option that can also come from the environment, as `--pair` from VAULT_TOOL_PAIR."""
    variable = "VAULT_TOOL_" + name.removeprefix("--").partition("/")[0].upper().replace("-", "_")
    names = [name, "-y"] if name == "--yes" else [name]
    return typer.Option(*names, envvar=variable, help=help, metavar=metavar, show_default=False)


class _FurtherVault(NamedTuple):
    name: str
    remote: str
    projects: list[str]
    is_team: bool


@command(PANEL, "setup")
def setup(
    call: Call,
    remote: Annotated[
        str | None, _option("--remote", "A git remote to sync through.", "URL")
    ] = None,
    yes: Annotated[bool, _option("--yes", "Do not ask.")] = False,
    clients: Annotated[
        list[str] | None, _option("--client", "Connect only this one. Repeat for more.", "NAME")
    ] = None,
    exclude: Annotated[
        list[str] | None, _option("--exclude", "Leave these projects out.", "PATTERN")
    ] = None,
    pair: Annotated[
        str | None, _option("--pair", "Another machine's pairing code; - reads stdin.", "CODE")
    ] = None,
    own_vaults: Annotated[
        list[str] | None, _option("--add-vault", "A further vault of yours.", _FURTHER_VAULT)
    ] = None,
    team_vaults: Annotated[
        list[str] | None, _option("--team-vault", "A team's vault.", _FURTHER_VAULT)
    ] = None,
    no_embed: Annotated[bool, _option("--no-embed", "Do not fetch the model.")] = False,
    short_lived: Annotated[
        bool | None,
        _option(
            "--short-lived/--long-lived", "Push at the end of each turn, as a container needs."
        ),
    ] = None,
) -> Reply:
    """Create or join a vault, import your agents' notes, connect your clients, and check it all.

    Example: `vault-tool setup --remote git@github.com:acme/memory.git`
    """
    further = [_further_vault(text, is_team=False) for text in own_vaults or ()]
    further += [_further_vault(text, is_team=True) for text in team_vaults or ()]
    if pair or further:
        for_agents_shell.refuse()
    if pair == "-":
        pair = sys.stdin.readline()
    names = re.findall(r"[^\s,]+", " ".join(clients or ()))
    left_out = for_cli.checked_for_setup(names, exclude or [], pair)
    ask = call.can_ask and not yes
    for_work: list[str] = []
    if not (left_out or further):
        for_work, left_out = _sort_out_projects(call, ask=ask, yes=yes)

    run = _Setup(call)
    run.join(remote, left_out)
    run.add_vaults(further, for_work)
    if pair:
        call.vault.pair(pair)
        call.tell("Paired. The other machine's approvals hold here.")
    run.connect(names or Vault.clients())
    if ask:
        offer_approval(call)
        questions.offer_capture()
    run.sync(short_lived)
    run.steps["cues"] = offer_cues(call, ask=ask)
    return run.finish(may_fetch_the_model=not no_embed)


class _Setup:
    """The steps of one run. Each tells what it did, and adds that to ``steps`` for `--json`."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._is_writable = not for_cli.is_read_only_vault(call.root)
        self.steps: dict[str, Any] = {}

    def join(self, remote: str | None, left_out: list[str]) -> None:
        call = self._call
        self._report("init", create_or_join(call.root, remote))
        self.steps["author"] = call.vault.author()
        if left_out:
            save_setting("exclude", sorted({*load_config().exclude, *left_out}))
        if not self._is_writable:
            call.tell("It is read-only, so it gives recall, and takes no new memories.")
            return
        if left_out and call.vault.exclude(left_out):
            call.tell(
                f"Left out {', '.join(left_out)}. These names are now in the vault's vault.toml, "
                "and will sync, so that every machine leaves them out. A machine on an older "
                "version of vault-tool needs its own `exclude`."
            )
        call.tell(f"Commits are made as {self.steps['author']} (git's user.name and user.email).")

    def add_vaults(self, further: list[_FurtherVault], for_work: list[str]) -> None:
        if for_work:
            self._report("work", questions.add_work_vault(self._call, for_work))
        folders = {listed.name: listed.path for listed in Vault.vaults()}
        for name, remote, projects, is_team in further:
            folder = folders.get(name, f"~/{name}-vault")
            added = Vault.add_vault(name, folder, remote=remote, projects=projects, team=is_team)
            self._call.tell(added_reply(added).text)
            self.steps.setdefault("vaults", []).append(added.to_json())

    def connect(self, clients: Sequence[str]) -> None:
        """Import what the clients have saved, and add the hooks to their settings."""
        call = self._call
        if self._is_writable:
            self._import(clients)
        self.steps["installed"] = []
        for client in clients:
            try:
                advice = call.vault.install(client).advice
            except VaultError as error:
                call.tell(f"Could not connect {client}: {error.message}\nFix: {error.fix}")
                self.steps.setdefault("not_installed", []).append(client)
            else:
                self.steps["installed"].append(client)
                call.tell(f"Connected {client}. {advice}".strip())

    def sync(self, short_lived: bool | None) -> None:
        call = self._call
        has_a_remote = call.vault.remote() or any(listed.remote for listed in Vault.vaults()[1:])
        if not self._is_writable or not has_a_remote:
            if short_lived and self._is_writable:
                call.tell("There is no remote, so what is remembered here goes with this machine.")
            return
        self.steps["short_lived"] = for_cli.mark_as_short_lived(call.vault, short_lived)
        if self.steps["short_lived"]:
            call.tell("This machine counts as short-lived, so each turn ends with a push.")
        try:
            self._report("sync", sync_reply(call.vault.sync(test_push=True)))
        except VaultError as error:
            if error.code != "read_only":  # `doctor` warns of that in a moment
                call.tell(f"Could not sync: {error.message}")

    def finish(self, *, may_fetch_the_model: bool) -> Reply:
        vault = self._call.vault
        if may_fetch_the_model:
            for_cli.leave_embedding_for_later(vault)
        groups = for_cli.lookalikes_if_quick(vault)
        health = doctor_reply(vault.doctor())
        self._report("doctor", health)
        self.steps["lookalikes"] = [group.to_json() for group in groups or []]
        self.steps["ok"] = health.ok and "not_installed" not in self.steps
        is_job_on = for_cli.start_jobs(vault)
        lines = [""]
        if is_job_on and self._is_writable:
            lines.append("From now on, a background job imports new notes and syncs by itself.")
        if may_fetch_the_model:
            lines += _about_embedding(vault, is_job_on)
        lines.append(_count_lookalikes(groups, is_job_on))
        if not self.steps["installed"]:
            lines.append(
                "No client was connected, so no agent gets these memories yet. To connect one: "
                f"vault-tool install {'|'.join(for_cli.CLIENT_NAMES)}"
            )
        return Reply(self.steps, "\n".join(lines), self.steps["ok"])

    def _import(self, clients: Sequence[str]) -> None:
        vault = self._call.vault
        with showing_progress() as progress:
            imported = vault.import_claude(progress=progress)
        self.steps["import"] = imported.to_json()
        if "claude" in clients or imported.source.is_dir():
            self._call.tell(import_reply(imported).text)
        for client in clients:
            files = for_cli.personal_files(client)
            if client == "gemini":
                self._report("import_gemini", import_reply(vault.import_client(client)))
            elif files:
                self._call.tell(
                    f"To give other agents what is in {files[0]}: vault-tool import {client}"
                )

    def _report(self, step: str, reply: Reply) -> None:
        self.steps[step] = reply.json
        self._call.tell(reply.text)


def create_or_join(root: Path, remote: str | None) -> Reply:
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


def _further_vault(text: str, *, is_team: bool) -> _FurtherVault:
    name, has_equals, rest = text.partition("=")
    remote, *projects = rest.split(",")
    if not has_equals or not projects:
        message = f"a further vault is written as {_FURTHER_VAULT}"
        example = "work=git@github.com:employer/memory.git,github.com/employer"
        raise VaultError("usage", message, f"give one or more patterns, as in: {example}")
    return _FurtherVault(name, remote, projects, is_team)


def _sort_out_projects(call: Call, *, ask: bool, yes: bool) -> tuple[list[str], list[str]]:
    """Return the patterns of the projects that are work, and of those to leave out."""
    projects = for_cli.projects_with_notes()
    if not projects:
        return [], []
    if not (yes or ask):
        message = "setup has to ask which projects to leave out, and has no terminal"
        fix = "name them with --exclude, or add --yes to import all that is not excluded"
        raise VaultError("usage", message, fix)
    questions.list_projects(call, projects)
    if not ask:
        if questions.has_several_owners(projects) and len(Vault.vaults()) == 1:
            call.tell("They have several owners. To keep work apart: vault-tool vaults add --help")
        return [], []
    for_work = questions.ask_for_work_projects(call, sorted(projects))
    left_out = questions.ask_for_projects(call, "Leave out which?", sorted(projects))
    if left_out and not for_work and set(left_out) <= projects.keys():
        # Each was picked from the list, so the user has seen the rest, and wants them.
        for_cli.accept_untraced()
    return for_work, left_out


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
