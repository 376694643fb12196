"""`vault-tool git-hook STEP`, which the installed git hooks run.

It stays clear of `Vault` and of the command-line framework. A commit has to be quick, and a hook on
a server runs in a bare repository.
"""

import os
import runpy
import sys
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config
from vault_tool.machine.state import StateFile
from vault_tool.memory.display import escape_invisible
from vault_tool.memory.faults import Fault
from vault_tool.store import enforcement, githooks
from vault_tool.store.enforcement import RefUpdate
from vault_tool.store.repository import Repository
from vault_tool.store.transaction import open_vault_tree
from vault_tool.store.worktree import WorkTree

_STAGING_AREA = "GIT_INDEX_FILE"
_HIDDEN_STAGING_AREA = "VAULT_TOOL_GIT_INDEX_FILE"


def run_git_hook(arguments: list[str]) -> int:
    """Return the exit code. Anything but 0 makes git refuse the commit or the push."""
    step = arguments[0] if arguments else ""
    if _HIDDEN_STAGING_AREA in os.environ:
        os.environ[_STAGING_AREA] = os.environ.pop(_HIDDEN_STAGING_AREA)
    try:
        if step in githooks.REINDEXING_HOOKS:
            _after_change(step, Path.cwd())
            return 0
        repository = enforcement.repository_of_hook(Path.cwd(), system_clock)
        if step in ("pre-commit", "pre-merge-commit"):
            return _run_pre_commit(repository)
        faults = _faults(step, repository, arguments[1:])
    except VaultError as error:
        print(f"vault-tool: {error.message}\nfix: {error.fix}", file=sys.stderr)
        return 0 if step in githooks.REINDEXING_HOOKS else 1
    for fault in faults:
        sys.stderr.buffer.write(escape_invisible(f"{fault}\n").encode())
    return 1 if faults else 0


def _run_pre_commit(repository: Repository) -> int:
    """Run the pre-commit framework, whose config calls back here with the step `staged`.

    With `--files` it does not stash. A stash can erase what another process writes meanwhile.
    """
    staged = repository.git.items("diff", "--cached", "--name-only", "-z", "--diff-filter=d")
    if not staged:  # given no file, it would stash after all
        staged = [".gitattributes"]
    config = githooks.accepted_config(repository.git_dir)
    if githooks.runs_only_our_check(config):
        _hide_the_staging_area()
    sys.argv = ["pre-commit", "run", "--config", str(config), "--files"]
    sys.argv += [f"./{path}" for path in staged]
    # Its command line is its only public interface. It runs in this process, because the file
    # names of a large import would not fit on the command line of a new process.
    try:
        runpy.run_module("pre_commit", run_name="__main__")
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0


def _hide_the_staging_area() -> None:
    """Show the framework an empty one. Our own step puts the real one back.

    The framework reads every tracked file's state before and after a check, to see if that changed
    any. Ours changes none. In a large vault the two scans are slow, and they would fail the commit
    for a file that an editor saved in between.
    """
    if _STAGING_AREA in os.environ:
        os.environ[_HIDDEN_STAGING_AREA] = os.environ[_STAGING_AREA]
        os.environ[_STAGING_AREA] += ".none"


def _faults(step: str, repository: Repository, arguments: list[str]) -> list[Fault]:
    if step == "staged":
        return _commit_faults(repository)
    if step == "any-repository":
        return enforcement.commit_faults_elsewhere(repository)
    faults = []
    if step == "pre-push":
        url = arguments[1] if len(arguments) > 1 else ""
        faults = _push_faults(repository, url)
    elif step == "pre-receive":
        for old, new, ref in _lines_from_git():
            faults += enforcement.received_faults(repository, RefUpdate(ref, old, new))
    else:
        raise VaultError("usage", f"{step!r} is not a git hook of ours", "vault-tool hooks install")
    return faults


def _commit_faults(repository: Repository) -> list[Fault]:
    """Check the staged commit. The main worktree's unmerged edits do not concern a linked one."""
    faults = enforcement.commit_faults(repository)
    is_linked_worktree = (Path.cwd() / ".git").is_file()
    if not is_linked_worktree or not repository.state.has(StateFile.UNMERGED_EDITS):
        return faults
    main_tree = WorkTree(repository.git_dir.parent, system_clock)
    unmerged = main_tree.unmerged_faults([fault.path for fault in faults])
    return [fault for fault in faults if fault not in unmerged]


def _push_faults(repository: Repository, url: str) -> list[Fault]:
    """Check each ref of a push. A secret that the target has already does not stop it.

    The target is asked what it has only once a secret is found, since that may need a password.
    """
    faults = []
    target_has = None
    for *_source, new, ref, old in _lines_from_git():  # a source such as `@{1 day ago}` has spaces
        update = RefUpdate(ref, old, new)
        found = enforcement.push_faults(repository, update)
        if any(fault.rule == "secret" for fault in found):
            if target_has is None:
                target_has = _commits_at(repository, url)
            found = enforcement.push_faults(repository, update, target_has)
        faults += found
    return faults


def _commits_at(repository: Repository, url: str) -> list[str]:
    """Return the commits that the refs at an address name, of those that are here too."""
    git = repository.git
    # A rule may send reads of this address to another server, whose answer would not count.
    if not url or git.try_run("ls-remote", "--get-url", "--", url) != url:
        return []
    refs = git.try_run("ls-remote", "--", url) or ""
    ids = "".join(line.split()[0] + "\n" for line in refs.splitlines())
    return git.run(
        "rev-list", "--no-walk", "--ignore-missing", "--stdin", stdin=ids.encode()
    ).split()


def _lines_from_git() -> list[list[str]]:
    return [line.decode(errors="replace").split() for line in sys.stdin.buffer]


def _after_change(step: str, root: Path) -> None:
    """Update the index, which follows the main worktree only.

    In a new linked worktree, make sure instead that it has hooks even if the vault has just moved.
    """
    if (root / ".git").is_dir():
        _reindex(step, root)
    elif step == "post-checkout":
        githooks.record_location(enforcement.repository_of_hook(root, system_clock).git_dir)


def _reindex(step: str, root: Path) -> None:
    is_rebasing = any((root / ".git").glob("rebase-*"))
    if is_rebasing and step != "post-rewrite":
        return
    from vault_tool.workspace import Workspace  # slow to import, and the other steps do without it

    workspace = Workspace(open_vault_tree(root, system_clock), load_config())
    with workspace.tree.scanning_once():
        workspace.tree.begin_scan()
        workspace.index.refresh()
    if step != "post-checkout":
        workspace.request_job()
