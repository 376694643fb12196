"""Runs local git commands. Those that use the network are in `sync.remote`."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.errors import VaultError, disk_full
from vault_tool.machine.files import read_text

BRANCH = "main"
"""The one branch that syncs."""
TRACKING = f"refs/remotes/origin/{BRANCH}"
_OLDEST_GIT = (2, 34)
_FEWEST_FREE_BYTES = 1024 * 1024
# The user's own settings must not start programs here, or leave a commit unflushed.
_CONFIG_OVERRIDES = (
    "core.fsmonitor=false",
    "core.longpaths=true",
    "core.fsync=committed",
    "gc.auto=0",
)


class WrittenFile(NamedTuple):
    commit: str
    path: str
    blob: tuple[str, str]
    """Its mode and its object id."""


class Git:
    def __init__(self, folder: Path, *, in_hook: bool = False) -> None:
        """Prepare to run git in ``folder``.

        Inside a git hook, git's own environment variables say which index and objects to use.
        Elsewhere they are set here, so that inherited values cannot point to another repository.
        """
        try:
            import git
        except ImportError:
            raise VaultError("no_git", "git was not found", "install git 2.34 or later") from None
        self._folder = folder
        self.git_dir = common_git_dir(folder)
        self._git: Any = git.Git(folder)
        if not in_hook:
            self._git.update_environment(
                GIT_DIR=str(own_git_dir(folder)),
                GIT_WORK_TREE=str(folder),
                GIT_COMMON_DIR=str(self.git_dir),
                GIT_INDEX_FILE=str(own_git_dir(folder) / "index"),
                GIT_OBJECT_DIRECTORY=str(self.git_dir / "objects"),
                GIT_LITERAL_PATHSPECS="1",
            )

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        """Return what a command prints. Raises VaultError if it fails."""
        status, output, errors = self._run(args, stdin, env)
        if status:
            if "quota" in errors or is_nearly_full(self._folder):
                raise disk_full()
            raise VaultError("git", f"git {args[0]} failed: {errors}", "vault-tool doctor --fix")
        return output

    def try_run(self, *args: str) -> str | None:
        """Return what a command prints, or None if it fails, which is how git says "not found"."""
        status, output, _ = self._run(args, b"", None)
        if status:
            return None
        return output

    def items(self, *args: str) -> list[str]:
        """Return the items that a command prints with ``-z``."""
        return self.run(*args).split("\0")[:-1]

    def commit_id(self, revision: str) -> str | None:
        commit = revision + "^{commit}"
        return self.try_run("rev-parse", "-q", "--verify", "--end-of-options", commit)

    def branch(self) -> str | None:
        return self.try_run("symbolic-ref", "--short", "HEAD")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.try_run("merge-base", "--is-ancestor", older, newer) is not None

    def files_written_by(self, *revisions: str) -> Iterator[WrittenFile]:
        """Yield each file that these commits add or change, the newest commit first."""
        commits = self.run("rev-list", "--topo-order", *revisions)
        if not commits:
            return
        # With -c, a merge shows only the files that differ from every one of its parents.
        options = ("--stdin", "-r", "-z", "-c", "--root", "--raw", "--no-renames", "--no-abbrev")
        items = iter(self.run("diff-tree", *options, stdin=f"{commits}\n".encode()).split("\0"))
        commit = ""
        for item in items:
            if not item.startswith(":"):
                commit = item
                continue
            # An item is ":<old mode> <new mode> <old id> <new id> <status>", and the path comes
            # next. A merge has one colon, one old mode and one old id for each parent.
            parent_count = item.count(":")
            fields = item.split()
            mode, oid = fields[parent_count], fields[-2]
            path = next(items)
            if mode != "000000":  # this mode marks a deletion
                yield WrittenFile(commit, path, (mode, oid))

    def blob(self, object_id: str) -> bytes:
        """Return a blob's content. Raises ValueError if the repository does not have it."""
        _id, _type, _size, data = self._git.get_object_data(object_id)
        return bytes(data)

    def pack_if_due(self) -> None:
        self.try_run("-c", "gc.auto=2000", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")

    def require_recent(self) -> None:
        if self._git.version_info[:2] < _OLDEST_GIT:
            raise VaultError("no_git", "this git is too old", "install git 2.34 or later")

    def _run(
        self, args: tuple[str, ...], stdin: bytes, env: Mapping[str, str] | None
    ) -> tuple[int, str, str]:
        command = [self._git.GIT_PYTHON_GIT_EXECUTABLE]
        for option in _CONFIG_OVERRIDES:
            command += ["-c", option]
        command += args
        process = self._git.execute(command, as_process=True, istream=subprocess.PIPE, env=env)
        output, errors = process.communicate(stdin)
        text = output.decode(errors="surrogateescape").removesuffix("\n")
        return process.returncode, text, os.fsdecode(errors).strip()


def own_git_dir(folder: Path) -> Path:
    """Return where git keeps a folder's HEAD and index. In a linked worktree, `.git` names it."""
    pointer = read_text(folder / ".git").strip()
    if pointer.startswith("gitdir: "):
        return folder / pointer.removeprefix("gitdir: ")
    return folder / ".git"


def common_git_dir(folder: Path) -> Path:
    """Return the git folder that all the worktrees of a repository share."""
    git_dir = own_git_dir(folder)
    pointer = read_text(git_dir / "commondir").strip()
    if pointer:
        return (git_dir / pointer).resolve()
    return git_dir


def require_sha1(folder: Path) -> None:
    """Refuse a SHA-256 repository, because approvals and caches name files by their SHA-1."""
    config = read_text(common_git_dir(folder) / "config")
    if re.search(r"(?im)^\s*objectformat\s*=\s*sha256", config):
        message = f"{folder} is a SHA-256 repository, and a vault needs git's usual SHA-1"
        fix = f"move its .git folder out of it, then: vault-tool init {folder}"
        raise VaultError("not_a_vault", message, fix)


def is_nearly_full(folder: Path) -> bool:
    """Whether the folder's disk has almost no free space.

    Git reports a full disk in many ways, and sometimes not at all, so callers ask after a failure.
    """
    return shutil.disk_usage(folder).free < _FEWEST_FREE_BYTES
