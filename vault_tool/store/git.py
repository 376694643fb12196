"""Runs local git commands. Those that use the network are in `sync.remote`."""

import os
import re
import shutil
import subprocess
import sys
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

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
_ENVIRONMENT = {
    "LANGUAGE": "C",  # some of git's messages are read
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",  # or `git status` would lock the staging area
}
_NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0
Process = subprocess.Popen[bytes]
_Input = bytes | list[bytes]
"""A list of pieces is only for a command that prints nothing until it has read them all."""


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
        if sys.platform == "win32":  # or a `git.exe` in the current project would be run
            os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
        if not shutil.which("git"):
            raise VaultError("no_git", "git was not found", "install git 2.34 or later")
        self.folder = folder
        self.git_dir = common_git_dir(folder)
        self._environment = dict(_ENVIRONMENT)
        self._object_reader: Process | None = None
        if not in_hook:
            self._environment.update(
                GIT_DIR=str(own_git_dir(folder)),
                GIT_WORK_TREE=str(folder),
                GIT_COMMON_DIR=str(self.git_dir),
                GIT_INDEX_FILE=str(own_git_dir(folder) / "index"),
                GIT_OBJECT_DIRECTORY=str(self.git_dir / "objects"),
                GIT_LITERAL_PATHSPECS="1",
            )

    def run(self, *args: str, stdin: _Input = b"", env: Mapping[str, str] | None = None) -> str:
        """Return what a command prints. Raises VaultError if it fails."""
        return self.output_of(self.start(args, env), stdin)

    def output_of(self, process: Process, stdin: _Input = b"") -> str:
        """Like `run`, for a command that `start` has begun."""
        status, output, errors = _finish(process, stdin)
        if status:
            if "quota" in errors or is_nearly_full(self.folder):
                raise disk_full()
            name = cast(list[str], process.args)[1 + 2 * len(_CONFIG_OVERRIDES)]
            raise VaultError("git", f"git {name} failed: {errors}", "vault-tool doctor --fix")
        return output

    def try_run(self, *args: str, env: Mapping[str, str] | None = None) -> str | None:
        """Return what a command prints, or None if it fails, which is how git says "not found"."""
        status, output, _ = _finish(self.start(args, env), b"")
        if status:
            return None
        return output

    @property
    def without_staging_area(self) -> dict[str, str]:
        """The environment for `diff-tree`, which would read all of it and use none."""
        return {"GIT_INDEX_FILE": str(self.git_dir / "no-index")}

    def items(self, *args: str) -> list[str]:
        """Return the items that a command prints with ``-z``."""
        return self.run(*args).split("\0")[:-1]

    def head(self) -> str | None:
        """Return the last commit. A command asks many times, so git's own file is tried first."""
        if read_text(own_git_dir(self.folder) / "HEAD") == f"ref: refs/heads/{BRANCH}\n":
            commit = read_text(self.git_dir / "refs" / "heads" / BRANCH).strip()
            if re.fullmatch("[0-9a-f]{40}", commit):
                return commit
        return self.commit_id("HEAD")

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
        stdin, env = f"{commits}\n".encode(), self.without_staging_area
        items = iter(self.run("diff-tree", *options, stdin=stdin, env=env).split("\0"))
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
        reader = self._object_reader
        if not reader or reader.poll() is not None:
            reader = self.start(("cat-file", "--batch"), errors=subprocess.DEVNULL)
            weakref.finalize(self, stop, reader)
        self._object_reader = None  # one that is interrupted would be out of step
        assert reader.stdin
        assert reader.stdout
        reader.stdin.write(f"{object_id}\n".encode())
        reader.stdin.flush()
        header = reader.stdout.readline().split()  # "<id> <type> <size>", or "<id> missing"
        size = int(header[2]) if len(header) == 3 else -1
        data = reader.stdout.read(size + 1)  # a newline follows the content
        if size < 0 or len(data) <= size:
            stop(reader)
            raise ValueError(f"git cannot read the object {object_id}")
        self._object_reader = reader
        return data[:size]

    def pack_if_due(self) -> None:
        self.try_run("-c", "gc.auto=2000", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")

    def require_recent(self) -> None:
        version = tuple(map(int, re.findall(r"\d+", self.run("version"))[:2]))
        if version < _OLDEST_GIT:
            raise VaultError("no_git", "this git is too old", "install git 2.34 or later")

    def start(
        self,
        args: tuple[str, ...],
        env: Mapping[str, str] | None = None,
        errors: int = subprocess.PIPE,
    ) -> Process:
        """Begin a command. Pass the result to `output_of` or to `stop`."""
        command = ["git"]
        for option in _CONFIG_OVERRIDES:
            command += ["-c", option]
        return subprocess.Popen(
            [*command, *args],
            cwd=self.folder,
            env={**os.environ, **self._environment, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            creationflags=_NO_WINDOW,
        )


def _finish(process: Process, stdin: _Input) -> tuple[int, str, str]:
    with process:
        if isinstance(stdin, list):
            assert process.stdin
            with suppress(BrokenPipeError):  # git has failed, and says why
                process.stdin.writelines(stdin)
            stdin = b""
        output, errors = process.communicate(stdin)
    text = output.decode(errors="surrogateescape").removesuffix("\n")
    return process.returncode, text, os.fsdecode(errors).strip()


def stop(process: Process) -> None:
    with process:  # this closes its pipes, and waits for it
        process.kill()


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
