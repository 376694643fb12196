"""Talks to the remote. It never asks the user, and never waits without a limit."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from vault_tool.errors import VaultError, disk_full
from vault_tool.machine.processes import ALREADY_CHECKED, clean_environment, detached
from vault_tool.memory.ids import short_hash
from vault_tool.memory.policy import POLICY_FILE
from vault_tool.store.git import BRANCH, TRACKING, is_nearly_full
from vault_tool.store.locks import clear_orphaned_locks
from vault_tool.store.worktree import WorkTree

REMOTE_TAGS = "refs/vault-tool/remote-tags/"
_THEN_SYNC = "then: vault-tool sync"


class _Failure(NamedTuple):
    """A way in which a fetch or a push can fail, and what to tell the user about it."""

    git_says: str
    """A pattern for git's own words."""
    code: str
    meaning: str
    fix: str


_FULL_DISK = _Failure(
    r"No space left|Out of diskspace|quota exceeded",
    "disk",
    "a disk is full, here or at the remote",
    f"free some space, {_THEN_SYNC}",
)
# The first failure whose pattern matches is the one reported.
_FAILURES = (
    _Failure(
        r"mismatched algorithms|does not support this repository's hash algorithm",
        "not_a_vault",
        "the remote is a SHA-256 repository, and a vault needs git's usual SHA-1",
        "create the remote again with SHA-1, then: vault-tool init --remote URL",
    ),
    _Failure(
        r"prompts disabled|could not read (Username|Password)|Host key verification failed",
        "credentials",
        "the remote asks for credentials or an approval, and sync never prompts",
        f"run `git fetch` in the vault with a credential helper or ssh-agent set up, {_THEN_SYNC}",
    ),
    _Failure(
        r"(?im)^remote:.*(\bunsigned\b|\bsigned\b|\bsignatures?\b)",
        "unsigned",
        "the remote accepts only signed commits",
        f"set up git's `user.signingKey` with a key that the remote knows, {_THEN_SYNC}",
    ),
    _Failure(
        r"(?i)push cannot contain secrets|secrets? detected in|push protection",
        "rejected",
        "the host's secret scanning refused the push",
        "take the secret that it names out of the unpushed commits (vault-tool sync --scrub "
        f"does so for those it knows), or allow it at the host, {_THEN_SYNC}",
    ),
    _Failure(
        r"GH0(06|13)|rule violations|not allowed to (force )?push code to (a )?protected",
        "rejected",
        "the repository's rules at the host refused the push",
        f"let this account push straight to {BRANCH}, or meet the rule that it names, {_THEN_SYNC}",
    ),
    _Failure(
        r"Authentication failed|Permission.* denied|error: 40[134]|[Rr]epository .*not found"
        r"|could not be found or you don't have permission|SAML SSO",
        "access",
        "the remote refused this account, or has no such repository",
        f"check the address and which account git uses for it, {_THEN_SYNC}",
    ),
    _Failure(
        r"hook declined|push declined|protected branch|refusing to update checked out"
        r"|denying non-fast-forward",
        "rejected",
        "the remote's own rules refused the push",
        f"mend what the remote says, {_THEN_SYNC}",
    ),
    _Failure(
        r"fetch first|non-fast-forward|failed to update ref|cannot lock ref|incorrect old value"
        r"|stale info",
        "push_race",
        "other machines kept pushing first",
        "vault-tool sync",
    ),
    _Failure(
        r"resolve host|onnect|unreachable|timed out|not appear to be a git|Could not read from",
        "offline",
        "the remote cannot be reached",
        f"check the network and the address, {_THEN_SYNC}",
    ),
)
# This is only for a push. GitHub says "write access not granted" of a refused fetch too.
_READ_ONLY = _Failure(
    r"(?i)marked as read.?only|denied to deploy key|write access to repository not granted"
    r"|does not have write access|keys? (is|are) read.?only|repository .*(archived|read.only)"
    r"|not allowed to (upload code|push code to this project)|Read-only file system"
    r"|unable to create temporary object directory|insufficient permission for adding",
    "read_only",
    "the remote is read-only for this key, so what is remembered here stays here",
    f"none, if recall is all that you need. Otherwise allow the key to write, {_THEN_SYNC}",
)
_ANY_OTHER_FAILURE = _Failure("", "remote", "git failed", f"mend what git says, {_THEN_SYNC}")


def remote_url(tree: WorkTree) -> str | None:
    return tree.git.try_run("config", "remote.origin.url")


def remote_name(tree: WorkTree) -> str | None:
    """Return the remote's address as it may be shown."""
    url = remote_url(tree)
    if not url:
        return None
    return without_credentials(url)


def without_credentials(text: str) -> str:
    """Remove the `user:password@` part from each HTTP address in the text."""
    return re.sub(r"(https?://)[^/@\s]+@", r"\1", text)


def unpushed_commit_times(tree: WorkTree) -> list[int]:
    if not remote_url(tree):
        return []
    commits = "HEAD"
    if tree.git.commit_id(TRACKING):
        commits = f"{TRACKING}..HEAD"
    log = tree.git.try_run("log", "--no-show-signature", "--format=%ct", commits) or ""
    return [int(stamp) for stamp in log.split()]


def last_seen(tree: WorkTree) -> str | None:
    """Return the remote's tip as it was at the last sync."""
    return tree.git.commit_id(_seen_ref(remote_name(tree) or ""))


