"""The tool's own writes: under the vault lock, validated in process, one commit each."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.state import NO_WAIT, Lock, is_read_only_vault
from vault_tool.memory.audience import is_stricter
from vault_tool.memory.contents import Contents
from vault_tool.memory.encoding import decode
from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.file_rules import CheckedMemory
from vault_tool.memory.layout import Changes
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.memory.record import Memory, as_successor, closed
from vault_tool.memory.times import Clock, from_timestamp
from vault_tool.memory.vault_rules import new_faults
from vault_tool.store import journal, team
from vault_tool.store.as_meant import in_standard_form, under_their_own_names
from vault_tool.store.commits import write_commit
from vault_tool.store.git import BRANCH
from vault_tool.store.hidden import Hidden
from vault_tool.store.preconditions import (
    require_git_at_rest,
    require_known_format,
)
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.worktree import WorkTree

_LARGEST_CLOCK_DIFFERENCE = timedelta(days=1)


class Transaction:
    """One commit in the making. A writer fills ``changes`` and sets ``message``.

    ``view`` and ``contents`` show the last commit with the valid hand edits on top, and not the
    changes so far. A hand edit joins the commit only if the transaction touches its file.
    """

    def __init__(self, tree: WorkTree, on_top_of: Snapshot | None = None) -> None:
        """With ``on_top_of``, it only plans changes to that snapshot, and is never committed."""
        self.tree = tree
        self.now = tree.clock()
        self.message = "Update the vault"
        self.changes: Changes = {}
        self._last_rendered: tuple[Memory, bytes] | None = None
        self._parent = tree.head()
        self._committed = tree.snapshot_at(self._parent)
        self._working = tree.working_snapshot()
        require_known_format(self._committed, self._working)
        as_meant = self._working.with_changes(in_standard_form(self._working))
        edited = as_meant.paths_differing_from(self._committed)
        faults = as_meant.contents.file_faults + tree.unmerged_faults(edited)
        self._faults_by_path = {fault.path: fault for fault in faults}
        valid_edits = [
            path for path in edited if path in as_meant.files and path not in self._faults_by_path
        ]
        with_edits = self._committed.with_paths_from(as_meant, valid_edits)
        self.view = on_top_of or _as_it_counts(tree, with_edits)
        self.contents = self.view.contents

    def memory(self, memory_id: str) -> Memory:
        """Read a memory as this transaction has left it so far."""
        path = self.contents.paths.get(memory_id)
        if path is None:  # this transaction added the memory
            path = next(path for path in self.changes if path.endswith(f"/{memory_id}.md"))
        if path in self.changes:
            return parse(self.changes[path] or b"")
        return self.view.memory(memory_id)

    def planned_contents(self) -> Contents:
        return self.view.with_changes(self.changes).contents

    def put(self, memory: Memory) -> Memory:
        """Write a memory under the id that it has."""
        self.changes[memory.path] = self.rendered(memory)
        return memory

    def rendered(self, memory: Memory) -> bytes:
        """Return a memory's file. An import asks three times: to check, to write and to record."""
        if not self._last_rendered or self._last_rendered[0] != memory:
            self._last_rendered = memory, render(memory)
        return self._last_rendered[1]

    def take_as_checked(self, result: CheckedMemory) -> Memory:
        """Return the memory, which will not have to be rendered and checked again."""
        self._last_rendered = result.memory, result.data
        self.view.add_check(result)
        return result.memory

    def add(self, memory: Memory, superseded_ids: Iterable[str] = ()) -> Memory:
        """Write a new memory, and close the memories that it replaces.

        The id is derived from the title and from what the memory supersedes. If that id is taken,
        the memory also supersedes the latest version of the id's holder, which changes the id.
        An imported memory is the exception: its id comes from its source, and stays even if taken.
        """
        replaced = set(superseded_ids)
        while True:
            ids = sorted(replaced)
            self._correct_future_starts(ids)
            olds = [self.memory(old_id) for old_id in self.contents.memories_among(ids)]
            new = as_successor(replace(memory, supersedes=tuple(ids)), olds)
            holder = self.contents.tombstone_of(new.id) or new.id
            if new.source or holder not in self.contents:
                break
            replaced |= self.contents.to_supersede(holder)
        for old in olds:
            self.put(closed(old, new.valid_from))
        for old in olds:
            if is_stricter(new.privacy, old.privacy):
                self.tighten(self.contents.with_predecessors(old.id), new.privacy)
        return self.put(new)

    def tighten(self, ids: Iterable[str], level: str) -> None:
        """Raise the privacy of these memories to ``level``, where it is lower."""
        for memory_id in self.contents.memories_among(ids):
            memory = self.memory(memory_id)
            if is_stricter(level, memory.privacy):
                self.put(replace(memory, privacy=level))

    def retire(self, memory_id: str, reason: str) -> Memory:
        self._correct_future_starts([memory_id])
        return self.put(closed(self.memory(memory_id), self.now, reason))

    def _correct_future_starts(self, ids: Iterable[str]) -> None:
        """Let memories that are about to end start now, if a mistyped date has them start later.

        A date no later than the file's commits came from another machine's clock, and stays.
        """
        for memory_id in self.contents.memories_among(ids):
            memory = self.memory(memory_id)
            if memory.valid_from <= self.now + _LARGEST_CLOCK_DIFFERENCE:
                continue
            stamps = self.tree.git.run("rev-list", "--timestamp", "HEAD", "--", memory.path).split()
            last_commit = from_timestamp(max(map(int, stamps[::2]), default=0))
            if memory.valid_from <= last_commit + _LARGEST_CLOCK_DIFFERENCE:
                continue
            for old_id in self.contents.memories_among(self.contents.with_predecessors(memory_id)):
                old = self.memory(old_id)
                self.put(closed(replace(old, valid_from=min(old.valid_from, self.now)), self.now))

    def fault_in(self, memory: Memory) -> Fault | None:
        """Return a fault that would stop this memory from being committed, or None.

        A writer of many memories uses this to skip a faulty one and go on.
        """
        for fault in self.view.check_new(memory.path, self.rendered(memory)).faults:
            is_stored = fault.fingerprint in self._committed.contents.stored_secrets()
            if not is_stored and fault.fingerprint not in self.view.policy.allowed_secrets:
                return fault
        in_the_way = self._faults_by_path.get(memory.path)
        if in_the_way:
            message = f"{in_the_way.path} needs mending first: {in_the_way.message}"
            return in_the_way._replace(message=message)
        return None

    @contextmanager
    def editing_policy(self) -> Iterator[Any]:
        """Yield `vault.toml` to change in place. Its comments are kept."""
        import tomlkit  # slow to import, and few writes change the policy

        data = self.changes.get(POLICY_FILE) or self.view.read(POLICY_FILE)
        document = tomlkit.parse(decode(data))
        yield document
        self.changes[POLICY_FILE] = tomlkit.dumps(document).encode()

    def allow_secrets(self, fingerprints: Iterable[str]) -> None:
        """Record in `vault.toml` that these findings of the secret check are false alarms."""
        new = set(fingerprints)
        if new:
            new -= self.view.with_changes(self.changes).policy.allowed_secrets
        if new:
            with self.editing_policy() as document:
                document.setdefault("allowed_secrets", []).extend(sorted(new))

    def allow_old_false_alarms(self) -> None:
        """Keep the changed files valid for machines that still have format 1's secret check."""
        fingerprints: set[str] = set()
        for path, data in self.changes.items():
            if data:
                fingerprints.update(self.view.check_new(path, data).old_false_alarms)
        self.allow_secrets(fingerprints)

    def commit(self) -> None:
        """Validate the changes and commit them. Raises VaultError if they would add a fault."""
        if not self.changes:
            return
        self.allow_old_false_alarms()
        for path, fault in self._faults_by_path.items():
            if path in self.changes:
                message = f"this would overwrite a file that needs mending first:\n{fault}"
                raise VaultError("invalid", message, "vault-tool check")
        changes = self.changes
        if self.view.is_team:
            changes = team.keep_own_records(self.tree, changes)
        target = self._committed.with_changes(changes)
        faults = new_faults(target.contents, self._committed.contents)
        if faults:
            raise _refusal_error(faults)
        seen = {path: self._working.oid(path) for path in changes}
        is_on_disk = all(seen[path] == target.oid(path) for path in seen)
        if target.paths_differing_from(self._committed) or not is_on_disk:
            new = commit(self.tree, self._parent, target, self.message, seen)
            if new != self._parent:
                self.tree.last_commit = new


