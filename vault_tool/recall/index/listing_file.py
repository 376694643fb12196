"""The index's second file: the listings and their memories, in SQLite.

With it, the hook answers a tool call or gives a briefing without Whoosh. It also looks up cues here
before it has loaded anything else, so this module imports next to nothing.
"""

import os
import sqlite3

FILE_NAME = "listings.sqlite"
TABLES = (
    "documents (number INTEGER PRIMARY KEY, version UNIQUE, id)",
    "stored (number INTEGER PRIMARY KEY, memory)",
    "listings (term, field, cue, number, weight, PRIMARY KEY (term, field, cue, number)) "
    "WITHOUT ROWID",
    "mark (json)",
)
_SECONDS_TO_WAIT = 2  # a writer keeps readers out only while it commits
_LONGEST_KEY = 200  # characters


def connect(file: str | os.PathLike[str]) -> sqlite3.Connection:
    """Open the file. Raises sqlite3.Error if it is not there."""
    path = os.path.abspath(file).replace(os.sep, "/")
    for character in "%?#":
        path = path.replace(character, f"%{ord(character):x}")
    address = f"file://{'' if path.startswith('/') else '/'}{path}?mode=rw"
    return sqlite3.connect(address, uri=True, timeout=_SECONDS_TO_WAIT, isolation_level=None)


def term_of(listing: str, scope: str) -> str:
    """Return the term of a list, with any character that UTF-8 cannot encode replaced."""
    return f"*{listing} {scope}".encode(errors="replace").decode()


def command_listing(key: str) -> str:
    return f"command {key[:_LONGEST_KEY]}"


def path_listing(key: str) -> str:
    return f"path {key[:_LONGEST_KEY]}"


def cues_under(database: sqlite3.Connection, term: str) -> list[str]:
    """Return the cues by which any memory is on a list."""
    rows = database.execute("SELECT DISTINCT cue FROM listings WHERE term = ?", (term,))
    return [cue for (cue,) in rows]
