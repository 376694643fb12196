"""All files of a vault at one moment: a commit, the staging area, the work tree, or a plan."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from vault_tool.machine.clock import system_clock
from vault_tool.machine.keys import load_keys
from vault_tool.memory.blobs import blob_id
from vault_tool.memory.contents import Contents
from vault_tool.memory.file_rules import CheckedFile, check_file
from vault_tool.memory.layout import Changes
from vault_tool.memory.markdown import parse
from vault_tool.memory.policy import FORMAT, POLICY_FILE, Policy, read_policy
from vault_tool.memory.record import Memory
from vault_tool.store.approvals import Approvals
from vault_tool.store.check_cache import CheckCache
from vault_tool.store.git import Git

FILE, LINK, SUBMODULE = "100644", "120000", "160000"
Blob = tuple[str, str]
"""A file's mode and object id."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    git: Git
    cache: CheckCache
    files: Mapping[str, Blob] = field(default_factory=dict)
    unstored: Mapping[str, bytes] = field(default_factory=dict)
    """Content that git may not have yet, by object id."""
    _approvals: dict[tuple[bytes, ...], Approvals] = field(default_factory=dict, init=False)

    def oid(self, path: str) -> str | None:
        blob = self.files.get(path)
        return blob[1] if blob else None

    def read(self, path: str) -> bytes:
        mode, oid = self.files[path]
        if oid in self.unstored or mode == SUBMODULE:
            return self.unstored.get(oid, b"")
        return self.git.blob(oid)

    def get(self, path: str) -> bytes | None:
        return self.read(path) if path in self.files else None

    def memory(self, memory_id: str) -> Memory:
        memory = parse(self.read(self.contents.paths[memory_id]))
        return replace(
            memory,
            live=self.contents.is_live(memory_id),
            approved=self.approvals.is_approved(memory_id),
        )

    def differing(self, other: "Snapshot") -> list[str]:
        return sorted({path for path, _ in self.files.items() ^ other.files.items()})

    def with_changes(self, changes: Changes, mode: str = FILE) -> "Snapshot":
        if not changes:
            return self
        files, unstored = dict(self.files), dict(self.unstored)
        for path, data in changes.items():
            if data is None:
                files.pop(path, None)
            else:
                oid = blob_id(data)
                files[path], unstored[oid] = (mode, oid), data
        return replace(self, files=files, unstored=unstored)

    def taking(self, other: "Snapshot", paths: list[str]) -> "Snapshot":
        """With these paths as they are in ``other``."""
        if not paths:
            return self
        files = dict(self.files)
        for path in paths:
            if path in other.files:
                files[path] = other.files[path]
            else:
                files.pop(path, None)
        return replace(self, files=files, unstored={**self.unstored, **other.unstored})

    @cached_property
    def policy(self) -> Policy:
        with suppress(KeyError, ValueError):  # the contents reports a bad one
            return read_policy(self.read(POLICY_FILE))
        return Policy()

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.verdicts(), self.policy.allowed_secrets, system_clock)

    @property
    def approvals(self) -> Approvals:
        """A snapshot can outlive a pairing, so the keys are part of what is remembered."""
        keys = tuple(load_keys()) if self.contents.records["approval"] else ()
        if keys not in self._approvals:
            self._approvals[keys] = Approvals(self.contents)
        return self._approvals[keys]

    def verdicts(self) -> dict[str, CheckedFile]:
        newer = self.policy.format > FORMAT
        keys = {path: _key(path, blob, newer) for path, blob in self.files.items()}
        known = self.cache.known
        for path, key in keys.items():
            if key not in known:
                is_link = self.files[path][0] == LINK
                self.cache.note(
                    key, check_file(path, self.read(path), is_link=is_link, is_newer_format=newer)
                )
        self.cache.save()
        return {path: known[key] for path, key in keys.items()}

    def check_stored(self, path: str, blob: Blob) -> CheckedFile:
        """Of any stored version of a file."""
        known = self.cache.known.get(_key(path, blob, False))
        return known or check_file(path, replace(self, files={path: blob}).read(path))

    def check_new(self, path: str, data: bytes) -> CheckedFile:
        key = _key(path, (FILE, blob_id(data)), False)
        if key not in self.cache.known:
            self.cache.note(key, check_file(path, data))
        return self.cache.known[key]


def _key(path: str, blob: Blob, newer: bool) -> str:
    return f"{blob[0]}{'+' if newer else ' '}{blob[1]} {path}"
