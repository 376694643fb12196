"""The real hook command and `search` on real notes, beside the peer; then with 8,000 recaps."""

import re
from collections.abc import Callable

from benchmarks import peer
from benchmarks.harness import arguments, drawn_texts
from benchmarks.quality import Prompt, machine_with_model, path_of, prompts, share
from vault_tool.memory.display import no_progress
from vault_tool.memory.record import Memory, identified
from vault_tool.memory.times import now
from vault_tool.recall import meaning
from vault_tool.workspace import Workspace


def judge(name: str, asked: list[Prompt], injected: Callable[[str], list[str | None]]) -> None:
    answers = [(prompt, injected(prompt.text)[:3]) for prompt in asked]
    found = share({*got} & {*prompt.relevant} for prompt, got in answers if prompt.relevant)
    silent = share(not got for prompt, got in answers if not prompt.relevant)
    print(f"{name:38} found {found:.3f}, silent {silent:.3f}", flush=True)


def main() -> None:
    data = arguments(__doc__).parse_args().data
    asked = prompts(data)
    peer.install()
    with machine_with_model() as machine:
        machine.init().run("import", "claude", data / "real-notes/projects")
        vault, space = machine.vault, Workspace(machine.root)
        memories = vault.list()
        paths = {memory.id: path_of(memory) for memory in memories}
        (elsewhere := machine.home / "elsewhere").mkdir()

        def ours(text: str) -> list[str | None]:
            context = machine.prompt(text, cwd=str(elsewhere))
            return [*map(paths.get, re.findall(r"(?m)^\[(\S+)\]", context))]

        def search(name: str) -> None:
            answers = ((p, vault.search(p.text, limit=3).hits) for p in asked if p.relevant)
            hits = share({paths[h.memory.id] for h in got} & {*p.relevant} for p, got in answers)
            print(f"{name:38} hit@3 {hits:.3f}", flush=True)

        judge("hook, no semantic extra", asked, ours)
        search("search, keywords only")
        machine.run("reindex")
        judge("hook", asked, ours)
        search("search")

        rival = peer.Peer(machine.home.parent / "peer")
        rival.load((m.id, f"{m.title}. {m.description or ''}", m.body) for m in memories)

        def theirs(text: str) -> list[str | None]:
            output = rival.hook(text).output.decode()
            named = dict.fromkeys(
                word for word in re.findall(r"[\w-]{14,}", output) if word in paths
            )
            return [*map(paths.get, named)]

        judge("the peer's hook", asked, theirs)

        with space.writing() as change:
            for title, body in drawn_texts(data, 8_000, paragraphs=2):
                recap = Memory(
                    title=title, body=body, type="recap", scope="global", valid_from=now()
                )
                if not change.fault_in(recap := identified(recap)):
                    change.put(recap)
        space.read_index(lambda reader: meaning.learn_words(reader, no_progress))
        judge(f"hook, with {len(change.changes):,} recaps", asked, ours)


if __name__ == "__main__":
    main()
