"""Word neighbours, worked out at index time: meaning for a hook that loads no model."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from vault_tool.recall.text.terms import term
from vault_tool.recall.tuning import NEIGHBOURS

FILE = "neighbours.sqlite"
Neighbours = dict[str, list[tuple[str, float]]]
"""For a word of a query: the nearest terms of the vault, with their cosines."""


def neighbours_of(state: Path, words: Iterable[str], most: int = NEIGHBOURS) -> Neighbours:
    """Empty where there is no table, or it cannot be read at once."""
    if not (state / FILE).exists():
        return {}
    import sqlite3

    most = min(most, NEIGHBOURS)
    query = "SELECT near, cosine FROM pairs WHERE term = ? ORDER BY cosine DESC LIMIT ?"
    try:
        with closing(sqlite3.connect(state / FILE, timeout=0.05)) as db:
            return {word: db.execute(query, (term(word), most)).fetchall() for word in words}
    except sqlite3.Error:
        return {}
