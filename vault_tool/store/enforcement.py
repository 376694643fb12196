"""What the git hooks refuse: at a commit, before a push, and on the server.

These run inside a git hook, in a repository that may be bare, or may not be a vault at all.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.state import StateFile
from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.file_rules import secret_faults
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.memory.times import Clock
from vault_tool.memory.vault_rules import all_faults, new_faults
from vault_tool.store.checks import outgoing_purged, outgoing_secrets, range_faults
from vault_tool.store.git import BRANCH, TRACKING, Git
from vault_tool.store.repository import Repository
from vault_tool.store.worktree import WorkTree

_MAIN = f"refs/heads/{BRANCH}"


class RefUpdate(NamedTuple):
    """One ref that a push moves. An id of all zeros means no commit."""

    ref: str
    old: str
    new: str


def repository_of_hook(folder: Path, clock: Clock) -> Repository:
    """Open the repository that git runs a hook in. All its worktrees share one local state."""
    git = Git(folder, in_hook=True)
    git_dir = git.run("rev-parse", "--path-format=absolute", "--git-common-dir")
    return Repository(git, Path(git_dir), clock)


def commit_faults(repository: Repository) -> list[Fault]:
    """Return the faults that the staged commit would add to a vault.

    An edit that would undo what a sync brought counts as a fault too.
    """
    faults = _staged_faults(repository)
    if repository.state.has(StateFile.UNMERGED_EDITS):
        changed = repository.staged_snapshot().paths_differing_from(repository.committed_snapshot())
        tree = WorkTree(repository.git_dir.parent, repository.clock)
        faults += tree.unmerged_faults(changed)
    return faults


def commit_faults_elsewhere(repository: Repository) -> list[Fault]:
    """Return the staged faults of any repository that runs the rules through pre-commit."""
    staged = repository.staged_snapshot()
    is_nothing_staged = staged.files == repository.committed_snapshot().files
    # With nothing staged, as under `pre-commit run --all-files`, every file is checked.
    faults = all_faults(staged.contents) if is_nothing_staged else _staged_faults(repository)
    if POLICY_FILE in staged.files:
        return faults
    # `check` recognises a vault by its `vault.toml`, so the user has to create that file first.
    advice = f"echo 'format = 1' > {POLICY_FILE}; {RUN_AUTOFIX}"
    return [fault._replace(fix=fault.fix.replace(RUN_AUTOFIX, advice)) for fault in faults]


def push_faults(
    repository: Repository, update: RefUpdate, target_has: Sequence[str] = ()
) -> list[Fault]:
    """Return the faults that a push by hand would add to its target.

    Every commit is searched for secrets, except the history of the ref's old value and of the
    commits in ``target_has``. Tracking refs do not count, since they may describe another server.
    """
    git = repository.git
    tip = git.commit_id(update.new)
    faults = _secrets_outside_commits(repository, update)
    if not tip:  # the push deletes the ref, or the ref names no commit
        return faults
    base = git.try_run("merge-base", update.old, tip) or git.try_run("merge-base", TRACKING, tip)
    added = new_faults(repository.snapshot_at(tip).contents, repository.snapshot_at(base).contents)
    faults += [fault for fault in added if fault.rule != "secret"]
    known = [git.commit_id(update.old), *target_has]
    return (
        faults + outgoing_purged(repository, tip, known) + outgoing_secrets(repository, tip, known)
    )


def _secrets_outside_commits(repository: Repository, update: RefUpdate) -> list[Fault]:
    """Find the secrets in a tag's message, and in a file or folder that a ref names directly."""
    git = repository.git
    faults = []
    oid = update.new
    kind = git.try_run("cat-file", "-t", oid)
    while kind == "tag":
        tag = git.blob(oid)
        faults += secret_faults(update.ref, tag.partition(b"\n\n")[2])
        oid = tag.split()[1].decode()  # a tag starts with "object <id>"
        kind = git.try_run("cat-file", "-t", oid)
    if kind == "blob":
        faults += secret_faults(update.ref, git.blob(oid))
    elif kind == "tree":
        for path, blob in repository.snapshot_at(oid).files.items():
            faults += repository.empty_snapshot.check_stored(path, blob).faults
    if not faults:
        return []
    allowed = repository.committed_snapshot().policy.allowed_secrets
    return [
        fault for fault in faults if fault.rule == "secret" and fault.fingerprint not in allowed
    ]


def received_faults(repository: Repository, update: RefUpdate) -> list[Fault]:
    """Return the faults in a push that the server receives. Dropping commits of `main` counts."""
    git = repository.git
    before, tip = git.commit_id(update.old), git.commit_id(update.new)
    if update.ref == _MAIN and before:
        keeps_history = tip and git.is_ancestor(before, tip)
        if not keeps_history:
            message = "this push would drop commits"
            return [Fault(update.ref, 1, "deleted", message, "vault-tool sync")]
    faults = _secrets_outside_commits(repository, update)
    if not tip:
        return faults
    # With "--all", commits that any of the server's refs already has are not searched for secrets.
    return faults + range_faults(repository, before, tip, also_known="--all")


def _staged_faults(repository: Repository) -> list[Fault]:
    """Return the faults that the commit in the making would add to those of its parents."""
    revisions = ["HEAD", "MERGE_HEAD"]
    for name in os.environ:  # during a clean merge, git names the other parent only here
        if name.startswith("GITHEAD_"):
            revisions.append(name.removeprefix("GITHEAD_"))
    parents = [repository.git.commit_id(revision) for revision in revisions]
    earlier_states = [repository.snapshot_at(parent).contents for parent in parents if parent]
    return new_faults(repository.staged_snapshot().contents, *earlier_states)
