"""Picks the digest: a few recent memories that are worth the owner's look, each shown once."""

import subprocess
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from vault_tool.errors import VaultError
from vault_tool.machine.config import config_file
from vault_tool.machine.processes import detached
from vault_tool.machine.state import Lock, StateFile
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import cut, escape_invisible
from vault_tool.memory.lanes import LANE_OF, OBSERVATIONS, RULE_TYPES
from vault_tool.memory.outline import Outline
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.memory.times import format_time
from vault_tool.store.snapshot import Snapshot
from vault_tool.workspace import Workspace

_RECENT = timedelta(days=14)
_NOTIFY_TIMEOUT_SECONDS = 60
DIGEST_SIZE = 5


def digest(
    workspace: Workspace, most: int, audience: Audience, *, dry_run: bool = False
) -> list[Memory]:
    """Pick up to ``most`` memories, and pass them to the user's `notify` command if there is one.

    They are never picked again on this machine, unless that command fails or this is a dry run.
    """
    with workspace.state.locked(Lock.DIGEST):
        snapshot = workspace.snapshot()
        shown = workspace.state.read(StateFile.DIGESTED)
        unseen = [
            outline
            for outline in _recent_unreviewed_memories(snapshot, audience)
            if outline.id not in shown
        ]
        best_first = sorted(unseen, key=_urgency)[::-1]
        picked = snapshot.memories(outline.id for outline in best_first[:most])
        if picked and not dry_run:
            if workspace.config.notify:
                _notify(workspace.config.notify, digest_text(picked))
            for memory in picked:
                shown[memory.id] = True
            workspace.state.write(StateFile.DIGESTED, shown)
    return picked


def digest_text(memories: Iterable[Memory]) -> str:
    lines = []
    for memory in memories:
        lines += [f"{memory.id} ({memory.scope})", f"  {memory.title}"]
        summary = one_line(memory.description or memory.body)
        if summary:
            lines.append(f"  {cut(summary, 200)}")
    lines.append("Say how they did: vault-tool grade ID worked|did-not-work")
    return escape_invisible("\n".join(lines))


def _recent_unreviewed_memories(snapshot: Snapshot, audience: Audience) -> Iterator[Outline]:
    """Yield the recent live memories that the owner has not written, approved or graded.

    The observations lane is left out, and so is whatever the audience may not see.
    """
    since = format_time(snapshot.clock() - _RECENT)
    grades = snapshot.contents.records["grade"]
    graded = {grade["id"] for grade in grades if grade["by"] == "owner"}
    for outline in snapshot.contents.live():
        if outline.valid_from < since or LANE_OF[outline.type] == OBSERVATIONS:
            continue
        is_approved = snapshot.approvals.is_approved(outline.id)
        is_known_to_owner = outline.origin == "owner" or is_approved or outline.id in graded
        if audience.may_see(outline) and not is_known_to_owner:
            yield outline


def _urgency(outline: Outline) -> tuple[int, str]:
    """Rank a memory by how many risks it has, and then by its date.

    A captured memory, a rule and a changed fact can each do harm if the owner does not see them.
    """
    risks = [outline.origin == "capture", outline.type in RULE_TYPES, bool(outline.supersedes)]
    return risks.count(True), outline.valid_from


def _notify(command: Sequence[str], text: str) -> None:
    try:
        subprocess.run(
            command,
            input=text.encode(),
            capture_output=True,
            check=True,
            timeout=_NOTIFY_TIMEOUT_SECONDS,
            **detached(),
        )
    except (OSError, subprocess.SubprocessError) as error:
        fix = f"check `notify` in {config_file()}, then: vault-tool digest"
        raise VaultError("notify", f"the digest was not delivered: {error}", fix) from None
