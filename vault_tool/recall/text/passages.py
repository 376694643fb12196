"""The part of a memory that best answers a query."""

import re
from collections.abc import Mapping

from vault_tool.recall.text.terms import term_counts

_PIECE = 200


def best_passage(body: str, worth: Mapping[str, float], size: int) -> str:
    """At most ``size`` characters, from the start of a line or sentence. ``worth`` is by term."""
    if len(body) <= size:
        return body
    # Sentences and lines, with a long one cut at a space, or anywhere if it has none.
    piece = rf"(?s).{{1,{_PIECE}}}?(?:[.!?] +|[。！？]|\n+|\Z)|.{{1,{_PIECE}}} |.{{1,{_PIECE}}}"
    pieces = re.findall(piece, body)
    matches = [term_counts(text).keys() & worth.keys() for text in pieces]
    room = size - 2
    best, best_score = (0, 1), -1.0
    for start in range(len(pieces)):
        if start and not matches[start]:
            continue
        end, length = start + 1, len(pieces[start])
        while end < len(pieces) and length + len(pieces[end]) <= room:
            end, length = end + 1, length + len(pieces[end])
        score = sum(worth[match] for match in sorted(set().union(*matches[start:end])))
        if score > best_score:
            first = start
            while first and length + len(pieces[first - 1]) <= room:
                first, length = first - 1, length + len(pieces[first - 1])
            best, best_score = (first, end), score
    text = "".join(pieces[slice(*best)]).strip()[:room]
    return f"{'…' if best[0] else ''}{text}{'…' if best[1] < len(pieces) else ''}"
