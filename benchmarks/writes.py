"""What a write, a hand commit, a sync and a search cost, at 323 and at 9,300 memories."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Cost, arguments, bare_python, measure, typical, write_notes
from benchmarks.quality import drawn_cues, load_cues, machine_with_model
from tests.machines import TOOL, Machine, new_remote

SIZES = (323, 9_300)
GIT = ["git", "-c", "user.name=owner", "-c", "user.email=owner@example.com"]
BARE = "python -c pass"


def two_machines(top: Machine, data: Path, size: int, with_cues: bool) -> tuple[Machine, Machine]:
    remote = new_remote(top.home / f"{size}.git")
    machine = Machine(top.home / f"a{size}").init(remote)
    machine.env["XDG_CACHE_HOME"] = top.env["XDG_CACHE_HOME"]  # it has the model
    write_notes(machine, data, size)
    machine.run("import", "claude")
    if with_cues:
        load_cues(machine, drawn_cues(data, machine.vault.list()))
    machine.run("sync")
    seconds = measure([*TOOL, "background"], machine.env).seconds
    print(f"The first background job at {size:,}, which embeds, took {seconds:.0f} s", flush=True)
    return machine, Machine(top.home / f"b{size}").init(remote)


def one_round(machine: Machine, other: Machine, number: int) -> Iterator[tuple[str, Cost]]:
    """Run one command each time that the next result is asked for."""
    remember = ["remember", "--title", f"Fact {number}", "--body", "The build needs a clean tree."]
    yield "remember", measure([*TOOL, *remember], machine.env)
    yield BARE, bare_python(machine.env)
    yield "sync, one change out", measure([*TOOL, "sync"], machine.env)
    yield "sync, no change", measure([*TOOL, "sync"], machine.env)
    other.run("remember", "--title", f"Other {number}", "--body", "x")
    yield "sync, one change each way", measure([*TOOL, "sync"], other.env)
    yield "sync, one change in", measure([*TOOL, "sync"], machine.env)
    (file,) = machine.root.glob(f"memories/*/fact-{number}-*.md")
    file.write_text(file.read_text() + "Edited by hand.\n")
    yield "hand commit", measure([*GIT, "commit", "-am", "Edit"], machine.env, cwd=machine.root)
    search = measure([*TOOL, "search", "tests fail before a commit"], machine.env)
    if b"[available]" not in search.output:
        raise SystemExit("the search did not use the model")
    yield "search", search
    machine.run("sync")
    other.run("sync")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--no-cues", action="store_true", help="half as many files")
    options = parser.parse_args()
    costs = defaultdict(list)
    with machine_with_model() as top:
        pairs = [two_machines(top, options.data, size, not options.no_cues) for size in SIZES]
        for number in range(options.rounds):
            rounds = [one_round(*pair, number) for pair in pairs]
            # A shared machine's speed drifts, so the two vaults take turns at each command.
            for (name, small), (_, large) in zip(*rounds, strict=True):
                costs[name].append((small, large))
    bare = typical([large for _, large in costs[BARE]]).seconds
    for name, turns in costs.items():
        small, large = map(typical, zip(*turns, strict=True))
        print(
            f"{name:28} {small.seconds:6.3f} s {large.seconds:6.3f} s "
            f"{large.seconds / small.seconds:5.2f} × the small vault "
            f"{large.seconds / bare:5.1f} × Python"
        )


if __name__ == "__main__":
    main()
