"""The hook on the real notes alone, and hidden among 9,000 turns of LongMemEval."""

import gzip
import json
import random
from functools import partial
from pathlib import Path

from benchmarks.harness import arguments
from benchmarks.quality import (
    agent_in_no_project,
    cues_by_id,
    indexed,
    judge,
    machine_with_model,
    path_of,
    prompts,
)
from vault_tool import Memory
from vault_tool.machine.clock import system_clock
from vault_tool.memory.record import with_derived_id
from vault_tool.recall.asker import Asker
from vault_tool.recall.choosing import for_prompt
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.reach import Place

OTHERS = 9_000
PROJECTS = 30
WORDS_IN_A_TITLE = 8


def other_notes(data: Path, seed: int) -> list[Memory]:
    """Turns of conversations on everyday matters, dealt out among some projects."""
    with gzip.open(data / "longmemeval/oracle.json.gz") as file:
        sessions = [each for row in json.load(file) for each in row["haystack_sessions"]]
    texts = sorted({turn["content"].strip() for session in sessions for turn in session} - {""})
    notes = []
    for number, text in enumerate(random.Random(seed).sample(texts, OTHERS)):
        note = Memory(
            title=" ".join(text.split()[:WORDS_IN_A_TITLE]),
            body=text,
            scope=f"local/other{number % PROJECTS}",
            source=f"claude:turn_{number}.md",
            valid_from=system_clock(),
        )
        notes.append(with_derived_id(note))
    return notes


def chosen_paths(reader: Reader, asker: Asker, prompt: str) -> list[str]:
    return [path_of(choice.memory) for choice in for_prompt(reader, prompt, asker)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    data, asked = options.data, prompts(options.data)
    with machine_with_model() as machine:
        machine.init().run("import", "claude", data / "real-notes/projects")
        real, others = machine.vault.list(), other_notes(data, options.seed)
        cues = cues_by_id(data, real)
        everywhere = {
            path_of(each) for each in real if cues.get(each.id, {}).get("applies") == "everywhere"
        }
        travelling = [p for p in asked if not p.relevant or everywhere.intersection(p.relevant)]
        nowhere = agent_in_no_project()
        elsewhere = nowhere._replace(place=Place("example.com/dev/new", is_project=True))
        for label, given in (("with cues", cues), ("no cues", {})):
            for notes in (real, real + others):
                with indexed(notes, cues=given) as reader:
                    name = f"{len(notes):,} notes, {label}"
                    judge(name, asked, partial(chosen_paths, reader, nowhere))
                    judge("  across projects", travelling, partial(chosen_paths, reader, elsewhere))


if __name__ == "__main__":
    main()
