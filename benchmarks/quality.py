"""What the benchmarks of quality share."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import throwaway
from tests.machines import Machine
from vault_tool import Memory
from vault_tool.machine.config import cache_dir
from vault_tool.memory.display import no_progress
from vault_tool.recall import index, meaning, model
from vault_tool.recall.documents import documents_of_memories

MODELS = Path(__file__).parent.parent / ".models"


class Prompt(NamedTuple):
    text: str
    kind: str
    relevant: list[str]
    """Paths under `projects`, the main one first. Empty where the hook should stay silent."""


def prompts(data: Path) -> list[Prompt]:
    rows = map(json.loads, (data / "real-notes/prompts.jsonl").read_text("utf-8").splitlines())
    return [Prompt(row["prompt"], row["kind"], row["relevant"]) for row in rows]


def path_of(memory: Memory) -> str:
    name = (memory.source or "").removeprefix("claude:")
    return f"-home-dev-{memory.scope.removeprefix('local/')}/memory/{name}"


@contextmanager
def machine_with_model() -> Iterator[Machine]:
    """The model is fetched once, into the project's folder."""
    os.environ["XDG_CACHE_HOME"] = os.environ["XDG_CONFIG_HOME"] = str(MODELS)
    model.fetch()
    with throwaway() as machine:
        cache_dir().parent.mkdir()
        cache_dir().symlink_to(MODELS / "vault-tool")
        yield machine


@contextmanager
def indexed(memories: Iterable[Memory], *, neighbours: bool = True) -> Iterator[index.Reader]:
    """The real index, with no git repository behind it."""
    folder = Path.home() / f"index-{os.urandom(4).hex()}"
    index.update(folder, documents_of_memories(memories))
    with index.reading(folder) as reader:
        if neighbours:
            meaning.learn_words(reader, no_progress)
        yield reader
    shutil.rmtree(folder)


def share(outcomes: Iterable[object]) -> float:
    values = [bool(outcome) for outcome in outcomes]
    return sum(values) / len(values)
