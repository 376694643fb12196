"""Real conversations, event by event, through the hook: with no model's cues, and with them.

Events go to the hook's own `respond`, in this process, so this measures no time.
"""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import arguments
from benchmarks.quality import cues_by_id, json_lines, load_cues, machine_with_model
from tests.machines import Machine
from vault_tool import Memory, Vault
from vault_tool.clients.registry import read_event
from vault_tool.hook.request import Request
from vault_tool.hook.respond import respond
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config
from vault_tool.machine.vaults import VaultEntry, save_entry
from vault_tool.memory.scope import encode_path
from vault_tool.recall import tuning

GIVES_A_NOTE_AWAY = re.compile(r"memory/|memories/|\.learnings")
IRREVERSIBLE = re.compile(r"\bgit (commit|push)\b|\bgh pr (create|merge)\b")
TOOLS = {"tool": ("Bash", "Read", "Write", "Edit"), "failure": ("Bash",)}
ENOUGH_WORDS, MOST_OF_A_BODY, RUN = 40, 0.6, 4
GRID = {"TEXT_MARGIN_FOR_A_FACT": (0.0, 1.0, 2.5), "EXTRA_TEXT_MARGIN": (0.0, 2.0, 4.0)}
TARGETS = {False: (0.58, 0.50), True: (0.70, 0.70)}
"""Delivered and useful, by whether cues are loaded."""


def word_runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[start : start + RUN]) for start in range(len(words) - RUN + 1)}


def is_shown(memory: Memory, text: str) -> bool:
    own = word_runs(memory.body)
    return len(own & word_runs(text)) >= min(ENOUGH_WORDS - RUN + 1, MOST_OF_A_BODY * len(own))


def hook_fields(event: dict) -> dict:
    call = {"tool_name": event.get("tool"), "tool_input": event.get("input")}
    match event["event"]:
        case "start":
            return {"hook_event_name": "SessionStart", "source": "startup"}
        case "prompt":
            return {"hook_event_name": "UserPromptSubmit", "prompt": event["text"]}
        case "tool":
            return {"hook_event_name": "PreToolUse", **call}
        case "failure":
            return {"hook_event_name": "PostToolUseFailure", "error": event["text"], **call}
    return {"hook_event_name": "Stop", "last_assistant_message": event["text"]}


class Project:
    def __init__(self, machine: Machine, folder: Path) -> None:
        self.name, self.machine, self.folder = folder.name, machine, folder
        self.checkout = machine.checkout(
            f"code/{self.name}", f"https://example.com/dev/{self.name}"
        )
        for file in (folder / "notes").iterdir():
            machine.note(file.name, file.read_bytes(), encode_path(str(self.checkout)))

    def conversations(self) -> Iterator[list[dict]]:
        events = defaultdict(lambda: [{"event": "start"}])
        for row in json_lines(self.folder / "conversations.jsonl"):
            text = json.dumps(row).replace("{checkout}", str(self.checkout))
            is_hooked = row["event"] not in TOOLS or row["tool"] in TOOLS[row["event"]]
            if is_hooked and not GIVES_A_NOTE_AWAY.search(json.dumps(row.get("input"))):
                events[row["conversation"]].append(json.loads(text))
        yield from events.values()

    def measure(self, memories: dict[str, Memory]) -> Counter:
        counts = Counter()
        for events in self.conversations():
            counts.update(self.replay(events, memories))
        return counts

    def replay(self, events: list[dict], memories: dict[str, Memory]) -> Counter:
        counts, session = Counter(conversations=1), os.urandom(8).hex()
        named, shown, wanted, waiting = set(), set(), set(), set()
        for event in events:
            text, is_held = self.send(event, session)
            ids = set(re.findall(r"(?m)^\[(\S+)\]", text))
            arrived = {self.label(memories[i]) for i in ids if is_shown(memories[i], text)}
            named |= {self.label(memories[i]) for i in ids}
            shown |= arrived
            if event["event"] == "prompt":
                wanted.update(event["needed"], event["fine"])
                waiting = set(event["needed"]) - set(event["repeat"])
                counts.update(needs=len(waiting), with_the_prompt=len(waiting & shown))
                arrived = shown
            command = event.get("input", {}).get("command", "")
            if is_held or not IRREVERSIBLE.search(command):
                counts.update(delivered=len(waiting & arrived))
                waiting -= arrived
            counts.update(held=is_held, characters=len(text))
        counts.update(notes=len(shown), useful=len(shown & wanted), lines=len(named - shown))
        return counts

    def send(self, event: dict, session: str) -> tuple[str, bool]:
        fields = hook_fields(event) | {"session_id": session, "cwd": str(self.checkout)}
        client, event = read_event(json.dumps(fields).encode())
        answer = respond(Request(None, load_config(), client, event, system_clock()))
        said = (answer.output or {}).get("hookSpecificOutput", {})
        reason = said.get("permissionDecisionReason", "")
        return reason or said.get("additionalContext", ""), bool(reason)

    def label(self, memory: Memory) -> str:
        """The labels name this project's files. Any other project's note counts as noise."""
        is_own = memory.scope.endswith(f"/{self.name}")
        return memory.source.removeprefix("claude:") if is_own else memory.id


