"""skillmem 0.13.0, the peer, in its keyword mode: what a plain install gives."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks.harness import Cost, measure
from tests.machines import PROJECT, throwaway_environment

VENV = PROJECT / ".venv-peer"


def install() -> None:
    """Before the benchmark takes on a throwaway environment, in which pip has no settings."""
    if not (VENV / "bin/skillmem").exists():
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
        subprocess.run([VENV / "bin/pip", "install", "--quiet", "skillmem==0.13.0"], check=True)


def event(prompt: str, cwd: Path) -> str:
    session = os.urandom(8).hex()
    return json.dumps(
        {
            "hook_event_name": "UserPromptSubmit",
            "session_id": session,
            "cwd": str(cwd),
            "prompt": prompt,
        }
    )


class Peer:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.env = throwaway_environment(home) | {"SKILLMEM_HOME": str(home / "skillmem")}

    def load(self, notes: Iterable[tuple[str, str, str]]) -> Cost:
        """From names, descriptions and bodies. Its hook reads only some types of note."""
        folder = self.home / "notes"
        folder.mkdir()
        for name, description, body in notes:
            head = f"name: {name}\ndescription: {json.dumps(description, ensure_ascii=False)}"
            text = f"---\n{head}\nmetadata:\n  type: feedback\n---\n{body}\n"
            (folder / f"{name}.md").write_text(text, encoding="utf-8")
        return measure([VENV / "bin/skillmem", "migrate", "--source", folder], self.env)

    def hook(self, prompt: str) -> Cost:
        command = [VENV / "bin/skillmem", "hook", "auto-recall"]
        return measure(command, self.env, event(prompt, self.home), self.home)
