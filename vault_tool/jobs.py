"""The background job: import, sync and upkeep. Writes and client events start it, and never wait.

`machine.background` starts it, and keeps how each step ended.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vault_tool.capture import evidence
from vault_tool.capture.pipeline import capture
from vault_tool.errors import VaultError
from vault_tool.importers.catch_up import catch_up
from vault_tool.machine.background import is_job_enabled, recording_outcome, seconds_since
from vault_tool.machine.conversations import drop_old_conversations
from vault_tool.machine.error_log import log_error
from vault_tool.machine.state import LocalState, Lock, StateFile
from vault_tool.memory.audience import Audience
from vault_tool.store.hand_edits import STILL_FOR
from vault_tool.upkeep import cue_writer, curator
from vault_tool.upkeep.dream import dream
from vault_tool.workspace import Workspace

_WAIT_FOR_MORE_WRITES = 2.0
_PAUSES_BEFORE_A_RETRY = (STILL_FOR + 5, 300.0, 1800.0)
_FAILURES_THAT_MAY_PASS = ("offline", "timeout", "push_race", "busy", "remote")
_A_DAY = 24 * 3600
OpenWorkspace = Callable[[], Workspace]
"""The job can last for half an hour, so it reads the settings again for each round."""


def run_job(state: LocalState, open_workspace: OpenWorkspace) -> None:
    """Do one round, and then a few more for as long as the sync is worth another try."""
    time.sleep(_WAIT_FOR_MORE_WRITES)
    try:
        for pause in (*_PAUSES_BEFORE_A_RETRY, None):
            started, is_finished = _one_round(open_workspace())
            if is_finished or pause is None:
                return
            if not _sleep_while_wanted(pause, started, open_workspace):
                return
    except Exception as error:
        log_error(state, "job", error)
        raise


def _one_round(space: Workspace) -> tuple[int | None, bool]:
    """Return the mark of this round's start, and whether it left nothing to try again."""
    with space.state.locked(Lock.JOB):
        space.state.remove(StateFile.JOB_DUE)
        space.state.touch(StateFile.JOB_STARTED)
        started = _latest_start(space.state)
        is_finished = _import_and_sync(space)
    # Upkeep can take minutes, so it runs outside the lock, where it holds up no other job's sync.
    head_before = space.tree.head()
    _upkeep(space)
    if space.tree.head() != head_before:
        with space.state.locked(Lock.JOB):
            is_finished = _import_and_sync(space)
    with _step(space, "embed"):
        space.embed()
    return started, is_finished


def _import_and_sync(space: Workspace) -> bool:
    """Return False if the sync is worth another try."""
    with _step(space, "import"):
        catch_up(space, with_usual_folder=space.state.has(StateFile.IMPORT_CLAUDE_NOTES))
    try:
        is_finished = not space.sync().waiting  # it records its own outcome
    except Exception as error:
        log_error(space.state, "job, sync", error)
        may_pass = isinstance(error, VaultError) and error.code in _FAILURES_THAT_MAY_PASS
        is_finished = not may_pass
    with _step(space, "index"):
        space.index.refresh(tidy=True)
        drop_old_conversations(space.state)
        space.tree.git.pack_if_due()
    return is_finished


def _upkeep(space: Workspace) -> None:
    config, state = space.config, space.state
    with _step(space, "capture"):
        evidence.expire(state, config.evidence_days)
        if config.capture:
            capture(space, ended_only=True)
    if cue_writer.is_due_in_background(state):
        with _step(space, "cues"):
            _write_cues(space)
    if config.dream and seconds_since(state, "dream") > _A_DAY:
        with _step(space, "dream"):
            dream(space)
    if config.notify and seconds_since(state, "digest") > _A_DAY:
        with _step(space, "digest"):
            curator.digest(space, curator.DIGEST_SIZE, Audience.ONLOOKER)


def _write_cues(space: Workspace) -> None:
    try:
        cue_writer.write_cues(space, unattended=True)
    except VaultError as error:
        if error.code != "busy":  # if it is, an earlier job or the owner is at it already
            raise


@contextmanager
def _step(space: Workspace, name: str) -> Iterator[None]:
    """Record how a step ends. Its failure is logged, and stops no other step."""
    try:
        with recording_outcome(space.state, name):
            yield
    except Exception as error:
        log_error(space.state, f"job, {name}", error)


def _sleep_while_wanted(seconds: float, started: int | None, open_workspace: OpenWorkspace) -> bool:
    """Return False early if a later job takes over, the vault goes, or the job is switched off."""
    for _ in range(int(seconds)):
        time.sleep(1)
        space = open_workspace()
        if _latest_start(space.state) != started or not is_job_enabled(space.config):
            return False
    return True


def _latest_start(state: LocalState) -> int | None:
    try:
        return state.path(StateFile.JOB_STARTED).stat().st_mtime_ns
    except OSError:
        return None
