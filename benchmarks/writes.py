"""What a write, a hand commit, a sync and a search cost, at 323 and at 9,300 memories."""

from collections import defaultdict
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


def one_round(machine: Machine, other: Machine, number: int) -> dict[str, Cost]:
    remember = ["remember", "--title", f"Fact {number}", "--body", "The build needs a clean tree."]
    costs = {"remember": measure([*TOOL, *remember], machine.env)}
    costs[BARE] = bare_python(machine.env)
    costs["sync, one change out"] = measure([*TOOL, "sync"], machine.env)
    other.run("remember", "--title", f"Other {number}", "--body", "x")
    costs["sync, one change each way"] = measure([*TOOL, "sync"], other.env)
    costs["sync, one change in"] = measure([*TOOL, "sync"], machine.env)
    (file,) = machine.root.glob(f"memories/*/fact-{number}-*.md")
    file.write_text(file.read_text() + "Edited by hand.\n")
    costs["hand commit"] = measure([*GIT, "commit", "-am", "Edit"], machine.env, cwd=machine.root)
    costs["search"] = measure([*TOOL, "search", "tests fail before a commit"], machine.env)
    if b"[available]" not in costs["search"].output:
        raise SystemExit("the search did not use the model")
    machine.run("sync")
    other.run("sync")
    return costs


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--no-cues", action="store_true", help="half as many files")
    options = parser.parse_args()
    with machine_with_model() as top:
        pairs = {size: two_machines(top, options.data, size, not options.no_cues) for size in SIZES}
        costs = defaultdict(lambda: defaultdict(list))
        for number in range(options.rounds):
            for size, pair in pairs.items():
                for name, cost in one_round(*pair, number).items():
                    costs[name][size].append(cost)
    bare = typical([cost for size in SIZES for cost in costs[BARE][size]]).seconds
    for name, by_size in costs.items():
        small, large = (typical(by_size[size]).seconds for size in SIZES)
        print(
            f"{name:28} {small:6.3f} s {large:6.3f} s {large / small:5.2f} × the small vault "
            f"{large / bare:5.1f} × Python"
        )


if __name__ == "__main__":
    main()
