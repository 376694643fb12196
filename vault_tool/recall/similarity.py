"""Measures how alike two memories are. No memory is retired on these measures alone.

`relation` tells a duplicate from a disagreement, and from a later step of the same work, for
`dedupe` and `remember` to report. Recall uses the stricter `is_same_fact`. Capture uses the looser
`has_same_subject`, because there a missed match would store a fact twice.
"""

from collections.abc import Sequence
from functools import partial

from vault_tool.memory.frame import HasText
from vault_tool.recall import tuning
from vault_tool.recall.statement import Statement, clauses_of, is_negated
from vault_tool.recall.text.terms import content_terms, share_within

DUPLICATE = "duplicate"
PROGRESS = "progress"
DISAGREEMENT = "disagreement"

_CHARACTERS_FOR_THE_SUBJECT = 300  # from the start of a body

_SHARED_BY_ONE_SUBJECT = 0.6  # a share of the terms of a title
_COSINE_OF_ONE_SUBJECT = 0.75
_LONGEST_SWAP = 3  # words
_LEAST_OVERLAP_AROUND_A_SWAP = 0.5
_LEAST_OVERLAP_OF_ONE_CLAUSE = 0.65
_LEAST_OVERLAP_FOR_A_CLASH = 0.8  # in a freer rewording, some clause nearly always seems to clash


def relation(
    earlier: Statement, later: Statement, cosine: float | None = None, *, apart: bool = False
) -> str | None:
    """Return DUPLICATE, PROGRESS, DISAGREEMENT or None. ``cosine`` is None without a model.

    Statements are ``apart`` if they are about two different projects. Then one does not update the
    other, and a short one with its own number or name is simply another fact.
    """
    if not apart and _is_progress(earlier, later, cosine):
        return PROGRESS
    if earlier.is_long or later.is_long:
        return _relation_when_long(earlier, later, cosine)
    least = tuning.RELATED_BY_WORDS if cosine is None else tuning.RELATED_BY_MEANING
    if similarity(earlier, later, cosine) < least:
        return None
    if apart and _swap_a_number_or_name(earlier, later):
        return None
    if _give_two_things_their_numbers(earlier, later):
        return None
    return DISAGREEMENT if differ_in_fact(earlier, later) else DUPLICATE


def is_same_fact(one: HasText, two: HasText) -> bool:
    """Whether two memories say the same in nearly the same words. A duplicate need not."""
    first, second = Statement.of(one), Statement.of(two)
    if first.text == second.text:
        return True
    if _overlap(first, second) < tuning.SAME_BY_WORDS or differ_in_fact(first, second):
        return False
    return not _is_progress(first, second, None) and not _is_progress(second, first, None)


def has_same_subject(title: str, quote: str, known: HasText, cosine: float | None) -> bool:
    """Whether a new fact, with this title and drawn from this quote, is about a known memory."""
    return (
        (cosine or 0) >= _COSINE_OF_ONE_SUBJECT
        or share_within(content_terms(title), opening_terms(known)) >= _SHARED_BY_ONE_SUBJECT
        or share_within(content_terms(known.title), content_terms(quote)) >= _SHARED_BY_ONE_SUBJECT
    )


def opening_terms(memory: HasText) -> set[str]:
    """Return the terms of the title, the description and the start of the body."""
    opening = memory.body[:_CHARACTERS_FOR_THE_SUBJECT]
    return content_terms(f"{memory.title} {memory.description or ''} {opening}")


def similarity(one: Statement, two: Statement, cosine: float | None) -> float:
    """Return a figure up to 1, from the shared terms and, where there is one, the cosine."""
    shared = _overlap(one, two)
    if cosine is None:
        return shared
    if one.is_long or two.is_long:
        return shared + tuning.COSINE_SHARE_WHEN_LONG * (cosine - shared)
    return shared + tuning.COSINE_SHARE * (cosine - shared)


def differ_in_fact(one: Statement, two: Statement) -> bool:
    """Whether they differ in a number, a name, a negation or a swapped word.

    Short statements that do are never duplicates.
    """
    if one.numbers != two.numbers or one.negations != two.negations:
        return True
    return _has_own_name(one, two) or _has_own_name(two, one) or _is_substitution(one, two)


def differing_lines(one: Statement, two: Statement) -> list[tuple[str, str]]:
    """Return each stretch in which two statements differ, as a pair of their two wordings."""
    left, right = clauses_of(one.text), clauses_of(two.text)
    opcodes = _opcodes(left, right)
    pairs = []
    for action, left_start, left_end, right_start, right_end in opcodes:
        if action != "equal":
            left_text = "\n".join(left[left_start:left_end])
            right_text = "\n".join(right[right_start:right_end])
            pairs.append((left_text, right_text))
    return pairs


