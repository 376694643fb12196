"""Leaves a shortcut for the next events in a folder. `shortcut` says what one is."""

import json
import time
from pathlib import Path

from vault_tool.clients.events import Payload
from vault_tool.hook.gate import gate_files
from vault_tool.hook.recall import Recall
from vault_tool.hook.request import Request
from vault_tool.hook.shortcut import Shortcut, stamps_of
from vault_tool.machine.background import SECONDS_BETWEEN_JOBS, is_job_enabled
from vault_tool.machine.claude_notes import own_notes_folder, shared_notes_folder
from vault_tool.machine.client_folders import claude_dir
from vault_tool.machine.config import config_file
from vault_tool.machine.files import write_file
from vault_tool.machine.projects import checkout_root, project_root
from vault_tool.machine.state import LocalState, StateFile, checkouts_file
from vault_tool.machine.vaults import vaults_file
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.recall.governing import scopes_that_govern
from vault_tool.recall.index.storage import listing_path

_COARSEST_FILE_TIME = 0.02  # seconds


def leave_shortcut(shortcut: Shortcut, request: Request, seconds_running: float) -> None:
    """Save what this run has found, unless something is wrong or has changed while it ran."""
    start_of_the_run = time.time() - seconds_running - _COARSEST_FILE_TIME
    listings = [listing_path(LocalState.of_vault(vault.root)) for vault in request.vaults]
    if request.problems or not listings or not all(file.exists() for file in listings):
        return
    recall = Recall(request)
    place = recall.read_listings(lambda _: recall.place)  # the index has a say in the place
    cwd = request.event.cwd
    gates = gate_files(cwd)
    stamps = stamps_of(map(str, [*listings, *gates, *_files_that_pick_vaults(request)]))
    now = time.time()
    if request.problems or any(
        stamp and start_of_the_run < stamp[0] / 1e9 <= now for stamp in stamps.values()
    ):
        return
    known = {
        "key": shortcut.key,
        "stamps": stamps,
        "listings": list(map(str, listings)),
        "scopes": scopes_that_govern(place),
        "top": str(checkout_root(cwd)),
        "has_gate": any(file.exists() for file in gates),
        "turn_end": _watched_at_a_turns_end(request),
        "log": str(request.state.path(StateFile.HOOK_LOG)),
    }
    write_file(Path(shortcut.file), json.dumps(known).encode())


def _watched_at_a_turns_end(request: Request) -> Payload | None:
    """Name all that `respond` looks at when a turn ends. Return None if it always has work."""
    own_notes = own_notes_folder(request.event.cwd)
    if request.config.capture or request.is_short_lived or not own_notes:
        return None
    files = []
    for vault in request.vaults:
        state = LocalState.of_vault(vault.root)
        files += [state.path(StateFile.RECENT_WRITES), state.path(StateFile.LAPSED)]
    job_started = [request.state.path(StateFile.JOB_STARTED)]
    return {
        "files": list(map(str, files)),
        "folders": list(map(str, filter(None, [own_notes, shared_notes_folder()]))),
        "job_started": list(map(str, job_started)) if is_job_enabled(request.config) else [],
        "seconds_between_jobs": SECONDS_BETWEEN_JOBS,
    }


def _files_that_pick_vaults(request: Request) -> list[Path]:
    """Return the files that decide the project, its vaults and its notes, there or not."""
    cwd = request.event.cwd
    files = [config_file(), vaults_file(), checkouts_file(), claude_dir() / "settings.json"]
    for vault in request.router.known:
        files.append(vault.root / POLICY_FILE)
    for folder in (cwd, *cwd.parents, project_root(cwd)):
        if (folder / ".git").is_dir():
            files.append(folder / ".git" / "config")
        else:
            files.append(folder / ".git")
    return files
