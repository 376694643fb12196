"""Import and hook, at 9,300 and 93,000 notes, beside the peer and bare Python."""

import json
import shlex
import sys
from collections import defaultdict

from benchmarks import peer
from benchmarks.harness import arguments, drawn_texts, measure, typical, write_notes
from benchmarks.quality import MODEL, machine_with_model, prompts, share
from tests.machines import TOOL, Machine
from vault_tool.memory.display import no_progress
from vault_tool.recall.index.storage import reading
from vault_tool.recall.semantic import note_vectors


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[9_300, 93_000])
    data, sizes = (options := parser.parse_args()).data, options.sizes
    asked = prompts(data)
    peer.install()
    with machine_with_model() as top:
        rival = peer.Peer(top.home / "peer")
        texts = enumerate(drawn_texts(data, sizes[0]))
        migrate = rival.load((f"note_{number}", title, body) for number, (title, body) in texts)
        print(f"the peer's migrate, {sizes[0]:,}: {migrate.seconds:.1f} s", flush=True)
        hooks = {"python -c pass": lambda _: measure([sys.executable, "-c", "pass"], top.env)}
        hooks[f"the peer, {sizes[0]:,}"] = rival.hook
        for size in sizes:
            machine = Machine(top.home / str(size)).init()
            write_notes(machine, data, size)
            cost = measure([*TOOL, "import", "claude"], machine.env)
            print(f"import, {size:,}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB", flush=True)
            with reading(machine.local_state) as reader:  # all that the hook uses of the model
                note_vectors.learn_words(reader, MODEL, no_progress)
            machine.run("install", "claude")
            groups = json.loads(machine.settings.read_text())["hooks"]["UserPromptSubmit"]
            command = shlex.split(groups[0]["hooks"][0]["command"].partition(" || ")[0])
            hooks[f"hook, {size:,}"] = lambda text, command=command, machine=machine: measure(
                command, machine.env, peer.event(text, machine.home), machine.home
            )
        costs = defaultdict(list)
        for prompt in [*asked[::6], *[p for p in asked if p.kind == "long"] * 2]:
            for name, hook in hooks.items():  # in turns, so that all meet the same noise
                costs["long" if prompt.kind == "long" else "short", name].append(hook(prompt.text))
        for (kind, name), measured in costs.items():
            cost = typical(measured)
            bare, theirs = (typical(costs[kind, other]).seconds for other in [*hooks][:2])
            print(
                f"{kind:5} {name:16} {cost.seconds * 1000:5.0f} ms {cost.megabytes:4.0f} MB "
                f"{cost.seconds / bare:5.1f} x Python {cost.seconds / theirs:5.2f} x the peer"
            )
        for name, hook in [*hooks.items()][2:]:
            silent = share(not hook(prompt.text).output for prompt in asked if not prompt.relevant)
            print(f"{name}: silent {silent:.3f}")


if __name__ == "__main__":
    main()
