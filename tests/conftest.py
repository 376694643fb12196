import gc
import os
import random
import subprocess
import sys

import pytest
from filelock import FileLock
from hypothesis import settings

from tests import forked
from tests.machines import PROJECT, REAL_ENVIRONMENT, Machine, new_remote, throwaway_environment

gc.set_threshold(50_000)  # the usual 700 spends much time on all that pytest holds
Machine.forks_commands = forked.IS_POSSIBLE
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

FETCH_THE_MODEL = """
from vault_tool.machine.config import Config
from vault_tool.recall.semantic.model import Model
Model(Config().model).fetch()
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the real home folder, agent settings, git config or `claude`."""
    folder = tmp_path / "home"
    environment = throwaway_environment(folder)
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def bare(home):
    """A machine on which vault-tool has never run. It shares its home with the test process."""
    return Machine(home)


@pytest.fixture
def machine(bare):
    return bare.init()


@pytest.fixture
def vault(machine):
    return machine.vault


@pytest.fixture
def shop(machine):
    """A checkout, whose scope is local/shop."""
    return machine.checkout("shop")


@pytest.fixture
def blog(machine):
    return machine.checkout("blog")


@pytest.fixture
def many_notes(machine):
    """Enough rules of other projects for a prompt to match one by chance."""
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("bdfgklmnprstvz", k=6)) for _ in range(400)]
    for number in range(120):
        title, body = (" ".join(chance.sample(vocabulary, size)) for size in (4, 60))
        text = f"---\nname: {title}\ntype: feedback\n---\n{body}"
        machine.note(f"{number}.md", text, f"-home-dev-other{number % 6}")
    machine.run("import", "claude")


@pytest.fixture(scope="session")
def models():
    """The real model, fetched once into the project's folder."""
    folder = PROJECT / ".models"
    folder.mkdir(exist_ok=True)
    env = REAL_ENVIRONMENT | dict.fromkeys(
        ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(folder)
    )
    with FileLock(folder / "lock"):
        fetch = [sys.executable, "-c", FETCH_THE_MODEL]
        done = subprocess.run(fetch, env=env, capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"no embedding model: {done.stderr.splitlines()[-1]}")
    return folder / "vault-tool"


@pytest.fixture
def with_model(models, home):
    (home / ".cache").mkdir()
    (home / ".cache/vault-tool").symlink_to(models)


@pytest.fixture
def remote(tmp_path, home):
    return new_remote(tmp_path / "remote.git")


@pytest.fixture
def pair(bare, remote, tmp_path):
    """Two machines that share a remote and one memory, `fact`."""
    first = bare.init(remote)
    first.vault.remember("Fact", "one\n\ntwo\n\nthree", scope="global")
    first.vault.sync()
    return first, Machine(tmp_path / "second").init(remote)


@pytest.fixture
def two_cores(monkeypatch):
    """A large job gets two workers, whatever this machine has."""
    monkeypatch.setattr("vault_tool.machine.workers.core_count", lambda: 2)
