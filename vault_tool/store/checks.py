"""Applies the rules to the folder as it is now, or to a range of commits."""

from collections.abc import Iterator, Sequence

from vault_tool.errors import VaultError
from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.file_rules import secret_faults
from vault_tool.memory.ids import purged_id
from vault_tool.memory.layout import id_in_path
from vault_tool.memory.vault_rules import all_faults, new_faults
from vault_tool.store.autofix import Autofixer, changes_of
from vault_tool.store.git import BRANCH, TRACKING
from vault_tool.store.repository import Repository
from vault_tool.store.worktree import WorkTree

_COMMIT_ID_LENGTH = 40


def working_faults(tree: WorkTree) -> list[Fault]:
    """Return every fault in the folder as it is now, old ones included."""
    committed, working = tree.committed_snapshot(), tree.working_snapshot()
    faults = set(all_faults(working.contents))
    faults.update(new_faults(working.contents, committed.contents))
    faults.update(tree.unmerged_faults(working.paths_differing_from(committed)))
    if not any(fault.fix == RUN_AUTOFIX for fault in faults):
        return sorted(faults)
    # Send the user to `check --fix` only for what it can really repair.
    autofixer = Autofixer(tree, committed, working)
    repairable = changes_of(autofixer.plan())
    advised = []
    for fault in faults:
        if fault.fix == RUN_AUTOFIX and fault.path not in repairable:
            obstacle = autofixer.obstacles.get(fault.path, "correct the file")
            fault = fault._replace(fix=f"by hand: {obstacle}")
        advised.append(fault)
    return sorted(advised)


def faults_since(repository: Repository, revision: str) -> list[Fault]:
    """Check the commits after ``revision``, as a CI job does for a push."""
    old = repository.git.commit_id(revision)
    is_first_push = not revision.strip("0")  # hosts give all zeros for a branch's first push
    if not old and not is_first_push:
        message = f"{revision} is not a commit here"
        raise VaultError("usage", message, "fetch the whole history first")
    return range_faults(repository, old, repository.git.run("rev-parse", "HEAD"))


def range_faults(
    repository: Repository, old: str | None, new: str, also_known: str | None = None
) -> list[Fault]:
    """Return the faults that ``new`` adds to ``old``, and the secrets in the commits between.

    Commits that the revision ``also_known`` has are not searched for secrets.
    """
    at_the_tip = new_faults(
        repository.snapshot_at(new).contents, repository.snapshot_at(old).contents
    )
    faults = [fault for fault in at_the_tip if fault.rule != "secret"]
    known = [also_known, old]
    faults += outgoing_purged(repository, new, known)
    return faults + outgoing_secrets(repository, new, known)


def outgoing_purged(repository: Repository, tip: str, known: Sequence[str | None]) -> list[Fault]:
    """Find the files of purged memories in the commits that ``known`` revisions do not have."""
    purged: set[str] = set()
    for revision in (tip, TRACKING, BRANCH):
        contents = repository.snapshot_at(repository.git.commit_id(revision)).contents
        purged |= contents.purge_tombstones()
    if not purged:
        return []
    faults = []
    for file in repository.git.files_written_by(tip, "--not", *filter(None, known)):
        memory_id = id_in_path(file.path)
        if memory_id not in purged and purged_id(memory_id) in purged:
            message = f"commit {file.commit[:10]} has a memory that was purged"
            faults.append(Fault(file.path, 1, "purged", message, "vault-tool sync --accept-purge"))
    return faults


def outgoing_secrets(repository: Repository, tip: str, known: Sequence[str | None]) -> list[Fault]:
    """Find the secrets in the commits of ``tip`` that none of the ``known`` revisions has."""
    revisions = [tip, "--not"] + [revision for revision in known if revision]
    allowed = repository.snapshot_at(tip).policy.allowed_secrets
    faults = {}
    for commit, fault in _secrets_by_commit(repository, revisions):
        if fault.fingerprint not in allowed and not _is_spared(repository, commit, fault):
            faults[fault.path, fault.fingerprint] = fault._replace(
                message=f"commit {commit[:10]}: {fault.message}",
                fix="vault-tool sync --scrub; or, for a false alarm: "
                f"vault-tool check --allow {fault.fingerprint}",
            )
    return sorted(faults.values())


def _is_spared(repository: Repository, commit: str, fault: Fault) -> bool:
    """Whether a secret that only the newer patterns find was stored before they could refuse it.

    The tool commits no new text that has one. So its commit with one is an earlier release's.
    """
    if not fault.spares_stored_text:
        return False
    git = repository.git
    if "\nMachine: " in git.run("show", "-s", "--no-show-signature", "--format=%B", commit):
        return True
    before = repository.snapshot_at(git.commit_id(f"{commit}^"))
    return fault.fingerprint in before.contents.stored_secrets()


def _secrets_by_commit(repository: Repository, revisions: list[str]) -> Iterator[tuple[str, Fault]]:
    git = repository.git
    for commit, path, blob in git.files_written_by(*revisions):
        for fault in repository.empty_snapshot.check_stored(path, blob).faults:
            if fault.rule == "secret":
                yield commit, fault
    for entry in git.items("log", "-z", "--no-show-signature", "--format=%H%B", *revisions):
        commit, message = entry[:_COMMIT_ID_LENGTH], entry[_COMMIT_ID_LENGTH:]
        for fault in secret_faults("(commit message)", message.encode(errors="replace")):
            yield commit, fault
