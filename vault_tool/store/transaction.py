"""The tool's own writes: under the vault lock, validated in process, one commit each."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import tomlkit

from vault_tool.errors import VaultError
from vault_tool.memory.encoding import decode
from vault_tool.memory.faults import Fault
from vault_tool.memory.layout import Changes
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.policy import FORMAT, POLICY_FILE
from vault_tool.memory.record import Memory, as_successor, closed
from vault_tool.memory.vault_rules import new_faults
from vault_tool.store import journal
from vault_tool.store.commits import write_commit
from vault_tool.store.locks import locked
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree

_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply")


class Transaction:
    """Reads see the last commit with the valid hand edits on top; those it touches join it."""

    def __init__(self, tree: WorkTree) -> None:
        self.tree = tree
        self.message = "Update the vault"
        self.changes: Changes = {}
        self._parent = tree.head()
        self._head, self._working = tree.at(self._parent), tree.working()
        require_known_format(self._head, self._working)
        edited = self._working.differing(self._head)
        faults = [*self._working.contents.file_faults, *tree.unmerged_faults(edited)]
        self._unfit = {fault.path: fault for fault in faults}
        valid = [p for p in edited if p in self._working.files and p not in self._unfit]
        self.view = self._head.taking(self._working, valid)
        self.contents = self.view.contents

    def memory(self, memory_id: str) -> Memory:
        path = self.contents.paths.get(memory_id)
        if path and path not in self.changes:
            return self.view.memory(memory_id)
        suffix = f"/{memory_id}.md"
        path = path or next(p for p in self.changes if p.endswith(suffix))
        return parse(self.changes[path] or b"")

    def put(self, memory: Memory) -> Memory:
        self.changes[memory.path] = render(memory)
        return memory

    def fault_in(self, memory: Memory) -> Fault | None:
        """Why this one memory could not be committed, for writers that go on without it."""
        faults = self.view.check_new(memory.path, render(memory)).faults
        allowed = self.view.policy.allowed_secrets
        own = next((fault for fault in faults if fault.fingerprint not in allowed), None)
        if not own and (unfit := self._unfit.get(memory.path)):
            return unfit._replace(message=f"{unfit.path} needs mending first: {unfit.message}")
        return own

    def add(self, memory: Memory, replaces: Iterable[str] = ()) -> Memory:
        """Write a new memory and close those it replaces. It never takes an id that was used."""
        ends = set(replaces)
        while True:
            olds = [self.memory(i) for i in sorted(ends) if i in self.contents.memories]
            new = as_successor(replace(memory, supersedes=tuple(sorted(ends))), olds)
            if new.source or new.id not in self.contents:
                break
            ends |= self.contents.to_supersede(new.id)
        for old in olds:
            self.put(closed(old, new.valid_from))
        return self.put(new)

    def retire(self, memory_id: str, when: datetime, reason: str) -> Memory:
        return self.put(closed(self.memory(memory_id), when, reason))

    @contextmanager
    def policy(self) -> Iterator[Any]:
        """``vault.toml`` to change in place; its comments are kept."""
        document = tomlkit.parse(decode(self.view.read(POLICY_FILE)))
        yield document
        self.changes[POLICY_FILE] = tomlkit.dumps(document).encode()

    def commit(self) -> None:
        if not self.changes:
            return
        if blocked := [fault for path, fault in self._unfit.items() if path in self.changes]:
            message = "this would overwrite a file that needs mending first:\n" + str(blocked[0])
            raise VaultError("invalid", message, "vault-tool check")
        target = self._head.with_changes(self.changes)
        if faults := new_faults(target.contents, self._head.contents):
            raise refusal(faults)
        seen = {path: self._working.oid(path) for path in self.changes}
        if target.files != self._head.files:
            commit(self.tree, self._parent, target, self.message, seen)
        elif self._parent and any(seen[path] != target.oid(path) for path in seen):
            journal.advance(self.tree, self._parent, self._parent, seen)


@contextmanager
def exclusive(tree: WorkTree) -> Iterator[None]:
    """Hold the vault lock, on a vault that no crash or git command has left half way."""
    with locked(tree.state, "vault"):
        if journal.is_interrupted(tree):
            journal.recover(tree)
        if is_mid_merge(tree):
            message = "a git merge or rebase is unfinished in the vault"
            raise VaultError("unfinished_merge", message, "vault-tool resolve")
        if not (tree.git_dir / "HEAD").read_bytes().startswith(b"ref:"):
            raise VaultError(
                "branch", "the vault is on no branch", f"git -C {tree.root} switch main"
            )
        yield


@contextmanager
def transaction(tree: WorkTree) -> Iterator[Transaction]:
    with exclusive(tree):
        pending = Transaction(tree)
        yield pending
        pending.commit()


def recover_if_idle(tree: WorkTree) -> None:
    """For readers, which never wait: a writer that holds the lock recovers by itself."""
    if journal.is_interrupted(tree):
        with suppress(VaultError, OSError), locked(tree.state, "vault", wait=0):
            journal.recover(tree)


def commit(
    tree: WorkTree, parent: str | None, target: Snapshot, message: str, seen: dict[str, str | None]
) -> str:
    new = write_commit(tree, target, message, [parent] if parent else [])
    journal.advance(tree, parent, new, seen)
    return new


def is_mid_merge(tree: WorkTree) -> bool:
    return any((tree.git_dir / name).exists() for name in _UNFINISHED)


def require_known_format(*snapshots: Snapshot) -> None:
    newest = max(snapshot.policy.format for snapshot in snapshots)
    if newest > FORMAT:
        message = f"the vault has format {newest}, and this release writes only format {FORMAT}"
        raise VaultError("newer_format", message, "upgrade vault-tool on this machine")


def refusal(faults: list[Fault]) -> VaultError:
    """For text that was never saved, so the fixes that mend a file do not apply."""
    message = "\n".join(f"{fault.rule}: {fault.message}" for fault in faults)
    first = faults[0]
    fix = "correct it and try again" if "check --fix" in first.fix else first.fix
    return VaultError(first.rule, message, fix)
