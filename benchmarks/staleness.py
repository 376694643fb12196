"""How well `stale` finds what moved or went in a real history, and how fast it reads a long one.

Notes are written against earlier commits, and judged at the head. The truth comes from git's own
`ls-tree`, `diff` and `grep`, by a way that shares no code with the check.
"""

import random
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import arguments, measure, throwaway, typical
from tests.machines import PROJECT, TOOL, Machine
from vault_tool import Memory, Vault
from vault_tool.memory.times import from_timestamp

ANCHORS = 8
NAMES_OF_EACH_KIND = 80
ROUNDS = 3
WORDINGS = {
    "path": [
        "The logic is in `{}`.",
        "Read {} first, then run the tests.",
        "See [the source](./{}#L3).",
        "It fails at `{}:42`.",
        "Deleted rows are handled in `{}`; never skip it.",
        "We removed the retry from {}.",
    ],
    "folder": ["All of that is under `{}`.", "Look in {} for examples."],
    "identifier": ["Call `{}()` first.", "`{}` must stay fast.", "It is `module.{}` that decides."],
}
ADMISSIONS = ["`{}` was removed.", "We deleted `{}`.", "Do not use `{}`: it no longer exists."]
DEFINITION = r"\b(?:def|class|function|fn|func|const|interface|struct|type) ([A-Za-z_]\w*)"
PROSE = [":!*.md", ":!*.rst", ":!*.txt"]


class Case(NamedTuple):
    """One note, with one name in it."""

    kind: str
    name: str
    text: str
    time: int
    is_stale: bool
    to: str | None = None


class History:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        rows = self.git("log", "--first-parent", "--reverse", "--format=%H %ct").splitlines()
        self.commits = [row.split()[0] for row in rows]
        self.times = [int(row.split()[1]) for row in rows]

    def git(self, *words: str) -> str:
        command = ["git", "-c", "core.quotepath=off", *words]
        done = subprocess.run(command, cwd=self._folder, capture_output=True)
        return done.stdout.decode(errors="replace")

    def names(self, commit: str) -> dict[str, set[str]]:
        """The files, the folders and the defined names of several words at a commit."""
        folders = self.git("ls-tree", "-r", "-d", "--name-only", commit).splitlines()
        code = self.git("grep", "-h", "-I", "-e", "", commit, "--", *PROSE)
        defined = re.findall(DEFINITION, code, re.ASCII)
        return {
            "path": set(self.git("ls-tree", "-r", "--name-only", commit).splitlines()),
            "folder": {f"{folder}/" for folder in folders},
            "identifier": {name for name in defined if re.search(r"[a-z](_[a-z]|[A-Z])", name)},
        }

    def has_at_the_head(self, kind: str, name: str) -> bool:
        if kind == "identifier":
            return bool(self.git("grep", "-l", "-w", "-F", name, "HEAD", "--", ":!CHANGE*"))
        return bool(self.git("ls-tree", "HEAD", "--", name))

    def places_at_the_head(self, anchors: list[int]) -> dict[int, dict[str, str]]:
        """For each anchor, where each of its files is at the head, going one commit at a time."""
        places: dict[int, dict[str, str]] = {}
        for number in range(min(anchors), len(self.commits)):
            if places:
                pair = self.commits[number - 1 : number + 1]
                diff = self.git("diff", "-M", "-l0", "--name-status", "--diff-filter=R", *pair)
                renames = dict(row.split("\t")[1:] for row in diff.splitlines())
                for anchor, known in places.items() if renames else ():
                    places[anchor] = {old: renames.get(now, now) for old, now in known.items()}
            if number in anchors:
                places[number] = {path: path for path in self.names(self.commits[number])["path"]}
        return places


