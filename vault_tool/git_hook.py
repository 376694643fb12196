"""What the git hooks run. It stays clear of the command-line framework, to keep commits quick."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.background import request_job
from vault_tool.memory.display import harmless
from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.memory.vault_rules import all_faults
from vault_tool.store import githooks
from vault_tool.store.checks import range_faults, staged_faults
from vault_tool.store.repository import Repository
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.remote import ALREADY_CHECKED


def run_git_hook(arguments: list[str]) -> int:
    name = arguments[0] if arguments else ""
    try:
        if name in ("pre-commit", "pre-merge-commit"):
            return _run_framework()
        if name in githooks.AFTERWARDS:
            return _follow(name)
        faults = list(_CHECKS[name]())
    except VaultError as error:
        print(f"vault-tool: {error.message}\nfix: {error.fix}", file=sys.stderr)
        return int(name not in githooks.AFTERWARDS)
    for fault in faults:
        sys.stderr.buffer.write(harmless(f"{fault}\n").encode())
    return int(bool(faults))


def _run_framework() -> int:
    """With `--files` the framework does not stash; a stash can erase another process's write."""
    from pre_commit.main import main

    repository = Repository.of_running_hook()
    staged = repository.git.paths("diff", "--cached", "--name-only", "-z", "--diff-filter=d")
    files = [f"./{path}" for path in staged or [".gitattributes"]]
    config = githooks.accepted_config(repository.git_dir)
    return int(main(["run", "--config", str(config), "--files", *files]))


def _follow(name: str) -> int:
    from vault_tool.workspace import Workspace

    root = Path.cwd()
    if (
        (root / ".git").is_dir() and not any((root / ".git").glob("rebase-*"))
    ) or name == "post-rewrite":
        Workspace(root).refresh()
        if name != "post-checkout":
            request_job(root)
    return 0


def _staged() -> Iterator[Fault]:
    repository = Repository.of_running_hook()
    yield from staged_faults(repository)
    if (repository.state / "held.json").exists():
        changed = repository.staged().differing(repository.at(repository.head()))
        yield from WorkTree(repository.git_dir.parent).unmerged_faults(changed)


def _any_repository() -> Iterator[Fault]:
    """With nothing staged, as under `pre-commit run --all-files`, every fault counts."""
    repository = Repository.of_running_hook()
    staged = repository.staged()
    is_commit = staged.files != repository.at(repository.head()).files
    for fault in staged_faults(repository) if is_commit else all_faults(staged.contents):
        if POLICY_FILE not in staged.files:  # `check` knows a vault by that file
            fault = fault._replace(
                fix=fault.fix.replace(RUN_AUTOFIX, f"echo 'format = 1' > vault.toml; {RUN_AUTOFIX}")
            )
        yield fault


def _pushed() -> Iterator[Fault]:
    if os.environ.get(ALREADY_CHECKED):
        return
    repository = Repository.of_running_hook()
    for line in sys.stdin.buffer:
        _, new, _, old = line.decode(errors="replace").split()
        if tip := repository.git.commit_id(new):
            base = repository.git.ask("merge-base", old, tip)
            base = base or repository.git.ask("merge-base", "refs/remotes/origin/main", tip)
            yield from range_faults(
                repository, base, tip, *filter(None, [repository.git.commit_id(old)])
            )


def _received() -> Iterator[Fault]:
    repository = Repository.of_running_hook()
    for line in sys.stdin.buffer:
        old, new, ref = line.decode(errors="replace").split()
        before, tip = repository.git.commit_id(old), repository.git.commit_id(new)
        if (
            ref == "refs/heads/main"
            and before
            and not (tip and repository.git.is_ancestor(before, tip))
        ):
            yield Fault(ref, 1, "deleted", "this push would drop commits", "vault-tool sync")
        elif tip:
            yield from range_faults(repository, before, tip, "--all")


_CHECKS = {
    "staged": _staged,
    "any-repository": _any_repository,
    "pre-push": _pushed,
    "pre-receive": _received,
}
