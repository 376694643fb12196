"""Throwaway machines, each with a home folder of its own."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from tests.forked import run_forked
from vault_tool import Vault
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config
from vault_tool.machine.state import LocalState
from vault_tool.store.transaction import open_vault_tree
from vault_tool.workspace import Workspace

PROJECT = Path(__file__).parent.parent
TOOL = [sys.executable, "-P", "-m", "vault_tool"]
TOKEN = "ghp_" + "a1B2" * 9  # made up, and in two parts so that scanners pass over this file
REAL_ENVIRONMENT = dict(os.environ)
_GIT = Path(shutil.which("git"))


def throwaway_environment(home):
    home.mkdir(parents=True, exist_ok=True)
    if os.name == "nt":
        path = [_GIT.parent, Path(REAL_ENVIRONMENT["SYSTEMROOT"], "System32")]
    else:  # links, since the real `claude` may be in the same folder as any of these
        path = [home.parent / "bin"]
        path[0].mkdir(exist_ok=True)
        for name in (
            "git",
            "sh",
            "bash",
            "env",
            "cat",
            "sleep",
            "sed",
            "touch",
            "uname",
            "basename",
        ):
            if not (path[0] / name).exists():
                (path[0] / name).symlink_to(shutil.which(name, path=REAL_ENVIRONMENT["PATH"]))
    kept = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "LD_LIBRARY_PATH")
    return {name: REAL_ENVIRONMENT[name] for name in kept if name in REAL_ENVIRONMENT} | {
        "PATH": os.pathsep.join(map(str, path)),
        "HOME": str(home),
        "USERPROFILE": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "XDG_CACHE_HOME": str(home / ".cache"),
        "XDG_DATA_HOME": str(home / ".data"),
        "XDG_STATE_HOME": str(home / ".state"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "VAULT_TOOL_BACKGROUND": "0",
        "HF_HUB_OFFLINE": "1",
    }


class Said(NamedTuple):
    held: bool
    text: str


class Machine:
    forks_commands = False
    """The tests turn this on. A benchmark must not, since it would leave out the tool's start."""

    def __init__(self, home, tool=TOOL):
        self.home, self.tool = home, tool
        self.env = throwaway_environment(home)
        self.root = home / "memory-vault"
        self.state = self.root / ".git" / "vault-tool"
        self.local_state = LocalState(self.state)
        self.settings = home / ".claude" / "settings.json"

    def init(self, remote=None):
        self.vault = Vault.init(self.root, remote=remote and str(remote))
        return self

    @contextmanager
    def active(self):
        """Have this process stand on the machine, so that `Vault()` reads its settings."""
        with patch.dict(os.environ, self.env, clear=True), chdir(self.home):
            yield

    def workspace(self, clock=system_clock):
        return Workspace(open_vault_tree(self.root, clock), load_config())

    def spawn(self, command, *, stdin="", code=0, cwd=None, **env):
        options = {
            "input": stdin.encode() if isinstance(stdin, str) else stdin,
            "cwd": cwd or self.home,
            "env": self.env | env,
            "timeout": 300,
        }
        if isinstance(command, str):
            done = subprocess.run(command, shell=True, capture_output=True, **options)
        elif self._may_fork(command, options["env"]):
            done = run_forked([*map(str, command[len(TOOL) :])], **options)
        else:
            done = subprocess.run([*map(str, command)], capture_output=True, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        done.text = done.stdout + done.stderr
        assert code is None or done.returncode == code, done.text
        return done

    def _may_fork(self, command, env):
        """Not for the hook, which loads other modules, or with settings that act at the start."""
        is_the_tool = list(command[: len(TOOL)]) == TOOL and "hook" not in command
        changes_the_start = any(name.startswith(("PYTHON", "LC_", "LANG")) for name in env)
        has_its_git = env["PATH"] == self.env["PATH"]
        return self.forks_commands and is_the_tool and has_its_git and not changes_the_start

    def run(self, *arguments, **options):
        return self.spawn([*self.tool, *arguments], **options)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def git(self, *arguments, cwd=None, **options):
        identity = ["-c", "user.name=owner", "-c", "user.email=owner@example.com"]
        return self.spawn(["git", *identity, *arguments], cwd=cwd or self.root, **options)

    def commit(self, *options, code=0):
        self.git("add", "-A")
        return self.git("commit", "-m", "By hand", *options, code=code)

    def tree(self):
        return self.git("rev-parse", "HEAD^{tree}").stdout

    def is_clean(self):
        return not self.git("status", "--porcelain").stdout

    def event(self, name, *, env=None, **fields):
        event = {"hook_event_name": name, "session_id": os.urandom(8).hex(), "cwd": str(self.home)}
        output = self.run("hook", stdin=json.dumps(event | fields), **(env or {})).stdout
        return json.loads(output) if output else {}

    def context(self, name, **fields):
        return self.event(name, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def prompt(self, text, **fields):
        return self.context("UserPromptSubmit", prompt=text, **fields)

    def call(self, tool, given, cwd, session_id="s", **fields):
        """What the hook answers before a tool call: whether it holds it, and its text."""
        fields |= {"tool_name": tool, "tool_input": given, "session_id": session_id}
        said = self.event("PreToolUse", cwd=str(cwd), **fields).get("hookSpecificOutput", {})
        text = said.get("permissionDecisionReason") or said.get("additionalContext", "")
        return Said(said.get("permissionDecision") == "deny", text)

    def shell(self, command, cwd, **fields):
        return self.call("Bash", {"command": command}, cwd, **fields)

    def at_a_terminal(self, *arguments, typing):
        """Run a command with a terminal as its standard input."""
        import pty

        keyboard, terminal = pty.openpty()
        os.write(keyboard, typing.encode())
        options = {"env": self.env, "cwd": self.home, "capture_output": True, "timeout": 300}
        done = subprocess.run([*self.tool, *arguments], stdin=terminal, text=True, **options)
        os.close(keyboard)
        os.close(terminal)
        return done.stdout + done.stderr

    def policy(self, line):
        self.write("vault.toml", f"{line}\n{self.read('vault.toml')}")

    def write(self, path, text, *, still=True):
        """A hand edit; unless ``still`` is false, one that was saved some minutes ago."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        if still:
            os.utime(file, (time.time() - 300,) * 2)
        return file

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def rewrite(self, memory, old, new, **options):
        assert old in self.read(memory.path)
        return self.write(memory.path, self.read(memory.path).replace(old, new), **options)

    def note(self, name, text, project="-home-dev-app"):
        file = self.home / ".claude" / "projects" / project / "memory" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    def configure(self, text):
        file = self.home / ".config" / "vault-tool" / "config.toml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def checkout(self, name, url=None):
        folder = self.home / name
        folder.mkdir(parents=True)
        self.git("init", "-q", cwd=folder)
        if url:
            self.git("remote", "add", "origin", url, cwd=folder)
        return folder

    def with_examples(self):
        shutil.copytree(PROJECT / "examples/projects", self.home / ".claude/projects")
        self.run("import", "claude")
        return self


def new_remote(path):
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", path], check=True)
    return path


def objects_of(repository):
    """The text of every object in a git folder, whether or not a ref leads to it."""
    command = ["git", "--git-dir", repository, "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def collect_garbage(remote):
    """What a host does in its own time, after a force-push."""
    subprocess.run(["git", "--git-dir", remote, "gc", "-q", "--prune=now"], check=True)


def sync_all(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.vault.sync()
    assert len({machine.tree() for machine in machines}) == 1
    assert not machines[0].vault.check()


def titles(results):
    return [hit.memory.title for hit in results.hits]


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
