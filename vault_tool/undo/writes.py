"""Finds this machine's writes in git's history, the latest first."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.memory.times import from_timestamp
from vault_tool.store.commits import UNATTENDED, machine_names
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.moved_edits import MOVED_OUT

UNDOES = "Undoes: "
"""Starts the line in which a commit of `undo` names the commit that it takes back."""

_FORMAT = ("-z", "--no-show-signature", "--format=%H %ct %P%n%B")
_TAKES_BACK = re.compile(rf"^(?:{UNDOES}|This reverts commit )([0-9a-f]{{40}})", re.MULTILINE)
_HOUSEKEEPING = (
    "Add attachments",
    "Allow the false alarms",
    "Create the vault",
    "Hide again",
    "Merge the remote vault",
    "Pair with",
    "Set invalid files aside",
    "Take over a change",
)
"""How the subjects of the commits begin that are no write of the owner's or of an agent's."""
_PERMANENT = ("Approve ", "Forget ", "Withdraw the approval")
_MOVE_BACK = "move them back: vault-tool move ID --to NAME"
_ONE_BY_ONE = "it has replaced several commits, so use restore, invalidate or edit"
_OTHER_WAYS = {
    MOVED_OUT: _MOVE_BACK,
    "Move memories here": _MOVE_BACK,
    "Share ": "withdraw the team's copy: vault-tool forget ID --vault NAME",
    "Exclude projects": "edit `exclude` in vault.toml, and see: vault-tool vaults list",
    "Purge memories": "remember the fact anew",
    "Update the vault, without": _ONE_BY_ONE,
    "Keep the work that was not pushed": _ONE_BY_ONE,
    "Squash unpushed commits": _ONE_BY_ONE,
}
"""What to do about each write that reaches beyond one commit of one vault."""


class Write(NamedTuple):
    commit: str
    time: datetime
    parents: list[str]
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def is_by_hand(self) -> bool:
        return "\nMachine: " not in self.message

    @property
    def machine(self) -> str:
        return self.message.rpartition("\nMachine: ")[2].partition("\n")[0]

    @property
    def other_way(self) -> str | None:
        """What to do instead, if this is a write that cannot be undone."""
        if len(self.parents) != 1:
            return "name a single write, from vault-tool history"
        for beginning, other_way in _OTHER_WAYS.items():
            if self.subject.startswith(beginning) and not self.is_by_hand:
                return other_way
        return None

    def require_reversible(self) -> None:
        if self.other_way:
            raise VaultError("cannot_undo", f'"{self.subject}" cannot be undone', self.other_way)


def own_writes(tree: WorkTree) -> Iterator[Write]:
    """Yield what was written here and has not been taken back, except by the background job."""
    log = list(map(_parse, tree.git.items("log", *_FORMAT, "--date-order", "--no-merges", "HEAD")))
    known = {write.commit: write for write in log}
    last_used = machine_names(tree)
    committed_by_hand = _committed_by_hand(tree)
    taken_back = set()
    unnamed = 0  # how many were taken back under an id that signing or a purge has since changed
    for write in log:
        lines = write.message.split("\n")
        is_of_this_clone = write.time.timestamp() <= last_used.get(write.machine, -1)
        is_own = is_of_this_clone or write.commit in committed_by_hand
        is_unasked = UNATTENDED in lines or write.subject.startswith(_HOUSEKEEPING)
        takes_back = _TAKES_BACK.search(write.message)
        if write.commit in taken_back:
            continue
        if takes_back and write.is_by_hand and _outlasts_a_revert(known.get(takes_back[1])):
            continue
        if takes_back:
            taken_back.add(takes_back[1])
            if is_own and takes_back[1] not in known:
                unnamed += 1
        elif not is_own or is_unasked:
            continue
        elif unnamed:
            unnamed -= 1
        else:
            yield write


def write_named(tree: WorkTree, revision: str) -> Write | None:
    """Return any commit of the vault's branch, by the start of its id."""
    commit = tree.git.commit_id(revision)
    if not commit or not commit.startswith(revision) or not tree.git.is_ancestor(commit, "HEAD"):
        return None
    return _parse(tree.git.items("log", *_FORMAT, "-1", commit)[0])


def _outlasts_a_revert(write: Write | None) -> bool:
    """Whether a write left an approval or a tombstone, which a sync puts back."""
    return write is not None and not write.is_by_hand and write.subject.startswith(_PERMANENT)


def _committed_by_hand(tree: WorkTree) -> set[str]:
    """Return the commits that plain git has made here. Only the reflog says where that was."""
    options = ("--walk-reflogs", "--no-show-signature", "--format=%H %gs")
    commits = set()
    for line in (tree.git.try_run("log", *options, "HEAD") or "").split("\n"):
        commit, _, move = line.partition(" ")
        if move.startswith(("commit", "cherry-pick", "revert")):
            commits.add(commit)
    return commits


def _parse(entry: str) -> Write:
    header, _, message = entry.partition("\n")
    commit, stamp, *parents = header.split()
    return Write(commit, from_timestamp(int(stamp)), parents, message)
