"""Checks that tell silence from failure. Each failure names its fix."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from vault_tool.capture.pipeline import waiting_conversations
from vault_tool.capture.summariser import Summariser
from vault_tool.clients import installing, registry
from vault_tool.errors import VaultError
from vault_tool.health.canary import paraphrase_canary, send_canary
from vault_tool.health.hook_log import read_runs
from vault_tool.importers.catch_up import catch_up
from vault_tool.machine.background import is_job_enabled, last_outcome, repeated_failure
from vault_tool.machine.config import load_config
from vault_tool.machine.files import age
from vault_tool.machine.state import Lock, StateFile
from vault_tool.recall.index.storage import index_exists
from vault_tool.store import githooks
from vault_tool.store.autofix import repair_in_place
from vault_tool.store.checks import working_faults
from vault_tool.store.git import BRANCH
from vault_tool.store.transaction import is_mid_merge, require_known_format
from vault_tool.sync.remote import remote_url, unpushed_commit_times
from vault_tool.sync.unfinished_pull import finish_merge
from vault_tool.upkeep import cue_writer
from vault_tool.workspace import Workspace

_TOO_LONG = 24 * 3600
_RECENT_RUNS = 5


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    fix: str | None = None


class _Probe(NamedTuple):
    name: str
    look: Callable[[], str]
    """Returns what it found, or raises VaultError."""
    mend: Callable[[], object] | None = None


def doctor(space: Workspace, *, fix: bool = False) -> list[Check]:
    checks = []
    for probe in _probes(space):
        check = _run(probe)
        if fix and not check.ok and probe.mend:
            with suppress(VaultError, OSError):  # the second look reports what is left
                probe.mend()
            check = _run(probe)
        checks.append(check)
    return checks


def _run(probe: _Probe) -> Check:
    try:
        return Check(probe.name, True, probe.look())
    except VaultError as error:
        return Check(probe.name, False, error.message, error.fix)
    except OSError as error:
        return Check(probe.name, False, str(error), "check that file, and the free disk space")


def _probes(space: Workspace) -> Iterator[_Probe]:
    tree = space.tree
    yield _Probe("vault", partial(_vault, space), partial(finish_merge, tree))
    yield _Probe("git hooks", partial(_git_hooks, space), partial(githooks.install, tree))
    yield _Probe("files", partial(_files, space), partial(repair_in_place, tree))
    yield _Probe("import", partial(_imports, space), partial(catch_up, space))
    yield _Probe("index", partial(_index, space), space.index.refresh)
    yield _Probe("meaning", partial(_meaning, space), space.embed)
    for client in _clients_in_use():
        install = partial(installing.install, client, space.root)
        yield _Probe(f"{client} hook", partial(_hook, space, client), install)
    yield _Probe("hook log", partial(_hook_log, space))
    yield _Probe("sync", partial(_sync, space), space.sync)
    yield _Probe("capture", partial(_capture, space))
    yield _Probe("evidence", partial(_evidence, space))
    yield _Probe(
        "cues", partial(_step, space, "cues", bool(cue_writer.background_consent(space.state)))
    )
    yield _Probe("dream", partial(_step, space, "dream", load_config().dream))
    yield _Probe("digest", partial(_step, space, "digest", bool(load_config().notify)))
    yield _Probe("background", partial(_background, space))


def _clients_in_use() -> list[str]:
    """Those that are connected, and Claude Code; with none of either, all that are found."""
    found, in_use = registry.found_clients(), []
    for name in found:
        try:
            is_in_use = name == "claude" or installing.installed_command(name)
        except VaultError:
            is_in_use = True
        in_use += [name] * bool(is_in_use)
    return in_use or found


def _vault(space: Workspace) -> str:
    require_known_format(space.snapshot())
    if is_mid_merge(space.tree):
        raise VaultError("", "a git merge or rebase is unfinished", "vault-tool resolve")
    if space.tree.git.try_run("symbolic-ref", "--short", "HEAD") != BRANCH:
        fix = f"git -C {space.root} switch {BRANCH}, and merge what you wrote on the other branch"
        raise VaultError("", f"the vault is not on {BRANCH}, so it does not sync", fix)
    if (lock := space.tree.git_dir / "index.lock").is_file() and age(lock) > 60:
        raise VaultError("", "git has locked the vault", f"if no git command runs, delete {lock}")
    return str(space.root)


def _git_hooks(space: Workspace) -> str:
    if problem := githooks.problem(space.tree):
        raise VaultError("", problem, "vault-tool hooks install")
    if githooks.unaccepted_change(space.tree):
        message = "the synced pre-commit config has changed, and is not run until you accept it"
        raise VaultError("", message, "vault-tool hooks accept")
    return "commits, merges and pushes are checked"


def _files(space: Workspace) -> str:
    if faults := working_faults(space.tree):
        lines = [str(fault).partition("\n")[0] for fault in faults[:5]]
        message = f"{len(faults)} fault(s); an invalid file is not recalled:\n" + "\n".join(lines)
        raise VaultError("", message, "vault-tool check --fix (it says what needs your hand)")
    return f"all {len(space.snapshot().contents.memories)} valid"


def _imports(space: Workspace) -> str:
    reports = catch_up(space, dry_run=True)
    for report in reports:
        root = report.source
        if behind := report.added + report.updated + report.retired:
            message = (
                f"{behind} of Claude Code's notes are new, changed or deleted since the import"
            )
            raise VaultError("", message, f'vault-tool import claude "{root}"')
        if lost := report.failures():
            message = (
                f"{len(lost)} note(s) cannot be imported: {lost[0]['path']}: {lost[0]['reason']}"
            )
            raise VaultError("", message, "mend the source, then: vault-tool import claude")
    return f"all {sum(r.unchanged for r in reports)} of Claude Code's notes are in the vault"


def _index(space: Workspace) -> str:
    try:
        stale = space.index.changes_behind()
    except Exception:
        stale = None
    if stale is None or (space.state.path(StateFile.INDEX_IS_DAMAGED)).exists():
        raise VaultError("", "the index is missing or damaged", "vault-tool reindex")
    if stale:
        raise VaultError(
            "", f"the index is {stale} change(s) behind the files", "vault-tool reindex"
        )
    return "up to date"


def _meaning(space: Workspace) -> str:
    """Having no model is a choice; having one that finds nothing is a fault."""
    try:
        space.model.files()
    except VaultError as error:
        return f"DEGRADED, keywords only: {error.message} ({error.fix})"
    found = paraphrase_canary(space)
    if index_exists(space.state) and "DEGRADED" in (banner := space.search_banner(fresh=False)):
        raise VaultError("", banner, "vault-tool reindex")
    return found


def _hook(space: Workspace, client: str) -> str:
    command = installing.installed_command(client)
    if not command:
        raise VaultError("", "the hook is not installed", f"vault-tool install {client}")
    if client == "claude" and installing.lacks_deny_rules():
        problem = "the deny rules are from an earlier release, and miss some of your commands"
        raise VaultError("", problem, "vault-tool install claude")
    if not index_exists(space.state):
        raise VaultError("", "the hook has no index to read", "vault-tool reindex")
    return send_canary(space, client, command)


def _hook_log(space: Workspace) -> str:
    """A canary that works counts as a run, so a fault that has been mended stops showing."""
    runs = [run for run in read_runs(space.root) if run.get("event") == "UserPromptSubmit"]
    if runs and runs[-1]["outcome"] in ("failed", "timeout"):
        why = runs[-1].get("error", "it ran out of time")
        raise VaultError(
            "", f"the last run, at {runs[-1]['time']}, failed: {why}", "vault-tool reindex"
        )
    real = [run for run in runs if "canary" not in run]
    if not real:
        return "no client has sent a prompt yet"
    outcomes = ", ".join(run["outcome"] for run in real[-_RECENT_RUNS:])
    return f"last prompt at {real[-1]['time']}; latest outcomes: {outcomes}"


def _sync(space: Workspace) -> str:
    if not remote_url(space.tree):
        return "no remote: this vault is on this machine only (vault-tool init --remote URL)"
    outcome = last_outcome(space.state, "sync")
    if error := outcome.problem:
        raise VaultError("", f"the last sync failed: {error.message}", error.fix)
    was_killed = False
    with suppress(VaultError), space.state.locked(Lock.SYNC, wait=0):  # else one is running
        was_killed = last_outcome(space.state, "sync").is_unfinished
    if was_killed:
        raise VaultError("", "the last sync was cut short", "vault-tool sync")
    times = unpushed_commit_times(space.tree)
    if times and time.time() - min(times) > _TOO_LONG:
        raise VaultError("", f"{len(times)} commit(s) have waited over a day", "vault-tool sync")
    return f"last sync: {outcome.succeeded or 'none yet'}; {len(times)} commit(s) to push"


def _step(space: Workspace, step: str, is_on: bool) -> str:
    outcome = last_outcome(space.state, step)
    if is_on and (error := outcome.problem):
        raise VaultError("", error.message, error.fix)
    when = "automatic" if is_on else "on command only"
    return f"{when}; last run: {outcome.succeeded or 'none'}"


def _capture(space: Workspace) -> str:
    if not load_config().capture:
        return "off"
    if (command := Summariser(space.config).command) and not shutil.which(command[0]):
        raise VaultError("", f"the summariser {command[0]} is not found", "correct `summariser`")
    return f"{Summariser(space.config).banner()}; {_step(space, 'capture', True)}"


def _evidence(space: Workspace) -> str:
    waiting = [passages[-1].time for _, passages in waiting_conversations(space)]
    if load_config().capture and waiting and time.time() - min(waiting) > _TOO_LONG:
        raise VaultError(
            "", f"{len(waiting)} conversation(s) wait, some for days", "vault-tool capture"
        )
    return f"{len(waiting)} conversation(s) wait to be captured"


def _background(space: Workspace) -> str:
    if not is_job_enabled(load_config()):
        return "off: run `vault-tool import claude` and `vault-tool sync` yourself"
    if failure := repeated_failure(space.state):
        raise VaultError("", failure.message, failure.fix)
    return "on"
