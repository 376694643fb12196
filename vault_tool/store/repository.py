"""Reads snapshots out of any git repository, a bare one included."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vault_tool.machine.state import LocalState
from vault_tool.memory.times import Clock
from vault_tool.store.check_cache import CheckCache
from vault_tool.store.git import Git
from vault_tool.store.snapshot import Snapshot

_SNAPSHOTS_KEPT = 4
_MERGED, _OUR_SIDE = "0", "2"  # git's numbers for the stages of a file


class Repository:
    """A git repository, with the tool's local state and a cache of recent snapshots."""

    def __init__(self, git: Git, git_dir: Path, clock: Clock) -> None:
        self.git = git
        self.git_dir = git_dir
        self.clock = clock
        self.state = LocalState.of_git_dir(git_dir)
        with suppress(OSError):  # a read-only vault can still be read
            self.state.folder.mkdir(exist_ok=True)
        self.empty_snapshot = Snapshot(git, CheckCache(self.state), clock)
        self._recent: dict[str, Snapshot] = {}

    def head(self) -> str | None:
        return self.git.commit_id("HEAD")

    def committed_snapshot(self) -> Snapshot:
        return self.snapshot_at(self.head())

    def snapshot_at(self, commit: str | None) -> Snapshot:
        """Return the files of a commit, or the empty vault for None.

        ``commit`` must be an object id. Results are cached, so a name such as HEAD would go stale.
        """
        if not commit:
            return self.empty_snapshot
        if commit not in self._recent:
            if len(self._recent) == _SNAPSHOTS_KEPT:
                oldest = next(iter(self._recent))
                del self._recent[oldest]
            self._recent[commit] = self._read_commit(commit)
        return self._recent[commit]

    def staged_snapshot(self) -> Snapshot:
        """Read the staging area. A file that is in conflict counts as our side of it."""
        files = {}
        for line in self.git.items("ls-files", "-z", "--stage"):
            entry, _, path = line.partition("\t")
            mode, oid, stage = entry.split()
            if stage in (_MERGED, _OUR_SIDE):
                files[path] = (mode, oid)
        return replace(self.empty_snapshot, files=files)

    def _read_commit(self, commit: str) -> Snapshot:
        files = {}
        for line in self.git.items("ls-tree", "-rz", commit):
            entry, _, path = line.partition("\t")
            mode, _type, oid = entry.split()
            files[path] = (mode, oid)
        return replace(self.empty_snapshot, files=files)
