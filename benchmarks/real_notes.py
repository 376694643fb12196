"""The real hook and `search` on real notes: from no project, and across projects; with no
model's cues, and with them; beside the peer, and with 8,000 recaps."""

import re
from functools import partial
from pathlib import Path

from benchmarks import peer
from benchmarks.harness import arguments, drawn_texts
from benchmarks.quality import (
    MODEL,
    cues_by_id,
    injected_ids,
    judge,
    load_cues,
    machine_with_model,
    path_of,
    prompts,
    share,
)
from vault_tool.machine.clock import system_clock
from vault_tool.memory.display import no_progress
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.recall.semantic import note_vectors


def main() -> None:
    data = arguments(__doc__).parse_args().data
    asked = prompts(data)
    peer.install()
    with machine_with_model() as machine:
        machine.init().run("import", "claude", data / "real-notes/projects")
        vault, workspace = machine.vault, machine.workspace()
        memories = vault.list()
        paths = {memory.id: path_of(memory) for memory in memories}
        cues = cues_by_id(data, memories)
        everywhere = {paths[i] for i, given in cues.items() if given["applies"] == "everywhere"}
        travelling = [p for p in asked if not p.relevant or everywhere.intersection(p.relevant)]
        (nowhere := machine.home / "nowhere").mkdir()
        checkout = machine.checkout("new-project", "https://example.com/dev/new-project.git")

        def ours(cwd: Path, text: str) -> list[str | None]:
            return [*map(paths.get, injected_ids(machine, text, cwd))]

        def measure(name: str) -> None:
            judge(f"{name}: hook", asked, partial(ours, nowhere))
            judge(f"{name}: across projects", travelling, partial(ours, checkout))
            answers = ((p, vault.search(p.text, limit=3).hits) for p in asked if p.relevant)
            hits = share({paths[h.memory.id] for h in got} & {*p.relevant} for p, got in answers)
            print(f"{name + ': search':38} hit@3 {hits:.3f}", flush=True)

        measure("no semantic extra")
        machine.run("reindex")
        measure("no model's cues")
        load_cues(machine, cues)
        machine.run("reindex")
        measure("with cues")

        rival = peer.Peer(machine.home.parent / "peer")
        rival.load((m.id, f"{m.title}. {m.description or ''}", m.body) for m in memories)

        def theirs(text: str) -> list[str | None]:
            output = rival.hook(text).output.decode()
            named = dict.fromkeys(
                word for word in re.findall(r"[\w-]{14,}", output) if word in paths
            )
            return [*map(paths.get, named)]

        judge("the peer's hook", asked, theirs)

        with workspace.writing() as change:
            for title, body in drawn_texts(data, 8_000, paragraphs=2):
                recap = Memory(
                    title=title, body=body, type="recap", scope="global", valid_from=system_clock()
                )
                if not change.fault_in(recap := with_derived_id(recap)):
                    change.put(recap)
        workspace.index.read(lambda reader: note_vectors.learn_words(reader, MODEL, no_progress))
        judge(f"with cues and {len(change.changes):,} recaps", asked, partial(ours, nowhere))


if __name__ == "__main__":
    main()
