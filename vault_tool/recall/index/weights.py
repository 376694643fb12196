"""Works out the weight of each term in a memory, when the memory is indexed.

This is the term-frequency factor of BM25. `ranking` multiplies it by the rarity of the query's
word.
"""

from collections import Counter
from collections.abc import Collection

from vault_tool.memory.properties import searchable_text
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.text.terms import foreign_terms, language_of, term_counts, with_word_pieces
from vault_tool.recall.tuning import CUE_WEIGHT, HEAD_WEIGHT, K1, SHORTEST_LENGTH, TYPICAL_LENGTH


def weights_of(memory: IndexedMemory) -> dict[str, float]:
    """Return the weight of each term in a memory.

    The memory's length is compared with the constant `TYPICAL_LENGTH`, and not with the vault's
    average, so that no weight depends on the other notes. Cue prompts do not add to the length, so
    that they take nothing from the note's own words. Nor do properties, and each of their words
    counts once at most.
    """
    counts: dict[str, float] = dict(term_counts(memory.body))
    for term, count in term_counts(memory.head).items():
        counts[term] = counts.get(term, 0) + HEAD_WEIGHT * count
    for term in term_counts(" ".join(memory.aliases)):
        counts.setdefault(term, 1)
    length = sum(counts.values())
    # A very short note counts as about SHORTEST_LENGTH long. Adding a tenth of its real length
    # still favours the shorter of two such notes.
    effective_length = max(length, SHORTEST_LENGTH + length / 10)
    damping = K1 * effective_length / TYPICAL_LENGTH
    if "extra" in memory.frontmatter:
        for term in term_counts(searchable_text(memory.frontmatter["extra"])):
            counts.setdefault(term, 1)
    cue_counts: Counter[str] = Counter()
    for prompt in memory.cues.prompts:  # one by one, since their languages may differ
        cue_counts.update(term_counts(prompt))
    # The factor `damping / K1` cancels the adjustment for length in the last line, so that a word
    # of a cue prompt weighs the same in a long note as in a short one.
    for term, count in cue_counts.items():
        counts[term] = counts.get(term, 0) + CUE_WEIGHT * count * damping / K1
    counts = with_word_pieces(counts)
    return {term: count * (K1 + 1) / (count + damping) for term, count in counts.items()}


def language_term(language: str) -> str:
    """Return the made-up term that marks every note with words in this language."""
    return f"*language {language}"


def language_terms(terms: Collection[str]) -> dict[str, float]:
    """Return a marker term for each language of ``terms`` except English, with the weight 1.

    The index can then count and list the notes in each language.
    """
    languages = set(map(language_of, foreign_terms(terms)))
    return {language_term(language): 1.0 for language in languages if language}