@contextmanager
def exclusive(tree: WorkTree) -> Iterator[None]:
    """Hold the vault lock, after finishing any write that a crash interrupted.

    Raises VaultError if the vault is read-only, or git is in a merge, a rebase or on no branch.
    """
    if is_read_only_vault(tree.root):
        fix = "check its permissions, or write on a machine that may"
        raise VaultError("io", f"the vault at {tree.root} is read-only here", fix)
    with tree.state.locked(Lock.VAULT):
        if journal.is_interrupted(tree):
            journal.recover(tree)
        require_git_at_rest(tree)
        tree.begin_scan()
        Hidden.load(tree.state).with_those_of(tree.committed_snapshot()).save(tree.state)
        yield


@contextmanager
def open_transaction(tree: WorkTree) -> Iterator[Transaction]:
    """Commit what the block changes. If it raises, nothing is written."""
    tree.scan_again()
    with exclusive(tree):
        transaction = Transaction(tree)
        yield transaction
        transaction.commit()


def open_vault_tree(root: Path, clock: Clock) -> WorkTree:
    """Return the work tree of the vault at ``root``. Raises VaultError if it is not a vault."""
    tree = WorkTree(root, clock)
    recover_if_idle(tree)
    if not (root / POLICY_FILE).exists() and POLICY_FILE not in tree.staged_snapshot().files:
        message = f"{root} is not a vault: it has no {POLICY_FILE}"
        raise VaultError("no_vault", message, f"vault-tool init {root}")
    return tree


