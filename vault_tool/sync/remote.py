"""Talking to the remote: never a prompt, never an unbounded wait, never a force-push."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

from vault_tool.errors import VaultError, disk_full
from vault_tool.machine.config import load_config
from vault_tool.machine.processes import apart, clean_environment
from vault_tool.memory.ids import short_hash
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.store.git import NEARLY_FULL
from vault_tool.store.locks import clear_orphans
from vault_tool.store.worktree import WorkTree

BRANCH = "main"
TRACKING = f"refs/remotes/origin/{BRANCH}"
ALREADY_CHECKED = "VAULT_TOOL_PUSH_CHECKED"

_AGAIN = "then: vault-tool sync"
# The first pattern that matches git's own words gives the code, the meaning and the fix.
_FAILURES = (
    (
        r"No space left|Out of diskspace|quota exceeded",
        "disk",
        "a disk is full, here or at the remote",
        f"free some space, {_AGAIN}",
    ),
    (
        r"prompts disabled|could not read (Username|Password)|Host key verification failed",
        "credentials",
        "the remote asks for credentials or an approval, and sync never prompts",
        f"run `git fetch` in the vault with a credential helper or ssh-agent set up, {_AGAIN}",
    ),
    (
        r"Authentication failed|Permission.* denied|error: 40[134]|[Rr]epository .*not found",
        "access",
        "the remote refused this account, or has no such repository",
        f"check the address and which account git uses for it, {_AGAIN}",
    ),
    (
        r"hook declined|protected branch|refusing to update checked out",
        "rejected",
        "the remote's own rules refused the push",
        f"mend what the remote says, {_AGAIN}",
    ),
    (
        r"fetch first|non-fast-forward|failed to update ref|cannot lock ref|incorrect old value",
        "push_race",
        "other machines kept pushing first",
        "vault-tool sync",
    ),
    (
        r"resolve host|onnect|unreachable|timed out|not appear to be a git|Could not read from",
        "offline",
        "the remote cannot be reached",
        f"check the network and the address, {_AGAIN}",
    ),
    (r"", "remote", "git failed", f"mend what git says, {_AGAIN}"),
)


def remote_url(tree: WorkTree) -> str | None:
    return tree.git.ask("config", "remote.origin.url")


def without_credentials(text: str) -> str:
    return re.sub(r"(https?://)[^/@\s]+@", r"\1", text)


class Remote:
    def __init__(self, tree: WorkTree, url: str) -> None:
        self._tree = tree
        self.name = without_credentials(url)
        # A ref of our own, since a plain `git fetch` moves the tracking ref without a word.
        self._seen_ref = f"refs/vault-tool/seen/{short_hash(self.name.encode(errors='replace'))}"

    def fetch(self) -> str | None:
        """The tip of the remote vault, or None if the remote is empty."""
        git, git_dir = self._tree.git, self._tree.git_dir
        clear_orphans(git_dir / f"{TRACKING}.lock", git_dir / f"{self._seen_ref}.lock")
        branches = "+refs/heads/*:refs/remotes/origin/*"
        self._run("fetch", "--quiet", "--prune", "--no-tags", "origin", branches)
        tip = git.commit_id(TRACKING)
        is_empty = not tip and not git.run("for-each-ref", "refs/remotes/origin/")
        if not is_empty and POLICY_FILE not in self._tree.at(tip).files:
            raise VaultError(
                "not_a_vault",
                f"{self.name} is not a vault: it has commits, but no {POLICY_FILE} on {BRANCH}",
                "use an empty repository (no README): vault-tool init --remote URL",
            )
        return tip

    def push(self, commit: str, *options: str) -> None:
        self._run("push", "--quiet", *options, "origin", f"{commit}:refs/heads/{BRANCH}")

    def last_seen(self) -> str | None:
        return self._tree.git.commit_id(self._seen_ref)

    def mark_seen(self, commit: str) -> None:
        self._tree.git.run("update-ref", self._seen_ref, commit)

    def _run(self, *args: str) -> None:
        timeout = load_config().sync_timeout
        with subprocess.Popen(
            ["git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", *args],
            cwd=self._tree.root,
            env=self._environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **apart(),
        ) as process:
            try:
                output = process.communicate(timeout=timeout)[0].decode(errors="replace")
            except BaseException as error:
                _kill_group(process.pid)
                if not isinstance(error, subprocess.TimeoutExpired):
                    raise
                message = f"{self.name} did not finish a {args[0]} within {timeout:g} s"
                fix = f"check the server and credential helper (or raise `sync_timeout`), {_AGAIN}"
                raise VaultError("timeout", message, fix) from None
        if process.returncode:
            if shutil.disk_usage(self._tree.root).free < NEARLY_FULL:
                raise disk_full()
            _, code, meaning, fix = next(f for f in _FAILURES if re.search(f[0], output))
            said = without_credentials(output.strip()).replace("\n", "\n  ")
            raise VaultError(code, f"{meaning} ({self.name}). Git said:\n  {said}", fix)

    def _environment(self) -> dict[str, str]:
        env = clean_environment() | {
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ASKPASS": "",
            "SSH_ASKPASS_REQUIRE": "never",
            "GCM_INTERACTIVE": "never",
            "LC_ALL": "C",
            ALREADY_CHECKED: "1",
        }
        ssh = env.get("GIT_SSH_COMMAND") or self._tree.git.ask("config", "core.sshCommand")
        if ssh or "GIT_SSH" not in env:
            ssh = ssh or "ssh"
            batch = "-batch" if "plink" in ssh.lower() else "-o BatchMode=yes"
            env["GIT_SSH_COMMAND"] = f"{ssh} {batch}"
        return env


def _kill_group(pid: int) -> None:
    """Git's helpers, such as ssh, hang with it."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True, **apart())
    else:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
