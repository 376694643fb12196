"""What `doctor` looks at in the work that nobody watches: the hook's runs and the background job.

Each probe says what it found, or raises VaultError.
"""

import shutil
from collections.abc import Sequence

from vault_tool.capture.pipeline import waiting_conversations
from vault_tool.capture.summariser import Summariser
from vault_tool.errors import VaultError
from vault_tool.health.hook_log import PROMPT_EVENT, read_runs
from vault_tool.machine.background import is_job_enabled, last_outcome, repeated_failure
from vault_tool.machine.error_log import last_logged
from vault_tool.machine.state import NO_WAIT, LocalState, Lock, StateFile
from vault_tool.sync.remote import remote_url, unpushed_commit_times
from vault_tool.upkeep.cue_writer import background_consent
from vault_tool.workspace import Workspace

_SECONDS_IN_A_DAY = 24 * 3600
_RUNS_SHOWN = 5


def hook_log(workspace: Workspace) -> str:
    """Fail if the hook's last run for a prompt failed, and otherwise list the latest outcomes.

    A canary that works counts as a run, so a failure that has been repaired stops showing.
    """
    runs = [run for run in read_runs(workspace.state) if run.event == PROMPT_EVENT]
    if runs and runs[-1].failure:
        message = f"the last run, at {runs[-1].time}, failed: {runs[-1].failure}"
        if runs[-1].error:
            message += f"\nIts traceback is in {workspace.state.path(StateFile.ERROR_LOG)}"
        raise VaultError("hook", message, "vault-tool reindex")
    real = [run for run in runs if not run.canary]
    if not real:
        return "no client has sent a prompt yet"
    outcomes = ", ".join(run.outcome for run in real[-_RUNS_SHOWN:])
    return f"last prompt at {real[-1].time}; latest outcomes: {outcomes}"


def sync(workspace: Workspace) -> str:
    if not remote_url(workspace.tree):
        return "no remote: this vault is on this machine only (vault-tool init --remote URL)"
    outcome = last_outcome(workspace.state, "sync")
    if outcome.problem and outcome.was_read_only:
        waiting = len(unpushed_commit_times(workspace.tree))
        message = f"the remote is read-only for this key; {waiting} commit(s) stay on this machine"
        raise VaultError("read_only", message, outcome.problem.fix)
    if outcome.problem:
        message = f"the last sync failed: {outcome.problem.message}"
        raise VaultError("step_failed", message, outcome.problem.fix)
    if _was_sync_killed(workspace.state):
        raise VaultError("sync_interrupted", "the last sync was cut short", "vault-tool sync")
    times = unpushed_commit_times(workspace.tree)
    if _has_waited_a_day(workspace, times):
        message = f"{len(times)} commit(s) have waited over a day"
        raise VaultError("unpushed", message, "vault-tool sync")
    return f"last sync: {outcome.succeeded or 'none yet'}; {len(times)} commit(s) to push"


def capture(workspace: Workspace) -> str:
    if not workspace.config.capture:
        return "off"
    summariser = Summariser(workspace.config)
    if summariser.command and not shutil.which(summariser.command[0]):
        message = f"the summariser {summariser.command[0]} is not found"
        raise VaultError("summariser", message, "correct `summariser`")
    return (
        f"{summariser.banner()}; {_probe_background_step(workspace, 'capture', is_automatic=True)}"
    )


def evidence(workspace: Workspace) -> str:
    times = [waiting.passages[-1].time for waiting in waiting_conversations(workspace)]
    if workspace.config.capture and _has_waited_a_day(workspace, times):
        message = f"{len(times)} conversation(s) wait, some for days"
        raise VaultError("capture_behind", message, "vault-tool capture")
    return f"{len(times)} conversation(s) wait to be captured"


def cues(workspace: Workspace) -> str:
    return _probe_background_step(
        workspace, "cues", is_automatic=bool(background_consent(workspace.state))
    )


def dream(workspace: Workspace) -> str:
    return _probe_background_step(workspace, "dream", is_automatic=workspace.config.dream)


def digest(workspace: Workspace) -> str:
    return _probe_background_step(workspace, "digest", is_automatic=bool(workspace.config.notify))


def background(workspace: Workspace) -> str:
    if not is_job_enabled(workspace.config):
        return "off: run `vault-tool import claude` and `vault-tool sync` yourself"
    failure = repeated_failure(workspace.state)
    if failure:
        raise VaultError("step_failed", failure.message, failure.fix)
    return "on"


def error_log(workspace: Workspace) -> str:
    """Say where the tracebacks are. This never fails: the other probes judge what is wrong."""
    latest = last_logged(workspace.state)
    path = workspace.state.path(StateFile.ERROR_LOG)
    if latest:
        return f"{path} has tracebacks; the latest: {latest}"
    return f"none so far; tracebacks would be in {path}"


def _probe_background_step(workspace: Workspace, step: str, *, is_automatic: bool) -> str:
    outcome = last_outcome(workspace.state, step)
    if is_automatic and outcome.problem:
        raise VaultError("step_failed", outcome.problem.message, outcome.problem.fix)
    when = "automatic" if is_automatic else "on command only"
    return f"{when}; last run: {outcome.succeeded or 'none'}"


def _was_sync_killed(state: LocalState) -> bool:
    try:
        with state.locked(Lock.SYNC, NO_WAIT):
            return last_outcome(state, "sync").is_unfinished
    except VaultError:  # a sync is running now
        return False


def _has_waited_a_day(workspace: Workspace, timestamps: Sequence[float]) -> bool:
    return bool(timestamps) and workspace.now().timestamp() - min(timestamps) > _SECONDS_IN_A_DAY
