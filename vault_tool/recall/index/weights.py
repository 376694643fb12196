"""Works out a document's half of BM25, when it is indexed."""

from collections import Counter
from collections.abc import Iterable

from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.text.terms import language_of, term_counts, with_word_pieces
from vault_tool.recall.tuning import CUE_WEIGHT, HEAD_WEIGHT, K1, SHORTEST_LENGTH, TYPICAL_LENGTH


def weights_of(memory: IndexedMemory) -> dict[str, float]:
    """Return the weight of each term in a memory.

    Its length is measured against a fixed one, so that no weight depends on the other notes. Cue
    prompts do not add to the length, so that they take nothing from the note's own words.
    """
    counts: dict[str, float] = dict(term_counts(memory.body))
    for term, count in term_counts(memory.head).items():
        counts[term] = counts.get(term, 0) + HEAD_WEIGHT * count
    for term in term_counts(" ".join(memory.aliases)):
        counts.setdefault(term, 1)
    length = sum(counts.values())
    damping = K1 * max(length, SHORTEST_LENGTH + length / 10) / TYPICAL_LENGTH
    in_cues: Counter[str] = Counter()
    for prompt in memory.cues.prompts:  # one by one, since their languages may differ
        in_cues.update(term_counts(prompt))
    for term, count in in_cues.items():
        counts[term] = counts.get(term, 0) + CUE_WEIGHT * count * damping / K1
    counts = with_word_pieces(counts)
    return {term: count * (K1 + 1) / (count + damping) for term, count in counts.items()}


def language_term(language: str) -> str:
    return f"*language {language}"


def language_terms(terms: Iterable[str]) -> dict[str, float]:
    """Make a term for each language but English, by which the notes in it can be counted."""
    languages = set(map(language_of, terms))
    return {language_term(language): 1.0 for language in languages if language}
