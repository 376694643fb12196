"""What a write, a hand commit and a sync of one change cost at 323 and at 9,300 memories."""

from collections import defaultdict

from benchmarks.harness import Cost, arguments, measure, throwaway, typical, write_notes
from tests.machines import TOOL, Machine

SIZES = (323, 9_300)
ROUNDS = 3
GIT = ["git", "-c", "user.name=owner", "-c", "user.email=owner@example.com"]


def one_round(machine: Machine, other: Machine, number: int) -> dict[str, Cost]:
    remember = ["remember", "--title", f"Fact {number}", "--body", "The build needs a clean tree."]
    costs = {"remember": measure([*TOOL, *remember], machine.env)}
    costs["sync, one change out"] = measure([*TOOL, "sync"], machine.env)
    other.run("remember", "--title", f"Other {number}", "--body", "x")
    costs["sync, one change each way"] = measure([*TOOL, "sync"], other.env)
    costs["sync, one change in"] = measure([*TOOL, "sync"], machine.env)
    (file,) = machine.root.glob(f"memories/*/fact-{number}-*.md")
    file.write_text(file.read_text() + "Edited by hand.\n")
    costs["hand commit"] = measure([*GIT, "commit", "-am", "Edit"], machine.env, cwd=machine.root)
    machine.run("sync")
    other.run("sync")
    return costs


def main() -> None:
    data = arguments(__doc__).parse_args().data
    with throwaway() as top:
        pairs = {}
        for size in SIZES:
            remote = top.home / f"{size}.git"
            top.git("init", "--bare", "-b", "main", remote, cwd=top.home)
            machine = Machine(top.home / f"a{size}").init(remote)
            write_notes(machine, data, size)
            machine.run("import", "claude")
            machine.run("sync")
            pairs[size] = machine, Machine(top.home / f"b{size}").init(remote)
        costs = defaultdict(lambda: defaultdict(list))
        for number in range(ROUNDS):
            for size, pair in pairs.items():
                for name, cost in one_round(*pair, number).items():
                    costs[name][size].append(cost)
    for name, by_size in costs.items():
        small, large = (typical(by_size[size]).seconds for size in SIZES)
        print(f"{name:28} {small:5.2f} s  {large:5.2f} s  {large / small:.2f} x")


if __name__ == "__main__":
    main()
