"""Picks the part of a memory that best answers a query."""

import re
from collections.abc import Mapping
from itertools import chain

from vault_tool.memory.link_text import without_link_ids
from vault_tool.recall.text.terms import query_words, term, term_counts

# A piece is a sentence or a line. One of over 200 characters is cut at a space, or else anywhere.
_PIECE = r"(?s).{1,200}?(?:[.!?] +|[。！？]|\n+|\Z)|.{1,200} |.{1,200}"


def best_passage(body: str, worth: Mapping[str, float], size: int) -> str:
    """Return at most ``size`` characters, from the start of a line or a sentence.

    ``worth`` says what each term of the query is worth.
    """
    if len(body) <= size:
        return body
    # Ids would take up room, and half of one could not be withheld.
    pieces = re.findall(_PIECE, without_link_ids(body))
    room = size - len("……")
    start, end = _best_run(pieces, worth, room)
    # Any room that is left goes to what comes before.
    while start > 0 and _length(pieces[start - 1 : end]) <= room:
        start -= 1
    passage = "".join(pieces[start:end]).strip()[:room]
    if start > 0:
        passage = "…" + passage
    if end < len(pieces):
        passage += "…"
    return passage


def equal_word_weights(query: str) -> dict[str, float]:
    """Give each word of a query the same worth, for a caller that has no ranking at hand."""
    return {term(word): 1.0 for word in query_words(query)}


def _best_run(pieces: list[str], worth: Mapping[str, float], room: int) -> tuple[int, int]:
    """Return the start and end index of the run of pieces that fits and has the most worth.

    Of equally good runs, the first wins.
    """
    matches = [term_counts(piece).keys() & worth.keys() for piece in pieces]
    best, best_score = (0, 1), -1.0
    for start in range(len(pieces)):
        if start > 0 and not matches[start]:
            continue
        end, length = start + 1, len(pieces[start])
        while end < len(pieces) and length + len(pieces[end]) <= room:
            length += len(pieces[end])
            end += 1
        matched = set(chain.from_iterable(matches[start:end]))
        score = sum(worth[matched_term] for matched_term in sorted(matched))
        if score > best_score:
            best, best_score = (start, end), score
    return best


def _length(pieces: list[str]) -> int:
    return sum(map(len, pieces))
