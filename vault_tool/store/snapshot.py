"""All the files of a vault at one moment.

A snapshot shows a commit, the staging area, the vault's folder, or what a write plans to commit.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from vault_tool.machine.keys import load_keys
from vault_tool.memory.blobs import blob_id
from vault_tool.memory.contents import Contents
from vault_tool.memory.file_rules import MAX_FILE_BYTES, CheckedFile, CheckedMemory, check_file
from vault_tool.memory.layout import Changes, kind_of
from vault_tool.memory.markdown import parse
from vault_tool.memory.packed_dict import PackedDict
from vault_tool.memory.plain_files import OnDemand
from vault_tool.memory.policy import DEFAULT_VAULT, FORMAT, POLICY_FILE, Policy, read_policy
from vault_tool.memory.record import Memory
from vault_tool.memory.times import Clock
from vault_tool.store.approvals import Approvals
from vault_tool.store.baseline import NO_BASELINE, Baseline, Blob
from vault_tool.store.check_cache import CheckCache
from vault_tool.store.git import Git

FILE = "100644"
LINK = "120000"
SUBMODULE = "160000"


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An immutable map of a vault's paths to git blobs, whose content is read on demand.

    ``with_changes`` and ``with_paths_from`` return new snapshots, and write nothing to disk.
    """

    git: Git
    cache: CheckCache
    clock: Clock
    files: PackedDict[Blob] = field(default_factory=PackedDict)
    """The files of the baseline, with changes on top."""
    baseline: Baseline = NO_BASELINE
    unstored: Mapping[str, bytes] = field(default_factory=dict)
    """Content that git may not have yet, by object id."""
    vault: str = DEFAULT_VAULT
    authors: Mapping[str, str] = field(default_factory=dict)
    """In a team vault: who last changed each file, by its path."""
    is_team: bool = False
    _approvals: dict[tuple[bytes, ...], Approvals] = field(default_factory=dict, init=False)

    def oid(self, path: str) -> str | None:
        """Return the file's object id, or None if there is no such file."""
        if path not in self.files:
            return None
        _mode, oid = self.files[path]
        return oid

    def is_link(self, path: str) -> bool:
        mode, _oid = self.files[path]
        return mode == LINK

    def read(self, path: str) -> bytes:
        mode, oid = self.files[path]
        if oid in self.unstored:
            return self.unstored[oid]
        if mode == SUBMODULE:
            return b""
        return self._read_from_the_folder(path, oid) or self.git.blob(oid)

    def get(self, path: str) -> bytes | None:
        """Return the file's content, or None if there is no such file."""
        if path not in self.files:
            return None
        return self.read(path)

    def memory(self, memory_id: str) -> Memory:
        """Parse a memory's file, and fill in whether the memory is live and approved."""
        path = self.contents.paths[memory_id]
        return replace(
            parse(self.read(path)),
            privacy=self.contents.memories[memory_id].privacy,  # a later version may be stricter
            vault=self.vault,
            author=self.authors.get(path),
            live=self.contents.is_live(memory_id),
            approved=self.approvals.is_approved(memory_id),
        )

    def memories(self, ids: Iterable[str]) -> list[Memory]:
        return [self.memory(memory_id) for memory_id in ids]

    def paths_differing_from(self, other: "Snapshot") -> list[str]:
        """Return the paths that differ between the two snapshots, or that only one of them has."""
        return self.files.keys_differing_from(other.files)

    def with_changes(self, changes: Changes, mode: str = FILE) -> "Snapshot":
        blobs: dict[str, Blob | None] = dict.fromkeys(changes)
        unstored = {}
        for path, data in changes.items():
            if data is not None:
                oid = blob_id(data)
                blobs[path] = (mode, oid)
                unstored[oid] = data
        return self.with_blobs(blobs, unstored)

    def with_paths_from(self, other: "Snapshot", paths: list[str]) -> "Snapshot":
        """Return this snapshot with these paths as they are in ``other``."""
        return self.with_blobs({path: other.files.get(path) for path in paths}, other.unstored)

    def with_blobs(
        self, blobs: Mapping[str, Blob | None], unstored: Mapping[str, bytes] | None = None
    ) -> "Snapshot":
        """Return this snapshot with other blobs at some paths. None removes a file."""
        if not blobs:
            return self
        files = self.files.copy()
        for path, blob in blobs.items():
            if blob:
                files[path] = blob
            else:
                files.pop(path, None)
        unstored = {**self.unstored, **(unstored or {})}
        return replace(self, files=files, unstored=unstored)

    @cached_property
    def policy(self) -> Policy:
        try:
            return read_policy(self.read(POLICY_FILE))
        except (KeyError, ValueError):  # the rules report a missing or invalid one
            return Policy()

    @cached_property
    def contents(self) -> Contents:
        baseline, changed = self.baseline, self.files.changed_keys()
        if self._is_newer_format:  # the baseline was checked by other rules
            baseline, changed = NO_BASELINE, list(self.files)
        to_read = [path for path in {*changed, *baseline.notable} if path in self.files]
        self.cache.load([self._key_of(path) for path in to_read])
        contents = Contents(
            OnDemand(self.files, self._check),
            baseline.plain.without(changed),
            to_read,
            self.policy.allowed_secrets,
            self.clock,
        )
        self.cache.save()
        return contents

    @property
    def approvals(self) -> Approvals:
        """The approvals that this machine's keys can verify.

        Pairing with another machine changes the keys, perhaps while this snapshot is in use, so the
        result is cached for each set of keys.
        """
        keys: tuple[bytes, ...] = ()
        if self.contents.records["approval"]:
            keys = tuple(load_keys())
        if keys not in self._approvals:
            self._approvals[keys] = Approvals(self.contents, keys, self.git.git_dir)
        return self._approvals[keys]

    def check_stored(self, path: str, blob: Blob) -> CheckedFile:
        """Apply the rules to any version of a file that git has."""
        known = self.cache.get(_cache_key(path, blob))
        if known:
            return known
        only_this_version = replace(self, files=PackedDict()).with_blobs({path: blob})
        return check_file(path, only_this_version.read(path))

    def check_new(self, path: str, data: bytes) -> CheckedFile:
        """Apply the rules to a file that is about to be written."""
        key = _cache_key(path, (FILE, blob_id(data)))
        checked = self.cache.get(key)
        if not checked:
            checked = check_file(path, data)
            self.cache.add(key, checked)
        return checked

    def add_check(self, result: CheckedMemory) -> None:
        """Keep the result of a check that was made elsewhere, for `check_new` to find."""
        self.cache.add(_cache_key(result.memory.path, (FILE, blob_id(result.data))), result.checked)

    def as_baseline(self, commit: str) -> Baseline:
        """Describe the commit that this snapshot shows."""
        if self._is_newer_format:
            return NO_BASELINE
        return Baseline(commit, self.files, *self.contents.plain_and_notable())

    def drop_other_checks(self) -> None:
        """Leave in the cache of checked files only those that this snapshot has."""
        self.cache.keep_only({_cache_key(path, blob) for path, blob in self.files.items()})

    def _read_from_the_folder(self, path: str, oid: str) -> bytes | None:
        """Return the file on disk if it is this very version. That is quicker than to ask git."""
        file = os.path.join(self.git.folder, path)
        if kind_of(path) != "memory" or not os.path.isfile(file):
            return None
        with suppress(OSError), open(file, "rb", buffering=0) as opened:
            size = os.fstat(opened.fileno()).st_size  # to ask for more would allocate more
            data = opened.read(min(size, MAX_FILE_BYTES))
            if blob_id(data) == oid:
                return data
        return None

    @cached_property
    def _is_newer_format(self) -> bool:
        return self.policy.format > FORMAT

    def _key_of(self, path: str) -> str:
        return _cache_key(path, self.files[path], self._is_newer_format)

    def _check(self, path: str) -> CheckedFile:
        key = self._key_of(path)
        checked = self.cache.get(key)
        if not checked:
            data, is_link = self.read(path), self.is_link(path)
            checked = check_file(path, data, is_link=is_link, is_newer_format=self._is_newer_format)
            self.cache.add(key, checked)
        return checked


def _cache_key(path: str, blob: Blob, is_newer_format: bool = False) -> str:
    mode, oid = blob
    # A file is checked differently in a vault of a newer format, so that result has its own key.
    separator = "+" if is_newer_format else " "
    return f"{mode}{separator}{oid} {path}"
