"""The document's half of BM25, worked out when it is indexed."""

from collections import Counter

from vault_tool.recall.index.storage import Stored
from vault_tool.recall.text.terms import language_of, term_counts, with_pieces
from vault_tool.recall.tuning import CUE_WEIGHT, HEAD_WEIGHT, K1, SHORTEST_LENGTH, TYPICAL_LENGTH


def head_of(stored: Stored) -> str:
    return "\n".join([stored["title"], stored["description"] or "", *stored["tags"]])


def weights_of(stored: Stored) -> dict[str, float]:
    """Lengths are measured against a fixed one, so a weight does not depend on the other notes.

    Cue prompts do not add to the length, so that they take nothing from the note's own words.
    """
    counts: dict[str, float] = dict(term_counts(stored["body"]))
    for term, count in term_counts(head_of(stored)).items():
        counts[term] = counts.get(term, 0) + HEAD_WEIGHT * count
    for term in term_counts(" ".join(stored["aliases"])):
        counts.setdefault(term, 1)
    length = sum(counts.values())
    damping = K1 * max(length, SHORTEST_LENGTH + length / 10) / TYPICAL_LENGTH
    in_cues: Counter[str] = Counter()
    for prompt in stored["cues"]["prompts"]:  # one by one, since their languages may differ
        in_cues.update(term_counts(prompt))
    for term, count in in_cues.items():
        counts[term] = counts.get(term, 0) + CUE_WEIGHT * count * damping / K1
    return {
        term: count * (K1 + 1) / (count + damping) for term, count in with_pieces(counts).items()
    }


def language_term(language: str) -> str:
    return f"*language {language}"


def languages_of(weights: dict[str, float]) -> dict[str, float]:
    """A term for each language but English, by which the notes in that language are counted."""
    return {language_term(language): 1.0 for language in set(map(language_of, weights)) if language}
