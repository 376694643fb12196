"""The detached job: import, sync and tidy. Nothing ever waits for it."""

import time
from contextlib import suppress

from vault_tool.capture import evidence
from vault_tool.capture.pipeline import capture
from vault_tool.cli.app import Call, command
from vault_tool.errors import VaultError
from vault_tool.importers.catch_up import catch_up
from vault_tool.machine.background import is_job_enabled, recording_outcome, seconds_since
from vault_tool.machine.config import load_config
from vault_tool.machine.conversations import drop_old_conversations
from vault_tool.machine.state import Lock, StateFile
from vault_tool.memory.audience import Audience
from vault_tool.store.hand_edits import STILL_FOR
from vault_tool.upkeep import cue_writer, curator
from vault_tool.upkeep.dream import dream
from vault_tool.workspace import Workspace

_DEBOUNCE = 2.0
_DIGEST_SIZE = 5
_RETRY_AFTER = (STILL_FOR + 5, 300.0, 1800.0)
_MAY_PASS = ("offline", "timeout", "push_race", "busy", "remote")


@command(None, "background", hidden=True)
def background(call: Call) -> None:
    """Started by writes and client events."""
    state = call.space().tree.state
    time.sleep(_DEBOUNCE)
    for pause in (*_RETRY_AFTER, None):
        with state.locked(Lock.JOB):
            (state.path(StateFile.JOB_DUE)).unlink(missing_ok=True)
            state.touch(StateFile.JOB_STARTED)
            started = (state.path(StateFile.JOB_STARTED)).stat().st_mtime_ns
            is_finished = _work(space := call.space())
        # Outside the lock, since these can take minutes and must not hold up a sync.
        if _upkeep(space):
            with state.locked(Lock.JOB):
                is_finished = _work(space)
        with suppress(Exception), recording_outcome(space.state, "embed"):
            space.embed()
        if is_finished or pause is None:
            return
        for _ in range(int(pause)):
            time.sleep(1)
            with suppress(OSError):
                if (
                    state.path(StateFile.JOB_STARTED)
                ).stat().st_mtime_ns == started and is_job_enabled(load_config()):
                    continue
            return  # a later job has taken over, or the vault is gone


def _upkeep(space: Workspace) -> bool:
    """True if it wrote something that has yet to sync."""
    config, before = load_config(), space.tree.head()
    with suppress(Exception), recording_outcome(space.state, "capture"):
        evidence.expire(space.state, config.evidence_days)
        if config.capture:
            capture(space, ended_only=True)
    if cue_writer.is_due_in_background(space.state):
        with suppress(Exception), recording_outcome(space.state, "cues"):
            cue_writer.write_cues(space, unattended=True)
    if config.dream and seconds_since(space.state, "dream") > 24 * 3600:
        with suppress(Exception), recording_outcome(space.state, "dream"):
            dream(space)
    if config.notify and seconds_since(space.state, "digest") > 24 * 3600:
        with suppress(Exception), recording_outcome(space.state, "digest"):
            curator.digest(space, _DIGEST_SIZE, Audience.ONLOOKER)
    return space.tree.head() != before


def _work(space: Workspace) -> bool:
    """Each step records its own failure, and stops no other. False if it is worth another try."""
    with suppress(Exception), recording_outcome(space.state, "import"):
        catch_up(
            space, with_usual_folder=(space.state.path(StateFile.IMPORT_CLAUDE_NOTES)).exists()
        )
    try:
        is_finished = not space.sync().waiting
    except Exception as error:
        is_finished = not (isinstance(error, VaultError) and error.code in _MAY_PASS)
    with suppress(Exception), recording_outcome(space.state, "index"):
        space.index.refresh(tidy=True)
        drop_old_conversations(space.state)
        space.tree.git.try_run(
            "-c", "gc.auto=2000", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"
        )
    return is_finished
