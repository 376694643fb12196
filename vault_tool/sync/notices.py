"""Says what a sync did differently from what the owner's editor or git command had done."""

import time

from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.layout import PERMANENT_KINDS, id_in_path, kind_of
from vault_tool.store.file_rewriter import IN_STANDARD_FORM, Repair
from vault_tool.store.snapshot import Snapshot

_MOST_TOLD = 10
_SECONDS_KEPT = 3 * 24 * 3600


def keep(state: LocalState, notices: list[str]) -> None:
    """Save notices at once, since this sync may yet fail, or may be the background job's."""
    if notices:
        state.write(StateFile.UNTOLD, untold(state) | dict.fromkeys(notices, time.time()))


def untold(state: LocalState) -> dict[str, float]:
    """Return the recent notices that no sync has shown to the owner, each with its time."""
    oldest = time.time() - _SECONDS_KEPT
    return {notice: when for notice, when in state.read(StateFile.UNTOLD).items() if when > oldest}


def take_untold(state: LocalState) -> list[str]:
    notices = list(untold(state))
    state.remove(StateFile.UNTOLD)
    return notices


def of_repairs(repairs: list[Repair]) -> list[str]:
    telling = [repair for repair in repairs if repair.action != IN_STANDARD_FORM]
    return _shortened([f"{repair.path} {repair.action}." for repair in telling])


def of_deletions(base: Snapshot, ours: Snapshot, merged: Snapshot) -> list[str]:
    """Describe the files that our commits had deleted, and that the merge has brought back."""
    notices = []
    for path in ours.paths_differing_from(base):
        if path in ours.files or path not in merged.files:
            continue
        memory_id, kind = id_in_path(path), kind_of(path)
        if kind == "memory" and memory_id in merged.contents.memories:
            notices.append(f"{path} {_fate_of(memory_id, merged)}.")
        elif kind == "approval":
            notices.append(f"{path} was put back. To change an approval, use trust or untrust.")
        elif kind in PERMANENT_KINDS:
            notices.append(f"{path} was put back, because the vault needs it.")
    return _shortened(notices)


def _fate_of(memory_id: str, merged: Snapshot) -> str:
    contents = merged.contents
    if contents.is_live(memory_id):
        return "was put back: another machine changed it, or most memories were deleted at once"
    live = contents.live_among(contents.latest_versions(memory_id))
    if live:
        return f"was retired, not deleted. The live version is {live[0]}"
    return "was retired, not deleted"


def _shortened(notices: list[str]) -> list[str]:
    if len(notices) <= _MOST_TOLD:
        return notices
    return [*notices[:_MOST_TOLD], f"And {len(notices) - _MOST_TOLD:,} more files. See: git log"]