def current_snapshot(tree: WorkTree) -> Snapshot:
    """Read the vault as it is now, after finishing a write that a crash interrupted."""
    recover_if_idle(tree)
    working = tree.working_snapshot()
    corrections = in_standard_form(working) | under_their_own_names(working)
    return _as_it_counts(tree, working.with_changes(corrections))


def recover_if_idle(tree: WorkTree) -> None:
    """Finish an interrupted write, unless another process holds the vault lock.

    This is for readers, which never wait. A writer that holds the lock recovers by itself.
    """
    if journal.is_interrupted(tree):
        with suppress(VaultError, OSError), tree.state.locked(Lock.VAULT, NO_WAIT):
            journal.recover(tree)


def commit(
    tree: WorkTree, parent: str | None, target: Snapshot, message: str, seen: dict[str, str | None]
) -> str:
    """Commit ``target`` on top of ``parent``, update the vault's folder, and return the commit.

    If ``parent`` has those files already, only the folder changes. ``seen`` is as in
    `journal.advance`.
    """
    if parent and not target.paths_differing_from(tree.snapshot_at(parent)):
        new = parent
    else:
        new = write_commit(tree, target, message, [parent])
    journal.advance(tree, parent, new, seen)
    return new


def _as_it_counts(tree: WorkTree, snapshot: Snapshot) -> Snapshot:
    """Return a snapshot with all that this machine knows beyond its files."""
    hidden = Hidden.load(tree.state)
    if not tree.is_on_main:
        hidden = hidden.with_those_of(tree.snapshot_at(tree.git.commit_id(BRANCH)))
    elif snapshot.unstored:  # it has hand edits
        hidden = hidden.with_those_of(tree.committed_snapshot())
    snapshot = snapshot.with_changes(hidden.corrections_to(snapshot))
    if tree.is_team:
        return team.as_this_reader_has_it(tree, snapshot)
    return snapshot


def _refusal_error(faults: list[Fault]) -> VaultError:
    """Return the error for a write that would add these faults.

    The text was never saved, so advice to run `check --fix` on its file is replaced.
    """
    message = "\n".join(f"{fault.rule}: {fault.message}" for fault in faults)
    first = faults[0]
    fix = "correct it and try again" if RUN_AUTOFIX in first.fix else first.fix
    return VaultError(first.rule, message, fix)
