"""Reads snapshots out of any git repository, a bare one included."""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vault_tool.machine.state import LocalState
from vault_tool.memory.times import Clock
from vault_tool.store.baseline import Blob
from vault_tool.store.check_cache import CheckCache
from vault_tool.store.git import Git
from vault_tool.store.snapshot import Snapshot

_SNAPSHOTS_KEPT = 4
_MOST_CHANGES_TO_A_BASELINE = 200
_RAW_DIFF = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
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
        return self.git.head()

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
        staged = self._from_the_baseline(["diff-index", "--cached"], [], env={})
        if staged:
            return staged
        files = {}
        for line in self.git.items("ls-files", "-z", "--stage"):
            entry, _, path = line.partition("\t")
            mode, oid, stage = entry.split()
            if stage in (_MERGED, _OUR_SIDE):
                files[path] = (mode, oid)
        return self.empty_snapshot.with_blobs(files)

    def renew_baseline(self) -> None:
        """Make the last commit the baseline, if it is far enough from the present one."""
        head, cache = self.head(), self.empty_snapshot.cache
        committed = self.snapshot_at(head)
        most = min(_MOST_CHANGES_TO_A_BASELINE, len(committed.files) // 10)
        if head and (len(committed.files.changed_keys()) > most or not cache.baseline.commit):
            cache.save_baseline(committed.as_baseline(head))
            self._recent.clear()

    def _read_commit(self, commit: str) -> Snapshot:
        snapshot = self._from_the_baseline(["diff-tree"], [commit], self.git.without_staging_area)
        if snapshot:
            return snapshot
        files = {}
        for line in self.git.items("ls-tree", "-rz", commit):
            entry, _, path = line.partition("\t")
            mode, _type, oid = entry.split()
            files[path] = (sys.intern(mode), oid)
        return self.empty_snapshot.with_blobs(files)

    def _from_the_baseline(
        self, diff: list[str], target: list[str], env: dict[str, str]
    ) -> Snapshot | None:
        """Apply a git diff to the baseline.

        Return None if there is no baseline, its commit is gone, or a file is in conflict.
        """
        baseline = self.empty_snapshot.cache.baseline
        if not baseline.commit:
            return None
        output = self.git.try_run(*diff, *_RAW_DIFF, baseline.commit, *target, "--", env=env)
        if output is None:
            return None
        items = output.split("\0")
        blobs: dict[str, Blob | None] = {}
        for entry, path in zip(items[::2], items[1::2], strict=False):
            _old_mode, mode, _old_oid, oid, status = entry.split()
            if status == "U":
                return None
            blobs[path] = None if status == "D" else (sys.intern(mode), oid)
        unchanged = replace(self.empty_snapshot, files=baseline.files, baseline=baseline)
        return unchanged.with_blobs(blobs)
