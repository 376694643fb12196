"""`vault-tool demo`: the real commands, run on two throwaway machines."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.processes import clean_environment, own_command
from vault_tool.shipped import shipped

_PROMPT = "why did npm test fail with command not found"


class _Machine:
    """A pretend machine: a home folder of its own, in which commands are run."""

    def __init__(self, home: Path, tell: Callable[[str], None]) -> None:
        home.mkdir()
        (home / ".gitconfig").write_text("[user]\nname = demo\nemail = demo@example.com\n")
        self.home = home
        self.vault = home / "memory-vault"
        self._tell = tell
        self._env = _environment_with(home)

    def run(self, *words: str, cwd: Path | None = None, refused: bool = False) -> str:
        """Run a command, and show it with its output. If ``refused``, it is expected to fail."""
        output = self.run_quietly(*words, cwd=cwd, refused=refused)
        self._show(
            f"{self.home.name}$ {self._shorten_paths(shlex.join(words))}",
            self._shorten_paths(output),
        )
        return output

    def run_quietly(
        self, *words: str, cwd: Path | None = None, stdin: str = "", refused: bool = False
    ) -> str:
        command = list(words)
        if words[0] == "vault-tool":
            command = own_command(*words[1:])
        done = subprocess.run(
            command,
            cwd=cwd or self.home,
            env=self._env,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        has_failed = done.returncode != 0
        _expect(has_failed == refused, f"{shlex.join(words)} said: {done.stdout}")
        return done.stdout.strip()

    def prompt(self, text: str) -> str:
        """Return what the hook adds to a prompt."""
        project = self.home / "another-project"
        project.mkdir(exist_ok=True)
        answer = self._hook(hook_event_name="UserPromptSubmit", cwd=str(project), prompt=text)
        context = answer.get("additionalContext", "")
        heading = f'{self.home.name}, in another project, the prompt "{text}" brings:'
        self._show(heading, context or "(nothing)")
        return context

    def agent_runs(self, command: str, project: Path) -> str:
        """Return why the hook holds an agent's shell command, or an empty string if it may run."""
        answer = self._hook(
            hook_event_name="PreToolUse",
            session_id="demo",
            cwd=str(project),
            tool_name="Bash",
            tool_input={"command": command},
        )
        reason = answer.get("permissionDecisionReason", "")
        self._show(f"{self.home.name}, an agent tries: {command}", reason or "(it runs)")
        return reason

    def _hook(self, **event: object) -> dict[str, str]:
        output = self.run_quietly("vault-tool", "hook", stdin=json.dumps(event))
        if not output:
            return {}
        return dict(json.loads(output)["hookSpecificOutput"])

    def _show(self, heading: str, text: str) -> None:
        self._tell(heading)
        for line in text.splitlines():
            self._tell(f"  {line}".rstrip())

    def _shorten_paths(self, text: str) -> str:
        return text.replace(str(self.home), "~").replace(str(self.home.parent) + os.sep, "")


def run_demo(tell: Callable[[str], None]) -> list[str]:
    """Play the scenes, and return their names. Each one checks what it claims to show."""
    if not shutil.which("git"):
        raise VaultError("no_git", "git was not found", "install git 2.34 or later")
    with tempfile.TemporaryDirectory(prefix="vault-demo-", ignore_cleanup_errors=True) as folder:
        top = Path(folder).resolve()
        laptop, desktop = _Machine(top / "laptop", tell), _Machine(top / "desktop", tell)
        for number, (title, scene) in enumerate(_SCENES.items(), 1):
            tell(f"\n{number}. {title}\n")
            scene(laptop, desktop)
    return list(_SCENES)


def _recall_scene(laptop: _Machine, desktop: _Machine) -> None:
    remote = str(laptop.home.parent / "remote.git")
    laptop.run_quietly("git", "init", "--bare", "--initial-branch=main", remote)
    shutil.copytree(shipped("examples/projects"), laptop.home / ".claude" / "projects")
    laptop.run("vault-tool", "init", "--remote", remote)
    laptop.run("vault-tool", "import", "claude")
    laptop.run("vault-tool", "sync")
    desktop.run("vault-tool", "init", "--remote", remote)
    _expect("npq-hero" in desktop.prompt(_PROMPT), "the note was not recalled")
    _expect(not desktop.prompt("thanks, go on"), "the hook did not stay silent")


def _hold_scene(laptop: _Machine, desktop: _Machine) -> None:
    rule = ("--title", "Run the smoke test first", "--body", "Every push to main is deployed.")
    cues = ("--command", "git push")
    laptop.run("vault-tool", "remember", *rule, "--type", "feedback", "--scope", "shop", *cues)
    laptop.run("vault-tool", "sync")
    desktop.run("vault-tool", "sync")
    shop = desktop.home / "shop"
    desktop.run_quietly("git", "init", str(shop))
    _expect(not desktop.agent_runs('echo "git push"', shop), "a mention of a push was held")
    push = "git add -A && git push origin main"
    _expect("smoke test" in desktop.agent_runs(push, shop), "the push was not held")
    _expect(not desktop.agent_runs(push, shop), "the push was held twice")


def _refusal_scene(_: _Machine, desktop: _Machine) -> None:
    note = next(desktop.vault.glob("memories/*/staging-*.md"))
    text = note.read_text(encoding="utf-8")
    note.write_text(text.replace("valid_from:", "valid_untill: 2030-01-01\nvalid_from:"), "utf-8")
    said = desktop.run("git", "commit", "-am", "Add an expiry", cwd=desktop.vault, refused=True)
    _expect("valid_untill" in said, "the commit failed for another reason")
    desktop.run_quietly("git", "checkout", "--", ".", cwd=desktop.vault)


def _supersession_scene(laptop: _Machine, desktop: _Machine) -> None:
    title = "The npm alias is gone"
    body = "If npm test fails with command not found, the cause is nvm: run `nvm use`."
    desktop.run(
        "vault-tool", "remember", "--title", title, "--body", body, "--supersedes", "npm-alias"
    )
    desktop.run("vault-tool", "sync")
    laptop.run("vault-tool", "sync")
    context = laptop.prompt(_PROMPT)
    _expect(title in context and "npq-hero" not in context, "the old fact was still served")


def _environment_with(home: Path) -> dict[str, str]:
    """Return an environment that cannot lead to the user's own vault, settings or clients."""
    env = {}
    for name, value in clean_environment().items():
        if not name.startswith(("VAULT_TOOL_", "XDG_", "CLAUDE", "GIT_CONFIG", "PRE_COMMIT")):
            env[name] = value
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        env[name] = str(home)
    env["VAULT_TOOL_BACKGROUND"] = "0"
    return env


def _expect(condition: bool, complaint: str) -> None:
    if not condition:
        raise VaultError("demo", f"the demo went wrong: {complaint}", "please report it")


_SCENES = {
    "A note from one machine and project is recalled on another": _recall_scene,
    "A push is held once, until its rule has arrived": _hold_scene,
    "A bad commit is refused": _refusal_scene,
    "A superseded fact is gone from recall": _supersession_scene,
}