def cases_in(history: History, chance: random.Random) -> list[Case]:
    """Notes that were right at their time, and three kinds that must raise no alarm."""
    times = history.times
    usable = [number for number in range(len(times) - 1) if times[number] + 1 < times[number + 1]]
    early = usable[: max(1, len(usable) * 3 // 4)]
    anchors = early[:: max(1, len(early) // ANCHORS)][:ANCHORS]
    places = history.places_at_the_head(anchors)
    cases = []
    for anchor in anchors:
        time = times[anchor] + 1
        for kind, names in history.names(history.commits[anchor]).items():
            for name in chance.sample(sorted(names), min(len(names), NAMES_OF_EACH_KIND)):
                text = chance.choice(WORDINGS[kind]).format(name)
                is_stale = not history.has_at_the_head(kind, name)
                to = places[anchor].get(name)
                if to and not history.has_at_the_head("path", to):
                    to = None
                cases.append(Case(kind, name, text, time, is_stale, to))
                if is_stale and chance.random() < 0.3:
                    admission = chance.choice(ADMISSIONS).format(name)
                    cases.append(Case(kind, name, admission, time, False))
                    cases.append(Case(kind, name, text, max(times) + 60, False))
                    cases.append(Case(kind, name, text.replace(name, f"no_{name}"), time, False))
    return cases


def write_notes(machine: Machine, checkout: Path, notes: list[tuple[str, int]]) -> list[str]:
    scope = Vault(cwd=checkout).current_scope()
    ids = []
    with machine.workspace().writing() as transaction:
        for number, (body, time) in enumerate(notes):
            note = Memory(
                title=f"Note {number}", scope=scope, valid_from=from_timestamp(time), body=body
            )
            ids.append(transaction.add(note).id)
    return ids


def report_accuracy(repository: Path) -> None:
    with throwaway() as machine:
        checkout = machine.init().home / "project"
        (machine.home / ".gitconfig").write_text("[safe]\ndirectory = *\n")
        machine.git("clone", "-q", repository, checkout)
        history = History(checkout)
        cases = cases_in(history, random.Random(0))
        ids = write_notes(machine, checkout, [(case.text, case.time) for case in cases])
        found = {note["id"]: note["findings"] for note in machine.json("stale", cwd=checkout)}

    counts: Counter[tuple[str, str]] = Counter()
    for memory_id, case in zip(ids, cases, strict=True):
        findings = found.get(memory_id, [])
        right = [finding for finding in findings if is_right(finding, case)]
        counts[case.kind, "notes"] += 1
        counts[case.kind, "stale"] += case.is_stale
        counts[case.kind, "findings"] += len(findings)
        counts[case.kind, "right"] += len(right)
        if len(findings) != len(right) or case.is_stale != bool(right):
            print(f"wrong: {case.text} Expected {case.is_stale} {case.to}, got {findings}")
    print(f"{repository.name}: {len(history.commits)} commits; the targets are 0.9 and 0.95")
    for kind in WORDINGS:
        notes, stale, findings, right = (
            counts[kind, figure] for figure in ("notes", "stale", "findings", "right")
        )
        print(
            f"{kind:10} {notes:5} notes, {stale:4} stale: "
            f"recall {right / max(stale, 1):.3f}, precision {right / max(findings, 1):.3f}"
        )


def is_right(finding: dict[str, str], case: Case) -> bool:
    """A file's finding must have its destination too. Git has no word on where a folder went."""
    has_its_place = case.kind == "folder" or finding["to"] == case.to
    return case.is_stale and finding["name"] == case.name and has_its_place


def generate(checkout: Path, commits: int, notes: int) -> list[tuple[str, int]]:
    """Make a history in which files come, change, move and go. Return notes on it, with times."""
    chance = random.Random(0)
    files: dict[str, list[str]] = {}
    stream, texts = [], []

    def new_path() -> str:
        return f"src/part{chance.randrange(40)}/file{chance.randrange(10**8)}.py"

    def new_line() -> str:
        return f"value_{chance.randrange(10**8)} = {chance.random()}\n"

    for number in range(commits):
        time = 1_600_000_000 + 3600 * number
        stream.append(f"commit refs/heads/main\ncommitter A <a@example.com> {time} +0000\ndata 0\n")
        changed = chance.sample(list(files), min(len(files), 3))
        if number < 100 or chance.random() < 0.25:
            changed.append(new_path())
            files[changed[-1]] = [new_line() for _ in range(40)]
        if number > 100 and chance.random() < 0.15:
            stream.append(f"D {changed[0]}\n")
            lines = files.pop(changed.pop(0))
            if chance.random() < 0.6:
                changed.append(new_path())
                files[changed[-1]] = lines
        for path in changed:
            files[path][chance.randrange(40)] = new_line()
            content = "".join(files[path])
            stream.append(f"M 100644 inline {path}\ndata {len(content)}\n{content}\n")
        if number % (commits // notes) == 0:
            named = chance.sample(list(files), min(len(files), 3))
            filler = "It matters because the build reads it first, and nothing else does. " * 5
            texts.append(("\n\n".join(f"See `{path}`. {filler}" for path in named), time + 1))
    command = ["git", "fast-import", "--quiet"]
    subprocess.run(command, input="".join(stream).encode(), cwd=checkout, check=True)
    return texts


def report_speed(commits: int, notes: int) -> None:
    with throwaway() as machine:
        checkout = machine.init().checkout("generated")
        write_notes(machine, checkout, generate(checkout, commits, notes))
        machine.git("symbolic-ref", "HEAD", "refs/heads/main", cwd=checkout)
        machine.git("gc", "-q", cwd=checkout)
        stale = [*TOOL, "stale", "--json"]
        commands = {
            "git log --name-status": ["git", "log", "--name-status"],
            "starting the tool": [*TOOL, "project", "list"],
            "stale, first run": stale,
            "stale, second run": stale,
            "stale, one more commit": stale,
        }
        costs: dict[str, list] = {name: [] for name in commands}
        for _ in range(ROUNDS):
            for pattern in ("checked-*", "history-*", "findings.json"):
                for file in machine.state.glob(pattern):
                    file.unlink()
            for name, command in commands.items():
                if name == "stale, one more commit":
                    add_an_empty_commit(machine, checkout)
                costs[name].append(measure(command, machine.env, cwd=checkout))
        print(f"{commits:,} commits, {notes:,} notes, {machine.vault.status().stale} of them stale")
    git_log = typical(costs["git log --name-status"]).seconds
    for name, each in costs.items():
        seconds = typical(each).seconds
        print(f"{name:24} {seconds:5.2f} s  {seconds / git_log:5.2f} x")


def add_an_empty_commit(machine: Machine, checkout: Path) -> None:
    commit = machine.git("commit-tree", "-p", "main", "-m", "More", "main^{tree}", cwd=checkout)
    machine.git("update-ref", "refs/heads/main", commit.stdout.strip(), cwd=checkout)


def main() -> None:
    parser = arguments(__doc__, data=False)
    parser.add_argument("repository", nargs="?", type=Path, default=PROJECT)
    parser.add_argument("--commits", type=int, default=10_000, help="0 leaves out the timing")
    given = parser.parse_args()
    report_accuracy(given.repository.resolve())
    if given.commits:
        report_speed(given.commits, given.commits // 10)


if __name__ == "__main__":
    main()
