"""Calibrate `dedupe` on the STS benchmark's dev split, whose pairs people scored from 0 to 5."""

import csv

from benchmarks.harness import arguments
from benchmarks.quality import MODEL, machine_with_model, share
from vault_tool.recall.semantic.embedder import load_embedder
from vault_tool.recall.similarity import DUPLICATE, differ_in_fact, relation, similarity
from vault_tool.recall.statement import Statement

SAME, RELATED = 4.0, 3.0
"""Mostly equivalent; and roughly equivalent, but with an important difference."""


def rates(flagged: list[bool], wanted: list[bool]) -> str:
    pairs = list(zip(flagged, wanted, strict=True))
    precision = share([w for f, w in pairs if f] or [False])
    return f"precision {precision:.2f}, recall {share(f for f, w in pairs if w):.2f}"


def main() -> None:
    data = arguments(__doc__).parse_args().data
    with open(data / "paraphrase/stsb-en-dev.csv", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    pairs = [(Statement(one, None, ""), Statement(two, None, "")) for one, two, _ in rows]
    same, related = ([float(row[2]) >= least for row in rows] for least in (SAME, RELATED))
    agree = [not differ_in_fact(*pair) for pair in pairs]
    with machine_with_model():
        left, right = (
            load_embedder(MODEL.files()).embed_texts([row[side] for row in rows]) for side in (0, 1)
        )
    for name, cosines in {"words": [None] * len(rows), "meaning": (left * right).sum(1)}.items():
        scores = [similarity(*pair, cosine) for pair, cosine in zip(pairs, cosines, strict=True)]
        print(f"By {name}")
        for level in (n / 100 for n in range(50, 100, 5)):
            above = [score >= level for score in scores]
            duplicates = [a and b for a, b in zip(above, agree, strict=True)]
            print(f"  {level:.2f}  duplicate: {rates(duplicates, same)}", end="  ")
            print(f"related: {rates(above, related)}")
        kinds = [relation(*pair, cosine) for pair, cosine in zip(pairs, cosines, strict=True)]
        print(f"  as shipped, duplicate: {rates([kind == DUPLICATE for kind in kinds], same)}")
        print(f"  as shipped, reported at all: {rates([bool(kind) for kind in kinds], related)}")


if __name__ == "__main__":
    main()
