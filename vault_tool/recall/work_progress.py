"""Reads from an English note how far along some work is, such as "80% done" or "is public"."""

import re

# Most of these words have other uses, as in "is started by systemd" or "they live in the journal".
# So they count only at the end of a clause, or before a date.
_CLAUSE_END = r"(?= *(?:$|[.!;,:)\n]|[-—–(] ?\d|(?:on|in|since|as of) \d|now\b|today\b))"
# Group 1 is the percentage, if there is one.
_UNFINISHED = (
    r"(?i)(\d+) ?% (?:\w+ )?(?:ready|done|complete\w*|finished|there)\b"
    r"|\b(?:in progress|wip|under ?way|(?:almost|nearly|half) (?:ready|done|complete|finished))\b"
    rf"|\b(?:planned|started){_CLAUSE_END}"
)
_FINISHED = (
    r"(?i)\b(?:done|complete|completed|finished|shipped|released|launched|published|public|merged"
    rf"|deployed|live){_CLAUSE_END}"
)
# "When the build is done, …" says nothing of where the build is now.
_CONDITION = r"(?i)\b(?:when|whenever|once|if|after|before|until|unless|while)\b[^.,;\n]*"


def share_done_in(text: str, *, is_negated: bool) -> float | None:
    """Return how far along the text says some work is, from 0 to 1, or None if it does not say."""
    text = re.sub(_CONDITION, "", text)
    unfinished = re.search(_UNFINISHED, text)
    if unfinished:
        percent = int(unfinished[1] or 0)
        return min(percent, 100) / 100
    if re.search(_FINISHED, text) and not is_negated:
        return 1.0
    return None


def without_progress(title: str) -> str:
    """Return the words of a title that say which work it is about."""
    return re.sub(_FINISHED, " ", re.sub(_UNFINISHED, " ", title))