def _overlap(one: Statement, two: Statement) -> float:
    """Return the share of their terms that two statements have in common, from 0 to 1."""
    return 2 * len(one.terms & two.terms) / max(1, len(one.terms) + len(two.terms))


def _relation_when_long(one: Statement, two: Statement, cosine: float | None) -> str | None:
    shared = _overlap(one, two)
    is_near = similarity(one, two, cosine) >= tuning.LONG_RELATED_BY_MEANING
    if shared < tuning.LONG_RELATED_BY_WORDS and not is_near:
        return None
    if shared >= _LEAST_OVERLAP_FOR_A_CLASH and _have_clashing_clauses(one, two):
        return DISAGREEMENT
    return DUPLICATE


def _have_clashing_clauses(one: Statement, two: Statement) -> bool:
    """Whether some clause is in both texts, but for a number, a name or a negation.

    The whole texts must differ in that way too, or the clauses may only have been cut differently.
    """
    differ_in_negation = one.negations != two.negations
    differ_in_detail = _swap_a_number_or_name(one, two)
    if not differ_in_negation and not differ_in_detail:
        return False
    only_in_two = [two.clauses[text] for text in two.clauses.keys() - one.clauses.keys()]
    for text in one.clauses.keys() - two.clauses.keys():
        clause = one.clauses[text]
        nearest = max(only_in_two, key=partial(_overlap, clause), default=None)
        if nearest is None or _overlap(clause, nearest) < _LEAST_OVERLAP_OF_ONE_CLAUSE:
            continue
        if differ_in_negation and is_negated(text) != is_negated(nearest.text):
            return True
        if differ_in_detail and _swap_a_number_or_name(clause, nearest):
            return True
    return False


def _swap_a_number_or_name(one: Statement, two: Statement) -> bool:
    if one.numbers - two.numbers and two.numbers - one.numbers:
        return True
    return _has_own_name(one, two) and _has_own_name(two, one)


def _give_two_things_their_numbers(one: Statement, two: Statement) -> bool:
    """Whether each starts with a subject of its own, and has its own number, as two ports do."""
    if not (one.numbers - two.numbers and two.numbers - one.numbers):
        return False
    for own, other in ((one, two), (two, one)):
        subject = content_terms(own.text.strip().partition(" ")[0])
        if not subject or not subject.isdisjoint(other.all_terms) or own.text[0].isdigit():
            return False
    return True


def _has_own_name(one: Statement, two: Statement) -> bool:
    """Whether the first names something that the second does not."""
    return bool(one.names - two.all_terms)


def _is_substitution(one: Statement, two: Statement) -> bool:
    """Whether they are the same sentence with a few words replaced, such as npm by pnpm.

    Two words that have changed places count too.
    """
    if one.terms == two.terms and len(one.sequence) == len(two.sequence):
        pairs = zip(one.sequence, two.sequence, strict=True)
        return sum(first != second for first, second in pairs) == 2  # two words changed places
    opcodes = _opcodes(one.sequence, two.sequence)
    swap_lengths = []
    for action, start, end, other_start, other_end in opcodes:
        if action == "replace":
            swap_lengths.append(max(end - start, other_end - other_start))
    if not swap_lengths or max(swap_lengths) > _LONGEST_SWAP:
        return False
    each_has_own_terms = bool(one.terms - two.terms and two.terms - one.terms)
    return each_has_own_terms and _overlap(one, two) >= _LEAST_OVERLAP_AROUND_A_SWAP


def _is_progress(earlier: Statement, later: Statement, cosine: float | None) -> bool:
    """Whether both are updates on the same work, and it was unfinished at the earlier one."""
    before, after = earlier.progress, later.progress
    if not before or not after or before.share_done in (1, after.share_done):
        return False
    smaller, larger = sorted((before.subject, after.subject), key=len)
    if smaller and smaller <= larger:
        return True
    is_near = cosine is not None and cosine >= tuning.PROGRESS_COSINE
    is_short = not earlier.is_long and not later.is_long  # long notes on one topic are all near
    return is_near and is_short and bool(smaller & larger) and len(smaller) < len(larger)


def _opcodes(one: Sequence[str], two: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    from difflib import SequenceMatcher  # slow to import, and the hook seldom needs it

    return SequenceMatcher(None, one, two).get_opcodes()
