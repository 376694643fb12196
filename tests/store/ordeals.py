"""Kills and crowds. The tests run a few of each, and a benchmark runs many."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time

from tests.machines import sync_all
from vault_tool import Vault

# Works without pause, and prints a line for each write that has been acknowledged.
_VICTIM = """
import itertools, pathlib, random, sys
from vault_tool import Vault

name, vault = sys.argv[1], Vault()
random.seed(name)
print("ready", flush=True)
for number in itertools.count():
    text, job = f"{name}x{number}", random.choice(["write", "import", "sync", "sync", "reindex"])
    if job == "write":
        vault.remember(random.choice([text, name]), text)
    elif job == "import":
        pathlib.Path(f".claude/projects/-home-dev-app/memory/{text}.md").write_text(text)
        vault.import_claude()
    else:
        getattr(vault, job)()
        continue
    print(text, flush=True)
"""
_WRITER = """
import sys
from vault_tool import Vault

for number in range(int(sys.argv[2])):
    Vault().remember(f"Writer {sys.argv[1]} fact {number}", "written in a crowd")
"""


def survive_kills(victim, other, kills, seed=0):
    """Returns how many writes were acknowledged, and how many kills left work half done."""
    chance = random.Random(seed)
    victim.note("first.md", "first")
    acknowledged, interrupted = set(), 0
    for number in range(kills):
        other.vault.remember(f"Other {number}", f"other{number}")
        other.vault.sync()
        command = [sys.executable, "-c", _VICTIM, f"kill{number}"]
        options = {"env": victim.env, "cwd": victim.home, "start_new_session": True}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
            assert process.stdout.readline() == "ready\n"
            time.sleep(chance.uniform(0, 0.9))
            assert process.poll() is None, "it failed by itself"
            chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
            acknowledged |= {*process.stdout.read().split(), f"other{number}"}
        interrupted += (victim.root / ".git/index.lock").is_dir()
    victim.vault = Vault(victim.root)
    sync_all(victim, other)
    assert acknowledged <= {memory.body for memory in other.vault.list(all=True)}
    assert not [memory for memory in other.vault.list(all=True) if memory.reason]
    assert victim.is_clean()
    assert len(victim.vault.search("other", limit=10_000).hits) >= kills
    victim.git("fsck", "--no-dangling")
    return len(acknowledged), interrupted


def survive_a_crowd(machine, writers, each):
    """Returns how many times the hook ran beside the writers."""
    machine.vault.remember("Zebra crossing sensor", "It reports twice.")
    answers, done = [], threading.Event()

    def keep_prompting():
        while not done.is_set():
            answers.append(machine.prompt("is the zebra crossing sensor broken"))

    prompter = threading.Thread(target=keep_prompting)
    prompter.start()
    commands = ([sys.executable, "-c", _WRITER, str(n), str(each)] for n in range(writers))
    processes = [subprocess.Popen(c, env=machine.env, cwd=machine.home) for c in commands]
    codes = [process.wait() for process in processes]
    done.set()
    prompter.join()
    assert codes == [0] * writers
    assert len(machine.vault.list()) == writers * each + 1
    assert machine.is_clean()
    assert all("reports twice" in answer for answer in answers)
    log = (machine.state / "hook.log").read_text().splitlines()
    assert {json.loads(line)["outcome"] for line in log} == {"injected"}
    return len(answers)
