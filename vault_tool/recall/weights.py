"""The document's half of BM25, worked out when it is indexed."""

from vault_tool.recall.index import Stored
from vault_tool.recall.text import term_counts
from vault_tool.recall.tuning import HEAD_WEIGHT, K1, TYPICAL_LENGTH, B


def head_of(stored: Stored) -> str:
    return "\n".join([stored["title"], stored["description"] or "", *stored["tags"]])


def weights_of(stored: Stored) -> dict[str, float]:
    """Lengths are measured against a fixed one, so a weight does not depend on the other notes."""
    counts = term_counts(stored["body"])
    for term, count in term_counts(head_of(stored)).items():
        counts[term] += HEAD_WEIGHT * count
    for term in term_counts(" ".join(stored["aliases"])):
        counts[term] = counts[term] or 1
    damping = K1 * (1 - B + B * counts.total() / TYPICAL_LENGTH)
    return {term: count * (K1 + 1) / (count + damping) for term, count in counts.items()}
