"""Measures how alike two memories are. No memory is retired on these measures alone.

`relation` tells a duplicate from a disagreement, and from a later step of the same work, for
`dedupe` and `remember` to report. Recall uses the stricter `is_same_fact`. Capture uses the looser
`has_same_subject`, because there a missed match would store a fact twice.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from vault_tool.memory.frame import HasText
from vault_tool.recall import tuning
from vault_tool.recall.text.terms import content_terms, is_stopword, share_within, term, words
from vault_tool.recall.work_progress import share_done_in, without_progress

DUPLICATE = "duplicate"
PROGRESS = "progress"
DISAGREEMENT = "disagreement"

_ENOUGH_WORDS = 6  # with this many content words, a body is compared without its title
# How many characters at the start of a body are read for each purpose.
_CHARACTERS_FOR_ENOUGH_WORDS = 400
_CHARACTERS_FOR_PROGRESS = 200
_CHARACTERS_FOR_THE_SUBJECT = 300

_LEAST_SHARED_BY_A_COPY = 0.6  # a share of the distinct words of the text that has more
_SHARED_BY_ONE_SUBJECT = 0.6  # a share of the terms of a title
_COSINE_OF_ONE_SUBJECT = 0.75
_LONGEST_SWAP = 3  # words
_LEAST_OVERLAP_AROUND_A_SWAP = 0.5
_LEAST_OVERLAP_OF_ONE_CLAUSE = 0.65
_WORDS_OF_ANY_UPDATE = {"status", "updat", "progress", "readi"}  # as stems
# Such as `3`, `1.10`, `12:30` or "twice".
_NUMBER = r"\d+(?:[.,:]\d+)*|(?i:\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b)"
# Code in backticks, a capital within a sentence, an acronym, or an identifier or path.
_NAME = r"`[^`\n]+`|(?<=[a-z,;] )[A-Z]\w*|\b[A-Z]{2,}\w*|\b\w+[_/.]\w[\w/.]*"
# "Not", "never", "without" and the like, in English, German, Russian, Chinese, Japanese and Korean.
_NEGATION = (
    r"(?i)\b(?:no|not|never|none|nobody|nothing|neither|without|cannot|avoid|stop|dont|nicht|nie"
    r"|kein\w*|ohne|не|нет|нельзя|никогда|без)\b|n['’]t\b"
    r"|[不没沒别別勿無无않못없]|ない|ません"
)
# Function words that can reverse a statement, and so count as content here.
_REVERSING_WORDS = {
    "before",
    "after",
    "above",
    "below",
    "on",
    "off",
    "up",
    "down",
    "under",
    "over",
    "all",
}


class WorkProgress(NamedTuple):
    share_done: float
    subject: set[str]
    """The terms that say which work it is."""


class Statement:
    """What a memory says, in the forms in which two memories are compared."""

    def __init__(self, title: str, description: str | None, body: str) -> None:
        self._title = title
        self._head = f"{title}.\n{description or ''}"
        self._body = body

    @classmethod
    def of(cls, memory: HasText) -> "Statement":
        return cls(memory.title, memory.description, memory.body)

    @cached_property
    def text(self) -> str:
        """The text to compare: the body alone if it says enough, or else with the title too.

        The title and description are left out where possible, because copies of a note often have
        different titles.
        """
        body = self._body
        if "[[" in body:
            from vault_tool.memory.plain_text import with_link_labels  # too slow for the hook

            body = with_link_labels(body)
        if len(_content_sequence(body[:_CHARACTERS_FOR_ENOUGH_WORDS])) >= _ENOUGH_WORDS:
            return body
        return f"{self._head.strip()}\n{body}".strip()

    @cached_property
    def sequence(self) -> list[str]:
        """The terms of the text, in order."""
        return _content_sequence(self.text)

    @cached_property
    def terms(self) -> set[str]:
        return set(self.sequence)

    @property
    def is_long(self) -> bool:
        """Whether it has room for several facts, and not just one."""
        return len(self.terms) > tuning.TERMS_OF_ONE_FACT

    @cached_property
    def clauses(self) -> dict[str, "Statement"]:
        """Each line or sentence as a statement of its own, by its text."""
        return {clause: Statement("", None, clause) for clause in _clauses(self.text)}

    @cached_property
    def progress(self) -> WorkProgress | None:
        """How far along some work is, or None if this is not an update on any work."""
        opening = f"{self._head}\n{self._body[:_CHARACTERS_FOR_PROGRESS]}"
        for text in (self._title, opening):
            share_done = share_done_in(text, is_negated=is_negated(text))
            if share_done is not None:
                subject = set(_content_sequence(without_progress(self._title)))
                return WorkProgress(share_done, subject - _WORDS_OF_ANY_UPDATE)
        return None


def relation(
    earlier: Statement, later: Statement, cosine: float | None = None, *, apart: bool = False
) -> str | None:
    """Return DUPLICATE, PROGRESS, DISAGREEMENT or None. ``cosine`` is None without a model.

    Statements are ``apart`` if they are about two different projects. Then one does not update the
    other, and a short one with its own number or name is simply another fact.
    """
    if not apart and _is_progress(earlier, later, cosine):
        return PROGRESS
    is_long = earlier.is_long or later.is_long
    least = tuning.RELATED_BY_WORDS if cosine is None else tuning.RELATED_BY_MEANING
    if is_long:
        least -= tuning.RELATED_CUT_WHEN_LONG
    if similarity(earlier, later, cosine) < least:
        return None
    if is_long:
        return DISAGREEMENT if _have_clashing_clauses(earlier, later) else DUPLICATE
    if apart and _swap_a_number_or_name(earlier, later):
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


def is_copy(one: HasText, two: HasText) -> bool:
    """Whether two memories are the same fact, and also share most of their exact words.

    The cheap test of words comes first, because the hook has many unrelated pairs to try.
    """
    first = _plain_words(one.body or one.title)
    second = _plain_words(two.body or two.title)
    if len(first & second) < _LEAST_SHARED_BY_A_COPY * max(len(first), len(second)):
        return False
    return is_same_fact(one, two)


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
    if numbers_in(one.text) != numbers_in(two.text):
        return True
    if _count_negations(one) != _count_negations(two):
        return True
    return _has_own_name(one, two) or _has_own_name(two, one) or _is_substitution(one, two)


def is_negated(text: str) -> bool:
    return bool(re.search(_NEGATION, text))


def negated_in(text: str) -> set[str]:
    """Return the terms between each negation and the end of its clause.

    A negation that has no such terms gives the term "not".
    """
    negated = set()
    for negation in re.finditer(_NEGATION, text):
        clause = re.split(r"[,.;:\n]", text[negation.end() :])[0]
        negated.update(_content_sequence(clause) or ["not"])
    return negated


def numbers_in(text: str) -> set[str]:
    return set(re.findall(_NUMBER, text.lower()))


def differing_lines(one: Statement, two: Statement) -> list[tuple[str, str]]:
    """Return each stretch in which two statements differ, as a pair of their two wordings."""
    left, right = _clauses(one.text), _clauses(two.text)
    opcodes = _opcodes(left, right)
    pairs = []
    for action, left_start, left_end, right_start, right_end in opcodes:
        if action != "equal":
            left_text = "\n".join(left[left_start:left_end])
            right_text = "\n".join(right[right_start:right_end])
            pairs.append((left_text, right_text))
    return pairs


def _clauses(text: str) -> list[str]:
    return re.split(r"\n+|(?<=[.;]) +", text)


def _content_sequence(text: str) -> list[str]:
    """Return the terms of a text in order, without function words except `_REVERSING_WORDS`."""
    return [term(word) for word in words(text) if word in _REVERSING_WORDS or not is_stopword(word)]


@lru_cache(maxsize=64)
def _plain_words(text: str) -> frozenset[str]:
    return frozenset(text.lower().split())


def _overlap(one: Statement, two: Statement) -> float:
    """Return the share of their terms that two statements have in common, from 0 to 1."""
    return 2 * len(one.terms & two.terms) / max(1, len(one.terms) + len(two.terms))


def _have_clashing_clauses(one: Statement, two: Statement) -> bool:
    """Whether some clause is in both texts, but for a number, a name or a negation.

    The whole texts must differ in that way too, or the clauses may only have been cut differently.
    """
    differ_in_negation = _count_negations(one) != _count_negations(two)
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


def _count_negations(statement: Statement) -> int:
    return len(re.findall(_NEGATION, statement.text))


def _swap_a_number_or_name(one: Statement, two: Statement) -> bool:
    first, second = numbers_in(one.text), numbers_in(two.text)
    if first - second and second - first:
        return True
    return _has_own_name(one, two) and _has_own_name(two, one)


def _has_own_name(one: Statement, two: Statement) -> bool:
    """Whether the first names something that the second does not."""
    names = set(words(" ".join(re.findall(_NAME, one.text)))) - {"i"}
    terms_of_the_second = set(map(term, words(two.text)))
    return any(term(name) not in terms_of_the_second for name in names)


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
