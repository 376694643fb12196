"""An import of 9,300 notes beside the peer's, then the hook among them, then ten times as many."""

import json
import os
import shlex
import statistics
from collections import defaultdict
from pathlib import Path

from benchmarks import peer
from benchmarks.conversations import Project, hook_fields
from benchmarks.harness import (
    Cost,
    arguments,
    bare_python,
    drawn_texts,
    measure,
    typical,
    write_notes,
)
from benchmarks.process_memory import peak_of_descendants
from benchmarks.quality import MODEL, drawn_cues, load_cues, machine_with_model, prompts
from tests.machines import TOOL, Machine
from vault_tool.memory.display import no_progress
from vault_tool.recall.index.storage import reading
from vault_tool.recall.semantic import note_vectors

NOTES = 9_300


class Hook:
    """The command that `install` has written."""

    def __init__(self, machine: Machine) -> None:
        machine.run("install", "claude")
        groups = json.loads(machine.settings.read_text())["hooks"]["UserPromptSubmit"]
        self._command = shlex.split(groups[0]["hooks"][0]["command"].partition(" || ")[0])
        self._machine = machine

    def run(self, event: str) -> Cost:
        return measure(self._command, self._machine.env, event, self._machine.home)


def timed_import(machine: Machine, data: Path, count: int) -> Cost:
    write_notes(machine.init(), data, count)
    return measure([*TOOL, "import", "claude"], machine.env)


def time_imports(machine: Machine, rival: peer.Peer, data: Path, *, with_largest: bool) -> None:
    """A shared machine's speed drifts, so each long run is set between two of the usual import."""
    folder = machine.home.parent

    def compare(long_run: Cost, before: Cost, after: Cost) -> float:
        return long_run.seconds / statistics.mean([before.seconds, after.seconds])

    first = timed_import(machine, data, NOTES)
    texts = enumerate(drawn_texts(data, NOTES))
    migrate = rival.load((f"note_{number}", title, body) for number, (title, body) in texts)
    second = timed_import(Machine(folder / "second"), data, NOTES)
    print(
        f"import: {first.seconds:.1f} s and {second.seconds:.1f} s, {second.megabytes:.0f} MB, "
        f"{1 / compare(migrate, first, second):.3f} × the peer's migrate",
        flush=True,
    )
    if with_largest:
        with peak_of_descendants() as peak:
            large = timed_import(Machine(folder / "large"), data, 10 * NOTES)
        third = timed_import(Machine(folder / "third"), data, NOTES)
        print(
            f"import of ten times as many: {large.seconds:.0f} s, {large.megabytes:.0f} MB, "
            f"{compare(large, second, third):.1f} × the time\n"
            f"with its workers and git: {peak.resident:.0f} MB, "
            f"or {peak.private:.0f} MB without mapped files",
            flush=True,
        )


def add_real_projects_and_cues(machine: Machine, data: Path) -> list[Project]:
    projects = [Project(machine, folder) for folder in sorted((data / "conversations").iterdir())]
    machine.run("import", "claude")
    load_cues(machine, drawn_cues(data, machine.vault.list()))
    with reading(machine.local_state) as reader:  # all that the hook uses of the model
        note_vectors.learn_words(reader, MODEL, no_progress)
    return projects


def time_prompts(hook: Hook, rival: peer.Peer, data: Path, home: Path) -> None:
    asked = prompts(data)
    costs = defaultdict(list)
    for prompt in [*asked[::3], *[each for each in asked if each.kind == "long"]]:
        kind = "long" if prompt.kind == "long" else "short"
        ours = hook.run(peer.event(prompt.text, home))
        costs[kind].append((ours, rival.hook(prompt.text), bare_python(rival.env)))
    for kind, rows in costs.items():
        ours, theirs, bare = map(typical, zip(*rows, strict=True))
        print(
            f"a {kind} prompt: {ours.seconds * 1000:.0f} ms, {ours.megabytes:.0f} MB, "
            f"{ours.seconds / bare.seconds:.1f} × Python, "
            f"{ours.seconds / theirs.seconds:.3f} × the peer",
            flush=True,
        )


def time_conversations(hook: Hook, projects: list[Project], every: int) -> None:
    """Send each event in turns with a bare start of Python."""
    seconds, bare = defaultdict(list), []
    for project in projects:
        for events in list(project.conversations())[::every]:
            fields = {"session_id": os.urandom(8).hex(), "cwd": str(project.checkout)}
            for event in events:
                cost = hook.run(json.dumps(hook_fields(event) | fields))
                outcome = "brings something" if cost.output else "brings nothing"
                seconds[f"{event['event']}, {outcome}"].append(cost.seconds)
                seconds["all"].append(cost.seconds)
                bare.append(bare_python(project.machine.env).seconds)
    print(f"python -c pass: {statistics.median(bare) * 1000:.1f} ms")
    for name, times in sorted(seconds.items()):
        median = statistics.median(times) / statistics.median(bare)
        mean = statistics.mean(times) / statistics.mean(bare)
        print(f"{name:26} {len(times):5} runs: median {median:.2f}, mean {mean:.2f} × Python")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--every", type=int, default=1, help="replay every nth conversation")
    parser.add_argument("--skip-largest", action="store_true", help="leave out the 93,000 notes")
    options = parser.parse_args()
    data = options.data
    peer.install()
    with machine_with_model() as machine:
        rival = peer.Peer(machine.home.parent / "peer")
        time_imports(machine, rival, data, with_largest=not options.skip_largest)
        projects = add_real_projects_and_cues(machine, data)
        hook = Hook(machine)
        time_prompts(hook, rival, data, machine.home)
        time_conversations(hook, projects, options.every)


if __name__ == "__main__":
    main()
