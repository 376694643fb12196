"""Reads the table of related words, with which the hook matches by meaning without a model."""

from collections.abc import Iterable
from contextlib import closing

from vault_tool.machine.state import LocalState, StateFile
from vault_tool.recall.text.terms import term
from vault_tool.recall.tuning import NEIGHBOURS

Neighbours = dict[str, list[tuple[str, float]]]
"""For a word of a query: the nearest terms of the vault, with their cosines."""


def neighbours_of(state: LocalState, words: Iterable[str], most: int = NEIGHBOURS) -> Neighbours:
    """Return up to ``most`` neighbours of each word, the nearest first.

    The result is empty if the table is missing, busy or damaged. A damaged table is left as it is,
    for a build to replace.
    """
    if not state.has(StateFile.NEIGHBOURS):
        return {}
    import sqlite3  # slow to import, and most events of the hook do without it

    most = min(most, NEIGHBOURS)
    query = "SELECT near, cosine FROM pairs WHERE term = ? ORDER BY cosine DESC LIMIT ?"
    try:
        with closing(sqlite3.connect(state.path(StateFile.NEIGHBOURS), timeout=0.05)) as database:
            return {word: database.execute(query, (term(word), most)).fetchall() for word in words}
    except sqlite3.Error:
        return {}
