"""The document's half of BM25, worked out when it is indexed."""

from vault_tool.recall.index import Stored
from vault_tool.recall.text import term_counts
from vault_tool.recall.tuning import HEAD_WEIGHT, K1, SHORTEST_LENGTH, TYPICAL_LENGTH


def head_of(stored: Stored) -> str:
    return "\n".join([stored["title"], stored["description"] or "", *stored["tags"]])


def weights_of(stored: Stored) -> dict[str, float]:
    """Lengths are measured against a fixed one, so a weight does not depend on the other notes."""
    counts: dict[str, float] = dict(term_counts(stored["body"]))
    for term, count in term_counts(head_of(stored)).items():
        counts[term] = counts.get(term, 0) + HEAD_WEIGHT * count
    for term in term_counts(" ".join(stored["aliases"])):
        counts.setdefault(term, 1)
    length = sum(counts.values())
    damping = K1 * max(length, SHORTEST_LENGTH + length / 10) / TYPICAL_LENGTH
    return {term: count * (K1 + 1) / (count + damping) for term, count in counts.items()}
