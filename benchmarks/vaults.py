"""The hook's time with three vaults, beside its time with one vault of the same notes."""

import json
import os
import subprocess
import tarfile
from collections import defaultdict
from io import BytesIO
from pathlib import Path

from benchmarks.harness import arguments, drawn_texts, measure, typical
from benchmarks.quality import MODEL, machine_with_model, prompts
from tests.machines import PROJECT, TOOL, Machine
from vault_tool import Vault
from vault_tool.machine.state import LocalState
from vault_tool.machine.vaults import VaultEntry, save_entry
from vault_tool.memory.display import no_progress
from vault_tool.recall.index.storage import reading
from vault_tool.recall.semantic import note_vectors

COMMANDS = ("git push origin main", "ls -la", "npm test", "git commit -m wip")


def machine_with(home: Path, texts: list[tuple[str, str]], names: list[str]) -> Machine:
    """Deal the notes out among the default vault and those with these names."""
    machine = Machine(home)
    roots = [machine.root, *(home / name for name in names)]
    for first, root in enumerate(roots):
        folder = home / "notes" / root.name
        for number in range(first, len(texts), len(roots)):
            title, body = texts[number]
            file = folder / f"-home-dev-project{number % 31}/memory/note_{number}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"---\nname: {title}\ntype: feedback\n---\n{body}\n", encoding="utf-8")
        Vault.init(root).import_claude(folder)
        for command in COMMANDS[first :: len(roots)]:
            rule = f"Before {command}"
            Vault(root).remember(rule, "Ask first.", scope="global", commands=[command])
        if first == 0:
            Vault(root).remember("Tone", "Always be brief.", scope="global", type="user")
        with reading(LocalState.of_vault(root)) as reader:  # all that the hook uses of the model
            note_vectors.learn_words(reader, MODEL, no_progress)

    machine.checkout("app", "https://example.com/employer/app")
    with machine.active():
        for name in names:
            save_entry(VaultEntry(name, home / name, ("example.com/employer",), name == "team"))
        if names:
            Vault().exclude(["example.com/employer"])
        Vault().status()  # brings each index up to date
    return machine


def source_of(commit: str, folder: Path) -> str:
    git = ["git", "-c", "safe.directory=*", "-C", str(PROJECT), "archive", commit]
    with tarfile.open(fileobj=BytesIO(subprocess.check_output(git))) as files:
        files.extractall(folder, filter="data")
    return str(folder)


def events(data: Path) -> list[tuple[str, dict]]:
    found = []
    for prompt in prompts(data)[::4]:
        found.append(("a prompt", {"hook_event_name": "UserPromptSubmit", "prompt": prompt.text}))
    for command in COMMANDS * 10:
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        found.append(("a tool call", {"hook_event_name": "PreToolUse", **call}))
    return found + [("a briefing", {"hook_event_name": "SessionStart"})] * 30


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--notes", type=int, default=9_300)
    parser.add_argument("--before", metavar="COMMIT", help="also time this commit, with one vault")
    options = parser.parse_args()
    texts = list(drawn_texts(options.data, options.notes))
    with machine_with_model() as top:
        one = machine_with(top.home / "one", texts, [])
        three = machine_with(top.home / "three", texts, ["work", "team"])
        now = {"PYTHONPATH": str(PROJECT)}
        rivals = {"one vault": (one, now), "three vaults": (three, now)}
        if options.before:
            earlier = Machine(top.home / "earlier")
            subprocess.run(["/bin/cp", "-a", f"{one.home}/.", earlier.home], check=True)
            before = {"PYTHONPATH": source_of(options.before, top.home / "source")}
            earlier.run("reindex", **before)
            rivals[options.before] = earlier, before

        costs = defaultdict(list)
        for kind, fields in events(options.data):
            for name, (machine, env) in rivals.items():  # in turns, so that all meet the same noise
                where = {"session_id": os.urandom(8).hex(), "cwd": str(machine.home / "app")}
                stdin = json.dumps(fields | where)
                costs[kind, name].append(measure([*TOOL, "hook"], machine.env | env, stdin))
        for (kind, name), measured in costs.items():
            seconds = typical(measured).seconds
            ratio = seconds / typical(costs[kind, "one vault"]).seconds
            answered = sum(bool(cost.output) for cost in measured)
            print(
                f"{kind:12} {name:13} {seconds * 1000:4.0f} ms {ratio:5.2f} x one vault; "
                f"{answered} of {len(measured)} answered"
            )


if __name__ == "__main__":
    main()
