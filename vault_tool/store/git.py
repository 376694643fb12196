"""Local git commands. Those that use the network are in ``remote``."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError, disk_full

_OLDEST_GIT = (2, 34)
NEARLY_FULL = 1024 * 1024
# The user's own settings must not start programs here, or leave a commit unflushed.
_OPTIONS = ("core.fsmonitor=false", "core.longpaths=true", "core.fsync=committed", "gc.auto=0")


class Git:
    def __init__(self, folder: Path, *, in_hook: bool = False) -> None:
        """In a git hook the environment says which index and objects to use; elsewhere we do."""
        try:
            import git
        except ImportError:
            raise VaultError("no_git", "git was not found", "install git 2.34 or later") from None
        self._folder = folder
        self._git: Any = git.Git(folder)
        if not in_hook:
            git_dir = folder / ".git"
            self._git.update_environment(
                GIT_DIR=str(git_dir),
                GIT_WORK_TREE=str(folder),
                GIT_COMMON_DIR=str(git_dir),
                GIT_INDEX_FILE=str(git_dir / "index"),
                GIT_OBJECT_DIRECTORY=str(git_dir / "objects"),
                GIT_LITERAL_PATHSPECS="1",
            )

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        status, out, err = self._run(args, stdin, env)
        if status:
            # Git has many words for a full disk, and sometimes none.
            if "quota" in err or shutil.disk_usage(self._folder).free < NEARLY_FULL:
                raise disk_full()
            raise VaultError("git", f"git {args[0]} failed: {err}", "vault-tool doctor")
        return out

    def ask(self, *args: str) -> str | None:
        """The answer to a question that may have none."""
        status, out, _ = self._run(args, b"", None)
        return None if status else out

    def paths(self, *args: str) -> list[str]:
        """The items that a command prints with ``-z``."""
        return self.run(*args).split("\0")[:-1]

    def commit_id(self, revision: str) -> str | None:
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def blob(self, object_id: str) -> bytes:
        return bytes(self._git.get_object_data(object_id)[3])

    def require_recent(self) -> None:
        if self._git.version_info[:2] < _OLDEST_GIT:
            raise VaultError("no_git", "this git is too old", "install git 2.34 or later")

    def _run(
        self, args: tuple[str, ...], stdin: bytes, env: Mapping[str, str] | None
    ) -> tuple[int, str, str]:
        options = [word for option in _OPTIONS for word in ("-c", option)]
        command = [self._git.GIT_PYTHON_GIT_EXECUTABLE, *options, *args]
        process = self._git.execute(command, as_process=True, istream=subprocess.PIPE, env=env)
        out, err = process.communicate(stdin)
        text = out.decode(errors="surrogateescape").removesuffix("\n")
        return process.returncode, text, os.fsdecode(err).strip()
