"""What the benchmarks share: throwaway machines, notes at scale, and timing whole processes."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.machines import Machine, throwaway_environment
from vault_tool.memory.foreign_frontmatter import read_note


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes = b""


def arguments(description: str | None, *, data: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=lambda text: Path(text).resolve(), help="the data folder")
    return parser


@contextmanager
def throwaway() -> Iterator[Machine]:
    """A new machine, whose environment this process takes on as well."""
    before, folder = dict(os.environ), os.getcwd()
    with tempfile.TemporaryDirectory(prefix="vault-benchmark-") as top:
        home = Path(top, "home")
        environment = throwaway_environment(home)
        os.environ.clear()
        os.environ.update(environment)
        os.chdir(home)
        try:
            yield Machine(home)
        finally:
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(before)


def real_notes(data: Path) -> list[Path]:
    files = sorted((data / "real-notes/projects").glob("*/memory/*.md"))
    return [file for file in files if file.name != "MEMORY.md"]


def drawn_texts(data: Path, count: int, paragraphs: int = 4) -> Iterator[tuple[str, str]]:
    """Titles and bodies, made of paragraphs drawn from the real notes with a fixed seed."""
    bodies = (read_note(file.read_text(encoding="utf-8"))[1] for file in real_notes(data))
    pool = [text for body in bodies for text in body.split("\n\n") if len(text) > 80]
    chance = random.Random(0)
    for number in range(count):
        body = "\n\n".join(chance.sample(pool, paragraphs))
        words = [word for word in body.split() if word.isalnum()][:6]
        yield f"Note {number} {' '.join(words)}", body


def write_notes(machine: Machine, data: Path, count: int, projects: int = 30) -> None:
    for number, (title, body) in enumerate(drawn_texts(data, count)):
        text = f"---\nname: {title}\nmetadata:\n  type: feedback\n---\n{body}\n"
        machine.note(f"note_{number}.md", text, f"-home-dev-project{number % projects}")


# A child's peak memory starts at that of its parent, so a small process starts the one to measure.
_MEASURE = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024, file=sys.stderr)
sys.exit(bool(status))
"""


def measure(
    command: Sequence[object], env: dict[str, str], stdin: str = "", cwd: Path | None = None
) -> Cost:
    """The wall time and peak memory of a whole process, on Linux."""
    wrapped = [sys.executable, "-I", "-S", "-c", _MEASURE, *map(str, command)]
    done = subprocess.run(wrapped, input=stdin.encode(), env=env, cwd=cwd, capture_output=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{(done.stdout + done.stderr).decode()}")
    seconds, megabytes = map(float, done.stderr.split()[-2:])
    return Cost(seconds, megabytes, done.stdout)


def bare_python(env: dict[str, str]) -> Cost:
    return measure([sys.executable, "-c", "pass"], env)


def typical(costs: Sequence[Cost]) -> Cost:
    """The median time, and the most memory."""
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))


@contextmanager
def stopwatch(what: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{what} took {time.perf_counter() - started:.0f} s")
