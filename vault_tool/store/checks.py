"""The rules applied to what is about to be committed, pushed or received."""

import os
from collections.abc import Iterator, Sequence

from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.file_rules import secret_faults
from vault_tool.memory.vault_rules import all_faults, new_faults
from vault_tool.store.autofix import Autofixer
from vault_tool.store.repository import Repository
from vault_tool.store.worktree import WorkTree


def working_faults(tree: WorkTree) -> list[Fault]:
    """Every fault in the folder as it is now, old ones included."""
    head, working = tree.at(tree.head()), tree.working()
    faults = {*all_faults(working.contents), *new_faults(working.contents, head.contents)}
    faults.update(tree.unmerged_faults(working.differing(head)))
    if not any(fault.fix == RUN_AUTOFIX for fault in faults):
        return sorted(faults)
    autofixer = Autofixer(tree, head, working)
    mendable = {path for mending in autofixer.plan() for path in mending.changes}
    return sorted(
        fault._replace(fix=f"by hand: {autofixer.obstacles.get(fault.path, 'correct the file')}")
        if fault.fix == RUN_AUTOFIX and fault.path not in mendable
        else fault
        for fault in faults
    )


def staged_faults(repository: Repository) -> list[Fault]:
    """The faults that the commit in the making would add to those of its parents."""
    # During a clean merge, git names the other parent only in the environment.
    others = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    parents = map(repository.git.commit_id, ["HEAD", "MERGE_HEAD", *others])
    befores = [repository.at(parent).contents for parent in parents if parent]
    return new_faults(repository.staged().contents, *befores)


def range_faults(repository: Repository, old: str | None, new: str, *known: str) -> list[Fault]:
    """New faults at the tip, and secrets in any commit that ``old`` and ``known`` lack."""
    faults = new_faults(repository.at(new).contents, repository.at(old).contents)
    secrets = outgoing_secrets(repository, new, [*known, *filter(None, [old])])
    return [*(fault for fault in faults if fault.rule != "secret"), *secrets]


def outgoing_secrets(repository: Repository, tip: str, known: Sequence[str]) -> list[Fault]:
    allowed = repository.at(tip).policy.allowed_secrets
    faults = {}
    for commit, fault in _secrets_by_commit(repository, [tip, "--not", *known]):
        if fault.fingerprint not in allowed:
            faults[fault.path, fault.fingerprint] = fault._replace(
                message=f"commit {commit[:10]}: {fault.message}",
                fix="vault-tool sync --scrub; or, for a false alarm: "
                f"vault-tool check --allow {fault.fingerprint}",
            )
    return sorted(faults.values())


def _secrets_by_commit(repository: Repository, revisions: list[str]) -> Iterator[tuple[str, Fault]]:
    git = repository.git
    commits = git.run("rev-list", *revisions)
    if not commits:
        return
    # With -c, a merge shows only the files that are in none of its parents.
    options = ("--stdin", "-r", "-z", "-c", "--root", "--raw", "--no-renames", "--no-abbrev")
    items = iter(git.run("diff-tree", *options, stdin=f"{commits}\n".encode()).split("\0"))
    commit = ""
    for item in items:
        if not item.startswith(":"):
            commit = item
            continue
        parents, fields, path = item.count(":"), item.split(), next(items)
        mode, oid = fields[parents], fields[-2]
        if int(mode):
            for fault in repository.empty.check_stored(path, (mode, oid)).faults:
                if fault.rule == "secret":
                    yield commit, fault
    for entry in git.paths("log", "-z", "--no-show-signature", "--format=%H%B", *revisions):
        for fault in secret_faults("(commit message)", entry[40:].encode(errors="replace")):
            yield entry[:40], fault
