"""Reads the table of related words, with which the hook matches by meaning without a model."""

from collections import defaultdict
from collections.abc import Container, Sequence
from contextlib import closing

from vault_tool.machine.state import LocalState, StateFile
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.text.terms import term
from vault_tool.recall.tuning import NEIGHBOURS

Neighbours = dict[str, list[tuple[str, float]]]
"""For a word of a query: the nearest terms of the vault, with their cosines."""


def neighbours_of(reader: Reader, words: Sequence[str], most: int = NEIGHBOURS) -> Neighbours:
    """Return up to ``most`` neighbours of each word in the vaults read, the nearest first."""
    most = min(most, NEIGHBOURS)
    cosines: dict[str, dict[str, float]] = defaultdict(dict)
    for part in reader.parts:
        for word, near in _neighbours_in(part.state, words, most).items():
            cosines[word].update(near)
    neighbours = {}
    for word, by_term in cosines.items():
        neighbours[word] = sorted(by_term.items(), key=lambda pair: pair[1], reverse=True)[:most]
    return neighbours


def keep_only_terms(state: LocalState, terms: Container[bytes]) -> None:
    """Erase the words that no memory has any more.

    A prompt may still use such a word, so the table is marked for the next build to start afresh.
    """
    from vault_tool.machine.databases import Database  # as below, for the hook's sake

    with closing(Database(state.path(StateFile.NEIGHBOURS), [], wait=2)) as database:
        if not database.rows("SELECT 1 FROM sqlite_master WHERE name = 'model'"):
            return
        known = database.rows("SELECT term FROM terms")
        gone = [(name,) for (name,) in known if name.encode() not in terms]
        if not gone:
            return
        database.write(
            {
                "DELETE FROM terms WHERE term = ?": gone,
                "DELETE FROM pairs WHERE term = ?": gone,
                "DELETE FROM pairs WHERE near NOT IN (SELECT term FROM terms)": [()],
                "DELETE FROM model": [()],
            }
        )
        database.compact()


def _neighbours_in(state: LocalState, words: Sequence[str], most: int) -> Neighbours:
    """Read one vault's table.

    The result is empty if the table is missing, busy or damaged. A damaged table is left as it is,
    for a build to replace.
    """
    if not state.has(StateFile.NEIGHBOURS):
        return {}
    import sqlite3  # slow to import, and most events of the hook do without it

    query = "SELECT near, cosine FROM pairs WHERE term = ? ORDER BY cosine DESC LIMIT ?"
    try:
        with closing(sqlite3.connect(state.path(StateFile.NEIGHBOURS), timeout=0.05)) as database:
            return {word: database.execute(query, (term(word), most)).fetchall() for word in words}
    except sqlite3.Error:
        return {}
