"""The detached job: import, sync and tidy. Nothing ever waits for it."""

import time
from contextlib import suppress

from vault_tool.capture import evidence
from vault_tool.capture.pipeline import capture
from vault_tool.cli.app import Call, command
from vault_tool.errors import VaultError
from vault_tool.importers.catch_up import catch_up
from vault_tool.machine.background import (
    DUE,
    FOLLOW_CLAUDE,
    LAST_RUN,
    is_a_day_since,
    is_enabled,
    mark,
    recorded,
)
from vault_tool.machine.config import load_config
from vault_tool.machine.conversations import drop_old_conversations
from vault_tool.store.hand_edits import STILL_FOR
from vault_tool.store.locks import locked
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
        with locked(state, "job"):
            (state / DUE).unlink(missing_ok=True)
            mark(call.root, LAST_RUN)
            started = (state / LAST_RUN).stat().st_mtime_ns
            is_finished = _work(space := call.space())
        # Outside the lock, since these can take minutes and must not hold up a sync.
        if _upkeep(space):
            with locked(state, "job"):
                is_finished = _work(space)
        with suppress(Exception), recorded(space.root, "embed"):
            space.embed()
        if is_finished or pause is None:
            return
        for _ in range(int(pause)):
            time.sleep(1)
            with suppress(OSError):
                if (state / LAST_RUN).stat().st_mtime_ns == started and is_enabled():
                    continue
            return  # a later job has taken over, or the vault is gone


def _upkeep(space: Workspace) -> bool:
    """True if it wrote something that has yet to sync."""
    config, before = load_config(), space.tree.head()
    with suppress(Exception), recorded(space.root, "capture"):
        evidence.expire(space.root)
        if config.capture:
            capture(space, ended_only=True)
    with suppress(Exception):
        cue_writer.write_in_background(space)
    if config.dream and is_a_day_since(space.root, "dream"):
        with suppress(Exception), recorded(space.root, "dream"):
            dream(space)
    if config.notify and is_a_day_since(space.root, "digest"):
        with suppress(Exception), recorded(space.root, "digest"):
            curator.digest(space, _DIGEST_SIZE, curator.notify)
    return space.tree.head() != before


def _work(space: Workspace) -> bool:
    """Each step records its own failure, and stops no other. False if it is worth another try."""
    with suppress(Exception), recorded(space.root, "import"):
        catch_up(space, default=(space.tree.state / FOLLOW_CLAUDE).exists())
    try:
        is_finished = not space.sync().waiting
    except Exception as error:
        is_finished = not (isinstance(error, VaultError) and error.code in _MAY_PASS)
    with suppress(Exception), recorded(space.root, "index"):
        space.refresh(tidy=True)
        drop_old_conversations(space.root)
        space.tree.git.ask(
            "-c", "gc.auto=2000", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"
        )
    return is_finished