def shares(counts: Counter) -> tuple[float, float]:
    return counts["delivered"] / counts["needs"], counts["useful"] / max(1, counts["notes"])


def report(name: str, counts: Counter) -> None:
    delivered, useful = shares(counts)
    early = counts["with_the_prompt"] / counts["needs"]
    each = {key: counts[key] / counts["conversations"] for key in counts}
    print(
        f"  {name:24} delivered {delivered:.3f} ({early:.3f} with the prompt), useful {useful:.3f};"
        f" {each['characters']:,.0f} characters, {each['notes']:.1f} notes,"
        f" {each['lines']:.2f} lines, {each['held']:.2f} held",
        flush=True,
    )


def leave_one_out(projects: list[Project], memories: dict, targets: tuple[float, float]) -> Counter:
    """Each project is measured with the thresholds that suit the other two best."""
    results = []
    for values in product(*GRID.values()):
        with patch.multiple(tuning, **dict(zip(GRID, values, strict=True))):
            results.append({project: project.measure(memories) for project in projects})

    def least_margin(result: dict, left_out: Project) -> float:
        others = sum((result[p] for p in projects if p is not left_out), Counter())
        return min(value - target for value, target in zip(shares(others), targets, strict=True))

    total = Counter()
    for project in projects:
        total.update(max(results, key=lambda result: least_margin(result, project))[project])
    return total


def split_between_two_vaults(machine: Machine) -> None:
    """Move every second note to a work vault, which the conversations' projects read too."""
    Vault.init(machine.home / "work")
    save_entry(VaultEntry("work", machine.home / "work", ("example.com/dev",)))
    Vault().move([memory.id for memory in machine.vault.list()][::2], to="work")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--leave-one-out", action="store_true", help="ten times as slow")
    parser.add_argument("--split", action="store_true", help="keep the notes in two vaults")
    options = parser.parse_args()
    with machine_with_model() as machine:
        folders = sorted((options.data / "conversations").iterdir())
        projects = [Project(machine, folder) for folder in folders]
        machine.init().run("import", "claude")
        machine.run("import", "claude", options.data / "real-notes/projects")
        memories = {memory.id: memory for memory in machine.vault.list()}
        if options.split:
            split_between_two_vaults(machine)
        for has_cues in (False, True):
            for vault in Vault.vaults() if has_cues else []:
                load_cues(machine, cues_by_id(options.data, Vault(vault.path).list()), vault.name)
            machine.run("reindex")
            print("With cues" if has_cues else "With no model's cues")
            total = Counter()
            for project in projects:
                counts = project.measure(memories)
                report(project.name, counts)
                total.update(counts)
            report("all", total)
            if options.leave_one_out:
                report("each left out", leave_one_out(projects, memories, TARGETS[has_cues]))


if __name__ == "__main__":
    main()
