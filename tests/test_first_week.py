"""Lives through `docs/first-week.md` on two machines, and compares what is printed."""

import doctest
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.machines import PROJECT, Machine

GUIDE = PROJECT / "docs/first-week.md"
STEP = re.compile(r"(?m)^(laptop\$|desktop\$|agent\$|you>) (.*)\n")
REMOTE = "git@github.com:acme/memory.git"


def steps_in(guide):
    """Yield who types, what they type, and what the guide says that they then see."""
    for block in re.findall(r"(?s)```console\n(.*?)```", guide):
        parts = STEP.split(block.replace("\\\n", ""))
        assert parts[0] == ""
        yield from zip(parts[1::3], parts[2::3], parts[3::3], strict=True)


def machine_at(home, remote):
    machine = Machine(home)
    machine.env["PATH"] += f"{os.pathsep}{Path(sys.executable).parent}"
    machine.checkout("shop", "git@github.com:acme/shop.git")
    (home / ".claude").mkdir()
    machine.git("config", "--global", f"url.{remote}.insteadOf", REMOTE, cwd=home)
    machine.configure('model = ""')
    return machine


class Week:
    def __init__(self, folder, remote):
        self.machines = {
            "laptop$": machine_at(folder / "laptop", remote),
            "desktop$": machine_at(folder / "desktop", remote),
        }
        self.machine = self.machines["laptop$"]
        examples = PROJECT / "examples/projects"
        notes = self.machine.home / ".claude/projects"
        shutil.copytree(examples / "-home-dev-weather-station", notes / "-home-dev-weather-station")
        shop = re.sub(r"\W|_", "-", str(self.machine.home / "shop"))
        shutil.copytree(examples / "-home-dev-shop", notes / shop)

    def do(self, who, typed):
        self.machine = self.machines.get(who, self.machine)
        shop = self.machine.home / "shop"
        if who == "you>":
            seen = self.machine.prompt(typed, cwd=str(shop), session_id="week")
        elif who == "agent$":
            seen = self.machine.shell(typed, shop, session_id="week").text
        else:
            seen = self.machine.spawn(f"exec 2>&1; {typed}", cwd=shop, code=None).stdout
        home = str(self.machine.home)
        return seen.replace(home, "/home/dev").replace(re.sub(r"\W|_", "-", home), "-home-dev")


def without_what_varies(text):
    text = re.sub(r"\d{4}-\d\d-\d\d([T ][\d:]+Z?)?", "DATE", text)
    return re.sub(r"\b[0-9a-f]{8} DATE \S+:", "COMMIT DATE MACHINE:", text).strip()


@pytest.mark.skipif(os.name == "nt", reason="the guide is for a POSIX shell")
def test_the_guide_shows_what_really_happens(tmp_path, remote):
    week = Week(tmp_path, remote)
    steps = list(steps_in(GUIDE.read_text(encoding="utf-8")))
    assert len(steps) > 20
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for who, typed, shown in steps:
        seen = week.do(who, typed)
        expected, got = without_what_varies(shown), without_what_varies(seen)
        assert doctest.OutputChecker().check_output(expected, got, flags), f"{typed}\n{seen}"
