"""A long, seeded run of mutated notes through every parser that this project wrote."""

import random
import time

from benchmarks.harness import arguments
from tests.machines import PROJECT
from tests.memory.test_variants import CLEAN, PIECES, survives
from vault_tool.memory.secrets import redact
from vault_tool.recall.text.passages import best_passage
from vault_tool.recall.text.terms import term_counts

ODD = [
    *"\t\x85\u2028\ufeff\x1bßİ数😀,]}*!?>%@`",
    "<<<<<<< ",
    "```",
    "scope: ",
    "valid_until: ",
    "0001-01-01T00:00+23:00",
]


def main() -> None:
    parser = arguments(__doc__, data=False)
    parser.add_argument("--runs", type=int, default=100_000)
    runs = parser.parse_args().runs
    examples = sorted((PROJECT / "tests/format-1").rglob("*.*")) + sorted(
        (PROJECT / "examples").rglob("*.md")
    )
    seeds = [CLEAN, *(file.read_text("utf-8") for file in examples)]
    chance, slowest = random.Random(0), 0.0
    for _ in range(runs):
        text = chance.choice(seeds)[:700]
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(text) + 1)
            piece = chance.choice(PIECES + ODD) * chance.choice([1, 1, 1, 1, 2, 60])
            text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 5, 30]) :]
        started = time.perf_counter()
        try:
            survives(text)
            assert (
                len(best_passage(redact(text), dict.fromkeys(term_counts(text[-30:]), 1), 200))
                <= 200
            )
        except Exception:
            print(repr(text))
            raise
        slowest = max(slowest, time.perf_counter() - started)
    print(f"{runs:,} inputs, no failure; the slowest took {slowest * 1000:.0f} ms")


if __name__ == "__main__":
    main()