def _seen_ref(remote_name: str) -> str:
    """Name a ref of our own, since a plain `git fetch` would move the tracking ref unnoticed."""
    return f"refs/vault-tool/seen/{short_hash(remote_name.encode(errors='replace'))}"


class Remote:
    """The vault's git remote, `origin`."""

    def __init__(self, tree: WorkTree, url: str, timeout: float) -> None:
        """``timeout`` is how many seconds one fetch or push may take."""
        self._tree = tree
        self._timeout = timeout
        self.name = without_credentials(url)
        self._seen_ref = _seen_ref(self.name)

    def fetch(self) -> str | None:
        """Fetch, and return the tip of the remote vault, or None if the remote is empty.

        Raises VaultError if the fetch fails, or if the remote has commits but is not a vault.
        """
        git, git_dir = self._tree.git, self._tree.git_dir
        clear_orphaned_locks(git_dir / f"{TRACKING}.lock", git_dir / f"{self._seen_ref}.lock")
        branches = "+refs/heads/*:refs/remotes/origin/*"
        self.run("fetch", "--quiet", "--prune", "--no-tags", "origin", branches)
        tip = git.commit_id(TRACKING)
        is_empty = not tip and not git.run("for-each-ref", "refs/remotes/origin/")
        if not is_empty and POLICY_FILE not in self._tree.snapshot_at(tip).files:
            raise VaultError(
                "not_a_vault",
                f"{self.name} is not a vault: it has commits, but no {POLICY_FILE} on {BRANCH}",
                "use an empty repository (no README): vault-tool init --remote URL",
            )
        return tip

    def fetch_tags(self) -> None:
        """Fetch the remote's tags to `REMOTE_TAGS`, apart from this clone's own."""
        self.run(
            "fetch", "--quiet", "--prune", "--no-tags", "origin", f"+refs/tags/*:{REMOTE_TAGS}*"
        )

    def push(self, commit: str, *options: str, branch: str = BRANCH) -> str:
        """Push a commit, and return what the server said."""
        return self.run("push", "--quiet", *options, "origin", f"{commit}:refs/heads/{branch}")

    def replace_refs(self, old: Mapping[str, str], new: Mapping[str, str]) -> None:
        """Force refs to new values, all or none, provided that they still have their old values.

        Only a purge does this. A ref that ``old`` lacks must not exist yet.
        """
        leases = [f"--force-with-lease={ref}:{old.get(ref, '')}" for ref in new]
        updates = [f"{oid}:{ref}" for ref, oid in new.items()]
        self.run("push", "--quiet", "--atomic", *leases, "origin", *updates)

    def last_seen(self) -> str | None:
        """Return the remote's tip as it was at the last sync."""
        return self._tree.git.commit_id(self._seen_ref)

    def mark_seen(self, commit: str) -> None:
        self._tree.git.run("update-ref", self._seen_ref, commit)

    def run(self, *args: str, env: Mapping[str, str] | None = None) -> str:
        """Run a git command that could ask a question or hang, and return all that it prints."""
        with subprocess.Popen(
            ["git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", *args],
            cwd=self._tree.root,
            env=self._environment() | dict(env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **detached(),
        ) as process:
            try:
                output, _ = process.communicate(timeout=self._timeout)
            except subprocess.TimeoutExpired:
                _kill_group(process.pid)
                message = f"{self.name} did not finish a {args[0]} within {self._timeout:g} s"
                fix = "check the server and credential helper (or raise `sync_timeout`)"
                raise VaultError("timeout", message, f"{fix}, {_THEN_SYNC}") from None
            except BaseException:  # such as Ctrl+C, which does not reach a detached process
                _kill_group(process.pid)
                raise
        printed: str = output.decode(errors="replace")
        if process.returncode:
            raise self._error_from_output(printed, is_a_push=args[0] == "push")
        return printed

    def _error_from_output(self, output: str, *, is_a_push: bool) -> VaultError:
        if is_nearly_full(self._tree.root):
            return disk_full()
        words = output.replace(self.name, "")  # an address can say anything, such as "read-only"
        possible = (_FULL_DISK, _READ_ONLY, *_FAILURES) if is_a_push else (_FULL_DISK, *_FAILURES)
        matching = (known for known in possible if re.search(known.git_says, words))
        failure = next(matching, _ANY_OTHER_FAILURE)
        said = without_credentials(output.strip()).replace("\n", "\n  ")
        message = f"{failure.meaning} ({self.name}). Git said:\n  {said}"
        return VaultError(failure.code, message, failure.fix)

    def _environment(self) -> dict[str, str]:
        """Return an environment in which neither git nor ssh can ask a question."""
        env = clean_environment() | {
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ASKPASS": "",
            "SSH_ASKPASS_REQUIRE": "never",
            "GCM_INTERACTIVE": "never",
            "LC_ALL": "C",
            ALREADY_CHECKED: "1",
        }
        ssh = env.get("GIT_SSH_COMMAND") or self._tree.git.try_run("config", "core.sshCommand")
        if not ssh and "GIT_SSH" in env:  # it names a program, whose options we do not know
            return env
        ssh = ssh or "ssh"
        batch_mode = "-batch" if "plink" in ssh.lower() else "-o BatchMode=yes"
        env["GIT_SSH_COMMAND"] = f"{ssh} {batch_mode}"
        return env


def _kill_group(pid: int) -> None:
    """Kill git and its helpers, such as ssh, since they hang when git hangs."""
    if sys.platform == "win32":
        subprocess.run(
            ["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True, **detached()
        )
    else:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
