"""Whether two memories say the same thing, disagree, or are steps in one piece of work."""

import re
from difflib import SequenceMatcher
from functools import cached_property

from vault_tool.recall import tuning
from vault_tool.recall.text.terms import is_stopword, term, words

DUPLICATE, PROGRESS, DISAGREEMENT = "duplicate", "progress", "disagreement"

_ENOUGH_WORDS = 6
_NUMBER = r"\d+(?:[.,:]\d+)*|(?i:\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b)"
_NAME = r"`[^`\n]+`|(?<=[a-z,;] )[A-Z]\w*|\b[A-Z]{2,}\w*|\b\w+[_/.]\w[\w/.]*"
_NEGATION = (
    r"(?i)\b(?:no|not|never|none|nobody|nothing|neither|without|cannot|avoid|stop|dont|nicht|nie"
    r"|kein\w*|ohne|не|нет|нельзя|никогда|без)\b|n['’]t\b"
    r"|[不没沒别別勿無无않못없]|ない|ません"
)
# Function words that turn a statement round.
_OPPOSED = {"before", "after", "above", "below", "on", "off", "up", "down", "under", "over", "all"}
_UNFINISHED = (
    r"(?i)(\d+) ?% (?:\w+ )?(?:ready|done|complete\w*|finished|there)\b"
    r"|\b(?:in progress|wip|under ?way|planned|started"
    r"|(?:almost|nearly|half) (?:ready|done|complete|finished))\b"
)
_FINISHED = (
    r"(?i)\b(?:done|complete|completed|finished|shipped|released|launched|published|public|merged"
    r"|deployed|live)\b"
)


class Statement:
    """What a memory says."""

    def __init__(self, title: str, description: str | None, body: str) -> None:
        self.title, self._head, self._body = title, f"{title}.\n{description or ''}", body

    @cached_property
    def text(self) -> str:
        """Copies of a note often have other titles, so a body that says enough stands alone."""
        is_enough = len(_content(self._body[:400])) >= _ENOUGH_WORDS
        return self._body if is_enough else f"{self._head.strip()}\n{self._body}".strip()

    @cached_property
    def sequence(self) -> list[str]:
        return _content(self.text)

    @cached_property
    def terms(self) -> set[str]:
        return set(self.sequence)

    @cached_property
    def progress(self) -> tuple[float, set[str]] | None:
        """For a progress update: how far the work is, from 0 to 1, and the terms of its subject."""
        for text in (self.title, self._head + "\n" + self._body[:200]):
            if match := re.search(_UNFINISHED, text):
                share = min(int(match[1] or 0), 100) / 100
            elif re.search(_FINISHED, text) and not re.search(_NEGATION, text):
                share = 1.0
            else:
                continue
            subject = re.sub(_FINISHED, " ", re.sub(_UNFINISHED, " ", self.title))
            return share, {*_content(subject)} - {"status", "updat", "progress", "readi"}
        return None


def overlap(one: Statement, two: Statement) -> float:
    return 2 * len(one.terms & two.terms) / max(1, len(one.terms) + len(two.terms))


def similarity(one: Statement, two: Statement, cosine: float | None) -> float:
    shared = overlap(one, two)
    return shared if cosine is None else shared + tuning.COSINE_SHARE * (cosine - shared)


def relation(one: Statement, two: Statement, cosine: float | None = None) -> str | None:
    """``cosine`` is of their embeddings, where there is a model."""
    if _is_progress(one, two, cosine):
        return PROGRESS
    score = similarity(one, two, cosine)
    same, related = tuning.SIMILARITY_BY_WORDS if cosine is None else tuning.SIMILARITY_BY_MEANING
    if score < related:
        return None
    if differ_in_fact(one, two):
        return DISAGREEMENT
    return DUPLICATE if score >= same else None


def differ_in_fact(one: Statement, two: Statement) -> bool:
    """In a number, a name or a negation. Such a pair is never a duplicate, however alike."""
    if numbers_in(one.text) != numbers_in(two.text):
        return True
    if len(re.findall(_NEGATION, one.text)) != len(re.findall(_NEGATION, two.text)):
        return True
    return _has_own_name(one, two) or _has_own_name(two, one) or _is_substitution(one, two)


def negated_in(text: str) -> set[str]:
    """The terms between each negation and the end of its clause."""
    clauses = (
        re.split(r"[,.;:\n]", text[match.end() :])[0] for match in re.finditer(_NEGATION, text)
    )
    return {name for clause in clauses for name in _content(clause) or ["not"]}


def numbers_in(text: str) -> set[str]:
    return set(re.findall(_NUMBER, text.lower()))


def differing_lines(one: Statement, two: Statement) -> list[tuple[str, str]]:
    left, right = (re.split(r"\n+|(?<=[.;]) +", side.text) for side in (one, two))
    opcodes = SequenceMatcher(None, left, right).get_opcodes()
    return [
        ("\n".join(left[i1:i2]), "\n".join(right[j1:j2]))
        for tag, i1, i2, j1, j2 in opcodes
        if tag != "equal"
    ]


def _content(text: str) -> list[str]:
    return [term(word) for word in words(text) if word in _OPPOSED or not is_stopword(word)]


def _has_own_name(one: Statement, two: Statement) -> bool:
    names = {*words(" ".join(re.findall(_NAME, one.text)))} - {"i"}
    return not {*map(term, names)} <= {*map(term, words(two.text))}


def _is_substitution(one: Statement, two: Statement) -> bool:
    """The same sentence with a word swapped, as in npm and pnpm: names need no capital."""
    if one.terms == two.terms and len(one.sequence) == len(two.sequence):
        return sum(a != b for a, b in zip(one.sequence, two.sequence, strict=True)) == 2
    changes = SequenceMatcher(None, one.sequence, two.sequence).get_opcodes()
    swaps = [(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in changes if tag == "replace"]
    own = one.terms - two.terms, two.terms - one.terms
    return bool(swaps) and all(own) and max(map(max, swaps)) <= 3 and overlap(one, two) >= 0.5


def _is_progress(one: Statement, two: Statement, cosine: float | None) -> bool:
    if not (one.progress and two.progress) or one.progress[0] == two.progress[0]:
        return False
    smaller, larger = sorted((one.progress[1], two.progress[1]), key=len)
    if smaller and smaller <= larger:
        return True
    is_near = cosine is not None and cosine >= tuning.PROGRESS_COSINE and bool(smaller & larger)
    return is_near and len(smaller - larger) < len(larger - smaller)
