"""LongMemEval, oracle split: a new index for each question, a memory for each turn; hit@5."""

import gzip
import json
from collections import defaultdict

from benchmarks.harness import arguments
from benchmarks.quality import MODEL, agent_in_no_project, indexed, machine_with_model, share
from vault_tool import Memory
from vault_tool.machine.clock import system_clock
from vault_tool.memory.display import no_progress
from vault_tool.recall.relevance import candidates
from vault_tool.recall.search import Query
from vault_tool.recall.semantic import note_vectors
from vault_tool.recall.semantic.availability import hybrid_search


def main() -> None:
    data = arguments(__doc__).parse_args().data
    hits = defaultdict(list)
    with machine_with_model(), gzip.open(data / "longmemeval/oracle.json.gz") as file:
        for question in json.load(file):
            turns = [turn for session in question["haystack_sessions"] for turn in session]
            answers = {str(n) for n, turn in enumerate(turns) if turn.get("has_answer")}
            if not answers:
                continue
            memories = [
                Memory(
                    id=str(n), title="turn", body=body, scope="global", valid_from=system_clock()
                )
                for n, body in enumerate(f"{turn['role']}: {turn['content']}" for turn in turns)
            ]
            with indexed(memories, neighbours=False) as reader:
                asked = question["question"]
                for name in ("the hook's ranking, no semantic extra", "the hook's ranking"):
                    ranked = candidates(reader, "curated", asked, agent_in_no_project())[:5]
                    hits[name].append(answers & {candidate.memory.id for candidate in ranked})
                    note_vectors.build(reader, MODEL, no_progress)
                banner, results = hybrid_search(
                    reader, Query(asked, agent_in_no_project(), limit=5), MODEL
                )
                hits[f"search, {banner}"].append(answers & {hit.memory.id for hit in results})
    for name, outcomes in hits.items():
        print(f"{share(outcomes):.3f} of {len(outcomes)}: {name}")


if __name__ == "__main__":
    main()
