"""Reads the default branch of a project's checkout. It never writes there, and never fetches.

Only git's plumbing commands are used, since the user's settings do not change what those print.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from vault_tool.machine.processes import clean_environment
from vault_tool.memory.display import first_line

FIND_RENAMES = ("-M", "-l5000")
"""Git's own limit of 1,000 edited files would turn the renames of a large commit into deletions."""
_USUAL_BRANCHES = ("main", "master", "trunk", "develop", "default")
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
_NO_NETWORK = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_PARTIAL_CLONE_SETTINGS = r"^(extensions\.partialclone|remote\..*\.promisor)$"


class CannotCheckError(Exception):
    """A checkout's history proves nothing. The message says why."""


class Repository:
    """A checkout, and the commit that its default branch is at."""

    def __init__(self, folder: Path) -> None:
        """Raises CannotCheckError if it lacks a default branch, or a part of its history."""
        self.folder = folder
        if self.run("rev-parse", "--is-shallow-repository").strip() == "true":
            raise CannotCheckError(f"{folder} is a shallow clone")
        if self.run("config", "--get-regexp", _PARTIAL_CLONE_SETTINGS, may_say_no=True):
            raise CannotCheckError(f"{folder} is a partial clone")
        self.tip, self.tip_time = self._default_tip()

    def run(self, *arguments: str, stdin: str = "", may_say_no: bool = False) -> str:
        """Return what a command prints. With ``may_say_no``, the exit code 1 is no failure."""
        with self.stream(*arguments, stdin=stdin, may_say_no=may_say_no) as output:
            return output.read().decode(errors="backslashreplace")

    @contextmanager
    def stream(
        self, *arguments: str, stdin: str = "", may_say_no: bool = False
    ) -> Iterator[IO[bytes]]:
        """Yield the output of a command, for one that may print more than fits in memory."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            with subprocess.Popen(
                [*_GIT, "-C", str(self.folder), *arguments],
                env=self._environment(),
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
            ) as process:
                assert process.stdout
                yield process.stdout
            if process.returncode and not (may_say_no and process.returncode == 1):
                errors.seek(0)
                reason = first_line(errors.read().decode(errors="replace"))
                raise CannotCheckError(f"git cannot read {self.folder} ({reason})")

    def has_grown_from(self, commit: str) -> bool:
        """Whether the default branch still has this commit, so that no history was rewritten."""
        try:
            return not self.run("rev-list", "-1", commit, f"^{self.tip}", "--")
        except CannotCheckError:  # git has since dropped the commit
            return False

    def kept_untracked(self, paths: Sequence[str]) -> set[str]:
        """Return those of these paths that git ignores, but that are still in the checkout."""
        there = [path for path in paths if self._is_on_disk(path)]
        if not there:
            return set()
        listed = "".join(f"./{path}\0" for path in there)
        ignored = self.run("check-ignore", "-z", "--stdin", stdin=listed, may_say_no=True)
        return {path.removeprefix("./") for path in ignored.split("\0")[:-1]}

    def _is_on_disk(self, path: str) -> bool:
        """Git refuses to be asked about a path inside a link or a submodule, so those are not."""
        if not os.path.lexists(self.folder / path):
            return False
        parents = [self.folder / parent for parent in Path(path).parents[:-1]]
        if path.endswith("/"):
            parents.append(self.folder / path)
        return not any(each.is_symlink() or (each / ".git").exists() for each in parents)

    def _default_tip(self) -> tuple[str, int]:
        """Return the commit of the default branch, and its time.

        That is the remote's, unless the local branch has all of that and more.
        """
        columns = "--format=%(refname) %(objectname) %(committerdate:unix) %(symref)"
        tips, links = {}, {}
        listed = self.run("for-each-ref", columns, "refs/heads", "refs/remotes")
        for line in listed.split("\n")[:-1]:
            ref, commit, time, target = line.split(" ")
            tips[ref] = commit, int(time or 0)
            if target:
                links[ref] = target
        local_ref, remote_ref = _default_refs(list(tips), links)
        local, remote = tips.get(local_ref), tips.get(remote_ref)
        if local and remote and local != remote:
            is_behind = self.run("rev-list", "-1", remote[0], f"^{local[0]}", "--")
            return remote if is_behind else local
        tip = remote or local
        if not tip:
            raise CannotCheckError(f"{self.folder} has no default branch")
        return tip

    def _environment(self) -> dict[str, str]:
        environment = clean_environment() | _NO_NETWORK
        # If the checkout's `.git` is broken, git must not answer for a repository around it.
        environment["GIT_CEILING_DIRECTORIES"] = str(self.folder.resolve().parent)
        for name in ("GIT_LITERAL_PATHSPECS", "GIT_DIFF_OPTS"):
            environment.pop(name, None)
        return environment


def _default_refs(refs: list[str], links: dict[str, str]) -> tuple[str, str]:
    """Name the local and the remote ref of the default branch. Either may be missing."""
    remotes = {ref.split("/")[2] for ref in refs if ref.startswith("refs/remotes/")}
    remote = "origin" if "origin" in remotes else min(remotes, default="origin")
    prefix = f"refs/remotes/{remote}/"
    names = list(_USUAL_BRANCHES)
    if f"{prefix}HEAD" in links:
        names.insert(0, links[f"{prefix}HEAD"].removeprefix(prefix))
    if len(refs) == 1:
        names.append(refs[0].removeprefix("refs/heads/"))
    for name in names:
        if f"refs/heads/{name}" in refs or prefix + name in refs:
            return f"refs/heads/{name}", prefix + name
    return "", ""
