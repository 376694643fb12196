"""The background job: import, sync and upkeep.

A write or a client event starts it through `machine.background`, and does not wait for it. That
module also records how each step ended.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vault_tool.across_vaults.moving import carry_edits_over
from vault_tool.capture import evidence
from vault_tool.capture.pipeline import capture
from vault_tool.errors import VaultError
from vault_tool.importers.catch_up import catch_up
from vault_tool.machine.background import (
    COUNT_LOOKALIKES,
    FETCH_THE_MODEL,
    is_job_enabled,
    recording_outcome,
    seconds_since,
)
from vault_tool.machine.conversations import drop_old_conversations
from vault_tool.machine.error_log import log_error
from vault_tool.machine.processes import lower_priority
from vault_tool.machine.state import LocalState, Lock, StateFile, drop_shortcuts, is_read_only_vault
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import no_progress
from vault_tool.store.hand_edits import SECONDS_FOR_AN_EDIT_TO_SETTLE
from vault_tool.upkeep import cue_writer, curator
from vault_tool.upkeep.dedupe import find_groups
from vault_tool.upkeep.dream import dream
from vault_tool.upkeep.staleness.check import check
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces

_SECONDS_TO_WAIT_FOR_MORE_WRITES = 2.0
_SECONDS_BEFORE_EACH_RETRY = (SECONDS_FOR_AN_EDIT_TO_SETTLE + 5, 300.0, 1800.0)
_TEMPORARY_FAILURES = ("offline", "timeout", "push_race", "busy", "remote")
_SECONDS_IN_A_DAY = 24 * 3600
_NICENESS = 10
OpenWorkspace = Callable[[], Workspace]
"""The job can last for half an hour, so it reads the settings again for each round."""


def run_job(state: LocalState, open_workspace: OpenWorkspace) -> None:
    """Do one round, and then a few more for as long as the sync is worth another try."""
    time.sleep(_SECONDS_TO_WAIT_FOR_MORE_WRITES)
    try:
        for pause in (*_SECONDS_BEFORE_EACH_RETRY, None):
            started, is_finished = _one_round(open_workspace())
            if is_finished or pause is None:
                return
            if not _sleep_while_wanted(pause, started, open_workspace):
                return
    except Exception as error:
        log_error(state, "job", error)
        raise


def _one_round(workspace: Workspace) -> tuple[int | None, bool]:
    """Run the steps. Return the round's start time, and whether nothing is left to retry.

    The import and the sync run a second time if a commit was made during the upkeep.
    """
    workspace.is_unattended = True
    if is_read_only_vault(workspace.root):
        return _keep_up_with_a_read_only_vault(workspace), True
    with workspace.state.locked(Lock.JOB):
        workspace.state.remove(StateFile.JOB_DUE)
        workspace.state.touch(StateFile.JOB_STARTED)
        started = _latest_start(workspace.state)
        is_finished = _import_and_sync(workspace)
    # Upkeep can take minutes, so it runs outside the lock, where it holds up no other job's sync.
    head_before = workspace.tree.head()
    _upkeep(workspace)
    if workspace.tree.head() != head_before:
        with workspace.state.locked(Lock.JOB):
            is_finished = _import_and_sync(workspace)
    _use_spare_time(workspace)
    return started, is_finished


def _keep_up_with_a_read_only_vault(workspace: Workspace) -> int | None:
    """Index what its owner has changed. Return the round's start time."""
    workspace.state.remove(StateFile.JOB_DUE)
    workspace.state.touch(StateFile.JOB_STARTED)
    _index(workspace)
    _use_spare_time(workspace)
    return _latest_start(workspace.state)


def _use_spare_time(workspace: Workspace) -> None:
    """Do the long work, at a priority at which it slows nothing else down."""
    lower_priority(_NICENESS)
    state = workspace.state
    with _step(workspace, "embed"):
        if state.has(StateFile.LEFT_BY_SETUP, COUNT_LOOKALIKES):
            groups = find_groups(workspace, Audience.OWNER, no_progress, quick=True)
            state.write(StateFile.LOOKALIKES, {"pairs": sum(len(each.earlier) for each in groups)})
            state.remove(StateFile.LEFT_BY_SETUP, COUNT_LOOKALIKES)
        workspace.embed(fetch=state.has(StateFile.LEFT_BY_SETUP, FETCH_THE_MODEL))


def _import_and_sync(workspace: Workspace) -> bool:
    """Sync, import and index. Return False if the sync is worth another try."""
    is_finished = _sync(workspace)  # first, to learn what another machine has hidden or excluded
    head_before = workspace.tree.head()
    with _step(workspace, "import"):
        workspace.follow_renames(checkout.scope for checkout in workspace.router.checkouts)
        carry_edits_over(Workspaces.beside(workspace))
        catch_up(workspace, unattended=True)
    if workspace.tree.head() != head_before:
        is_finished = _sync(workspace)
    _index(workspace)
    return is_finished


def _index(workspace: Workspace) -> None:
    with _step(workspace, "index"):
        workspace.index.refresh(merge_segments=True)
        drop_old_conversations(workspace.state)
        drop_shortcuts(older_than=_SECONDS_IN_A_DAY)
        if not is_read_only_vault(workspace.root):
            workspace.tree.git.pack_if_due()


def _sync(workspace: Workspace) -> bool:
    try:
        return not workspace.sync().waiting  # it records its own outcome
    except Exception as error:
        code = error.code if isinstance(error, VaultError) else ""
        if code != "read_only":  # the pull has worked, and that may be all that is wanted
            log_error(workspace.state, "job, sync", error)
        return code not in _TEMPORARY_FAILURES


def _upkeep(workspace: Workspace) -> None:
    with _step(workspace, "staleness"):
        check(workspace)
    if workspace.tree.is_team:  # it gets only what is shared
        return
    config, state = workspace.config, workspace.state
    with _step(workspace, "capture"):
        evidence.expire(state, config.evidence_days)
        if config.capture:
            capture(workspace, ended_only=True)
    if cue_writer.is_due_in_background(state):
        with _step(workspace, "cues"):
            _write_cues(workspace)
    if config.dream and seconds_since(state, "dream") > _SECONDS_IN_A_DAY:
        with _step(workspace, "dream"):
            dream(workspace)
    if config.notify and seconds_since(state, "digest") > _SECONDS_IN_A_DAY:
        with _step(workspace, "digest"):
            curator.digest(workspace, curator.DIGEST_SIZE, Audience.ONLOOKER)


def _write_cues(workspace: Workspace) -> None:
    try:
        cue_writer.write_cues(workspace, unattended=True)
    except VaultError as error:
        if error.code != "busy":  # "busy" means that another job or the owner is writing cues
            raise


@contextmanager
def _step(workspace: Workspace, name: str) -> Iterator[None]:
    """Record how a step ends. Its failure is logged, and stops no other step."""
    try:
        with recording_outcome(workspace.state, name):
            yield
    except Exception as error:
        log_error(workspace.state, f"job, {name}", error)


def _sleep_while_wanted(seconds: float, started: int | None, open_workspace: OpenWorkspace) -> bool:
    """Sleep. Return False early if a later job starts, the vault goes, or the job is turned off."""
    for _ in range(int(seconds)):
        time.sleep(1)
        workspace = open_workspace()
        if _latest_start(workspace.state) != started or not is_job_enabled(workspace.config):
            return False
    return True


def _latest_start(state: LocalState) -> int | None:
    try:
        return state.path(StateFile.JOB_STARTED).stat().st_mtime_ns
    except OSError:
        return None
