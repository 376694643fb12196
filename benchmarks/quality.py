"""What the benchmarks of quality share."""

import json
import os
import random
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import throwaway
from tests.machines import Machine
from vault_tool import Memory
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import Config, cache_dir
from vault_tool.machine.state import LocalState
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import no_progress
from vault_tool.recall.asker import Asker
from vault_tool.recall.index.documents import documents_of_memories
from vault_tool.recall.index.storage import Reader, reading
from vault_tool.recall.index.writing import update_index
from vault_tool.recall.reach import NO_PLACE
from vault_tool.recall.semantic import note_vectors
from vault_tool.recall.semantic.model import Model

MODEL = Model(Config().model)
MODELS = Path(__file__).parent.parent / ".models"


class Prompt(NamedTuple):
    text: str
    kind: str
    relevant: list[str]
    """Paths under `projects`, the main one first. Empty where the hook should stay silent."""


def prompts(data: Path) -> list[Prompt]:
    rows = json_lines(data / "real-notes/prompts.jsonl")
    return [Prompt(row["prompt"], row["kind"], row["relevant"]) for row in rows]


def path_of(memory: Memory) -> str:
    name = (memory.source or "").removeprefix("claude:")
    return f"-home-dev-{memory.scope.removeprefix('local/')}/memory/{name}"


def cues_by_id(data: Path, memories: Iterable[Memory]) -> dict[str, dict]:
    """What a model wrote for these notes, having seen nothing else."""
    rows = json_lines(data / "cues.jsonl")
    written = {(row["project"], f"claude:{row['note']}"): row for row in rows}
    cues = {}
    for memory in memories:
        if row := written.get((memory.scope.rpartition("/")[2], memory.source)):
            cues[memory.id] = {"applies": row["applies"], **row["cues"]}
    return cues


def drawn_cues(data: Path, memories: Iterable[Memory]) -> dict[str, dict]:
    """Give each memory its own cues if it has any, and else those of a real note, drawn by lot."""
    rows = json_lines(data / "cues.jsonl")
    chance = random.Random(0)
    memories = sorted(memories, key=lambda memory: memory.id)
    cues = {}
    for memory in memories:
        row = chance.choice(rows)
        cues[memory.id] = {"applies": row["applies"], **row["cues"]}
    return cues | cues_by_id(data, memories)


def load_cues(machine: Machine, cues: dict[str, dict], vault: str = "default") -> None:
    lines = (json.dumps({"id": memory_id, **given}) for memory_id, given in cues.items())
    machine.run("cues", "load", "-", "--vault", vault, stdin="\n".join(lines))


@contextmanager
def machine_with_model() -> Iterator[Machine]:
    """The model is fetched once, into the project's folder."""
    os.environ["XDG_CACHE_HOME"] = os.environ["XDG_CONFIG_HOME"] = str(MODELS)
    MODEL.fetch()
    with throwaway() as machine:
        cache_dir().parent.mkdir()
        cache_dir().symlink_to(MODELS / "vault-tool")
        yield machine


@contextmanager
def indexed(
    memories: Iterable[Memory], *, neighbours: bool = True, cues: dict[str, dict] | None = None
) -> Iterator[Reader]:
    """The real index, with no git repository behind it."""
    folder = Path.home() / f"index-{os.urandom(4).hex()}"
    records = {name: [given | {"by": "summariser"}] for name, given in (cues or {}).items()}
    update_index(LocalState(folder), documents_of_memories(memories, records))
    with reading(LocalState(folder)) as reader:
        if neighbours:
            note_vectors.learn_words(reader, MODEL, no_progress)
        yield reader
    shutil.rmtree(folder)


def agent_in_no_project() -> Asker:
    return Asker(Audience.AGENT, NO_PLACE, system_clock())


def injected_ids(machine: Machine, prompt: str, cwd: Path) -> list[str]:
    """What the real hook command names or shows, in a new conversation."""
    return re.findall(r"(?m)^\[(\S+)\]", machine.prompt(prompt, cwd=str(cwd)))


def judge(name: str, asked: list[Prompt], injected: Callable[[str], list]) -> None:
    answers = [(prompt, injected(prompt.text)[:3]) for prompt in asked]
    found = share({*got} & {*prompt.relevant} for prompt, got in answers if prompt.relevant)
    silent = share(not got for prompt, got in answers if not prompt.relevant)
    print(f"{name:38} found {found:.3f}, silent {silent:.3f}", flush=True)


def json_lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text("utf-8").split("\n") if line]


def share(outcomes: Iterable[object]) -> float:
    values = [bool(outcome) for outcome in outcomes]
    return sum(values) / len(values)
