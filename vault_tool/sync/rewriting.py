"""Rewrites a copy of a vault's history without some memories, by running git-filter-repo."""

import os
import re
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.files import remove_folder
from vault_tool.machine.processes import clean_environment
from vault_tool.machine.state import StateFile
from vault_tool.memory.ids import PURGED
from vault_tool.store.worktree import WorkTree

_REWRITTEN = "refs/vault-tool/rewritten/"


@contextmanager
def rewritten(
    tree: WorkTree,
    refs: Mapping[str, str],
    paths: Collection[str],
    ids: Collection[str],
    titles: Collection[str],
) -> Iterator[dict[str, str]]:
    """Yield the new object id for each of ``refs``, which maps ref names to object ids.

    The new history lacks ``paths``. It has ``ids`` in no file, and neither those nor ``titles`` in
    any commit message. The vault's own refs do not move. Needs the sync lock.
    """
    folder = tree.state.path(StateFile.PURGING)
    remove_folder(folder)
    copy = folder / "copy.git"
    copy.mkdir(parents=True)
    try:
        _run(copy, "git", "init", "--quiet", "--bare", "--object-format=sha1")
        (copy / "objects/info/alternates").write_bytes(bytes(tree.git_dir.resolve() / "objects"))
        for ref, oid in refs.items():
            _run(copy, "git", "update-ref", ref, oid)
        _filter(copy, paths, ids, titles)
        tree.git.run("fetch", "--quiet", "--no-tags", str(copy), f"+refs/*:{_REWRITTEN}*")
        new = refs_under(tree, _REWRITTEN)
        yield {ref: new.get(ref.removeprefix("refs/"), "") for ref in refs}
    finally:
        remove_folder(folder)
        delete_refs_under(tree, _REWRITTEN)


def refs_under(tree: WorkTree, prefix: str) -> dict[str, str]:
    """Return the object id of each ref under a prefix, by the rest of the ref's name."""
    lines = tree.git.run("for-each-ref", "--format=%(refname) %(objectname)", prefix).splitlines()
    return dict(line.removeprefix(prefix).split() for line in lines)


def delete_refs_under(tree: WorkTree, prefix: str) -> None:
    for name in refs_under(tree, prefix):
        tree.git.run("update-ref", "-d", prefix + name)


def _filter(
    copy: Path, paths: Collection[str], ids: Collection[str], titles: Collection[str]
) -> None:
    in_files = [f"literal:{memory_id}==>{PURGED}" for memory_id in ids]
    in_messages = [rf"regex:(?i)(?<!\w){re.escape(title)}(?!\w)==>{PURGED}" for title in titles]
    lines_by_option = {
        "--paths-from-file": [f"literal:{path}" for path in paths],
        "--replace-text": in_files,
        "--replace-message": in_files + in_messages,
    }
    options = ["--force", "--quiet", "--preserve-commit-hashes", "--preserve-commit-encoding"]
    if paths:
        options.append("--invert-paths")
    for option, lines in lines_by_option.items():
        if lines:
            file = copy.parent / option.lstrip("-")
            file.write_bytes("\n".join(lines).encode(errors="surrogateescape"))
            options += [option, str(file)]
    _run(copy, sys.executable, "-P", "-m", "git_filter_repo", *options)


def _run(copy: Path, *command: str) -> None:
    """Run a command in the copy. The user's git settings could change what is exported."""
    env = clean_environment() | {
        "GIT_DIR": ".",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    done = subprocess.run(command, cwd=copy, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        message = f"the history could not be rewritten, and nothing was changed: {said}"
        raise VaultError("git", message, "purge needs git 2.36 or later; then: vault-tool doctor")
