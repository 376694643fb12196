"""`dedupe` on real notes, with the model and without: what it retires, what it reports, and how
many copies it finds once each note has been copied with some rewording."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import arguments, real_notes, throwaway
from benchmarks.quality import machine_with_model, share
from benchmarks.rewordings import REWORDINGS
from tests.machines import Machine
from vault_tool import Memory
from vault_tool.memory.ids import HASH_LENGTH
from vault_tool.memory.record import with_derived_id
from vault_tool.vault.results import Group

LABELS = json.loads(Path(__file__).with_name("dedupe_labels.json").read_text())["worth_a_look"]
VERDICTS = {True: "worth a look", False: "not worth a look", None: "unlabelled"}


def label_of(one: Memory, two: Memory) -> bool | None:
    return LABELS.get(" ".join(sorted(memory.id[-HASH_LENGTH:] for memory in (one, two))))


def list_pairs(pairs: Sequence[Group]) -> None:
    labels = []
    for pair in pairs:
        labels.append(label_of(pair.earlier[0], pair.final))
        print(f"    {pair.kind} {pair.earlier[0].id} {pair.final.id}: {VERDICTS[labels[-1]]}")
    counts = ", ".join(f"{labels.count(label)} {verdict}" for label, verdict in VERDICTS.items())
    print(f"  {len(pairs)} pairs reported: {counts} (model-labelled)")


def pairs_in(groups: Sequence[Group]) -> list[Group]:
    return [pair for group in groups for pair in group.pairs()]


def plant(machine: Machine, seed: int) -> list[tuple[str, Memory, Memory]]:
    """Copy each note once, every other one into another project. Return the kinds and the pairs."""
    chance = random.Random(seed)
    originals = list(machine.vault.list())
    chance.shuffle(originals)
    planted = []
    with machine.workspace().writing() as transaction:
        for number, original in enumerate(originals):
            reword = REWORDINGS[number // 2 % len(REWORDINGS)]
            scope = "local/elsewhere" if number % 2 else original.scope
            copy = replace(reword(original, chance), scope=scope, source=f"claude:copy{number}.md")
            copy = with_derived_id(replace(copy, aliases=(), supersedes=()))
            if not transaction.fault_in(copy):
                planted.append((reword.__name__, original, transaction.put(copy)))
    return planted


def measure(machine: Machine, notes: list[Path], seed: int) -> None:
    for file in notes:
        machine.note(file.name, file.read_bytes(), file.parent.parent.name)
    vault = machine.init().vault
    vault.import_claude()
    groups = vault.dedupe()
    list_pairs(pairs_in(groups))
    print(f"  --yes retires: {', '.join(vault.retire_outdated(groups)) or 'nothing'}")

    planted = plant(machine, seed)
    groups = vault.dedupe()
    members = [{memory.id for memory in (*group.earlier, group.final)} for group in groups]
    retired = set(vault.retire_outdated(groups))
    found, retired_here, retired_elsewhere = defaultdict(list), defaultdict(int), defaultdict(int)
    for kind, original, copy in planted:
        ids = {original.id, copy.id}
        counts = retired_here if copy.scope == original.scope else retired_elsewhere
        for row in (kind, "all"):
            found[row].append(any(ids <= group for group in members))
            counts[row] += len(ids & retired)
    print(f"  {'planted copies':16}count  found  retired: in one project, across two")
    for row in sorted(found, key=lambda row: (row == "all", row)):
        figures = f"{len(found[row]):5}  {share(found[row]):5.2f}"
        print(f"  {row:16}{figures}  {retired_here[row]:23}  {retired_elsewhere[row]:10}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--notes", type=int, help="use only this many notes")
    parser.add_argument("--seed", type=int, default=1, help="the thresholds were chosen on seed 0")
    given = parser.parse_args()
    notes = real_notes(given.data)[: given.notes]
    for name, new_machine in {"By words": throwaway, "With the model": machine_with_model}.items():
        print(name)
        with new_machine() as machine:
            measure(machine, notes, given.seed)


if __name__ == "__main__":
    main()
