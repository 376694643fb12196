"""What has happened on this machine: conversations, recalls and writes."""

import json
import subprocess
import sys
from collections import Counter
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.health.hook_log import PROMPT_EVENT, Run, real_runs, runs_that_gave_memories
from vault_tool.health.stats import PROMPT_OUTCOMES
from vault_tool.machine.conversations import conversations_by_recency, given_in
from vault_tool.memory.ids import short_hash
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import checked_scope, veiled
from vault_tool.memory.times import format_time, parse_time
from vault_tool.recall.cues.editing import muted_in
from vault_tool.undo.writes import Write, own_writes
from vault_tool.vault.for_wiki.notes import Notes
from vault_tool.vault.for_wiki.opening import WikiVault

__all__ = ["PROMPT_EVENT", "PROMPT_OUTCOMES", "Run"]

_MOST_WRITES_LISTED = 50
_SECONDS_FOR_A_TRIAL = 60


class Arrival(NamedTuple):
    """One note that the hook gave, or left out."""

    memory: Memory | None
    """None if it is hidden now, or was forgotten."""
    time: datetime
    event: str
    strength: str
    reason: str
    held: bool
    subagent: str
    project: str
    """Empty in a record of an earlier release."""
    is_muted: bool


class Trial(NamedTuple):
    arrivals: list[Arrival]
    text: str
    """What the agent would read."""


class Recalls(NamedTuple):
    times: int
    last: datetime | None


def conversations(notes: Notes) -> list[Path]:
    """Return the folders of the conversations that were given anything, the latest first."""
    notes.vault.require_the_owner()
    return conversations_by_recency(notes.vault.local_state())


def arrivals_in(notes: Notes, conversation: Path) -> list[Arrival]:
    return [_arrival(notes, row) for row in given_in(conversation)]


def try_out(notes: Notes, project: str, kind: str, text: str) -> Trial:
    """Ask the real hook what a "prompt" or a "command" would bring in a new conversation."""
    notes.vault.require_the_owner()
    for name in notes.snapshots:
        notes.vault.within(name)._workspace().index.refresh_unless_busy()
    only = notes.vault._only
    question = {"vault": only and str(only), "project": checked_scope(project), kind: text}
    answered = subprocess.run(
        [sys.executable, "-P", "-m", "vault_tool.hook.trial"],
        input=json.dumps(question),
        capture_output=True,
        text=True,
        timeout=_SECONDS_FOR_A_TRIAL,
    )
    if answered.returncode:
        last_line = answered.stderr.strip().rpartition("\n")[2]
        raise VaultError("internal", f"the hook failed: {last_line}", "vault-tool doctor")
    answer = json.loads(answered.stdout)
    return Trial([_arrival(notes, row) for row in answer["given"]], answer["text"])


def times_recalled(vault: WikiVault) -> Counter[str]:
    """Count, by id, how often the hook's log has each note."""
    counts: Counter[str] = Counter()
    for run in runs_that_gave_memories(vault.local_state()):
        counts.update([*run.ids, *run.briefed])
    return counts


def recalls_of(notes: Notes, memory: Memory) -> Recalls:
    """Count the recalls of a note and of its earlier versions."""
    versions = set(notes.snapshots[memory.vault].contents.with_predecessors(memory.id))
    times = []
    for run in runs_that_gave_memories(notes.vault.local_state()):
        if not versions.isdisjoint([*run.ids, *run.briefed]):
            times.append(run.time)
    return Recalls(len(times), parse_time(max(times)) if times else None)


def recent_runs(vault: WikiVault, days: int) -> list[Run]:
    since = format_time(now(vault) - timedelta(days=days))
    return [run for run in real_runs(vault.local_state()) if run.time >= since]


def now(vault: WikiVault) -> datetime:
    return vault._clock()


def recent_writes(notes: Notes) -> list[tuple[str, Write]]:
    """Return this machine's writes that `undo` could take back, with their vaults' names."""
    writes = []
    for name in notes.snapshots:
        tree = notes.vault.within(name)._workspace().tree
        writes += [(name, write) for write in islice(own_writes(tree), _MOST_WRITES_LISTED)]
    writes.sort(key=lambda entry: entry[1].time, reverse=True)
    return writes[:_MOST_WRITES_LISTED]


def state_of_the_files(vault: WikiVault) -> str:
    """Return a short text that changes whenever a vault does. It is cheaper than a snapshot."""
    vaults = vault._vaults()
    parts = []
    for tree in vaults.each_that_works(vault._in_sight(vaults), lambda each: each.tree):
        parts += [tree.name, tree.head() or ""]
        for path in tree.uncommitted_paths():
            if "/." not in f"/{path}":
                parts.append(f"{path} {_time_of_last_change(tree.root / path)}")
    return short_hash("\n".join(parts).encode(errors="replace"))


def _time_of_last_change(file: Path) -> int:
    try:
        return file.lstat().st_mtime_ns
    except OSError:
        return 0


def _arrival(notes: Notes, row: dict[str, Any]) -> Arrival:
    holder, project = notes.holder_of(row["id"]), row.get("project", "")
    arrival = Arrival(
        memory=None,
        time=parse_time(row["time"]),
        event=row["event"],
        strength=row["strength"],
        reason="",  # it names words of the note
        held=row["held"],
        subagent=row["subagent"],
        project=project,
        is_muted=False,
    )
    if not holder:
        return arrival
    snapshot = notes.snapshots[holder]
    muted = muted_in(snapshot, notes.live_version(holder, row["id"]) or row["id"])
    is_muted = not {*snapshot.policy.names_of(project), veiled(project)}.isdisjoint(muted)
    memory = notes.read(holder, row["id"])
    return arrival._replace(memory=memory, reason=row["reason"], is_muted=is_muted)
