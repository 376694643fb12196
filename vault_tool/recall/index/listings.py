"""Lists of memories by project, kind and cue, which the hook can read without a query.

Each list, or *listing*, is a made-up term of the index, such as `*standing local/shop`. A memory's
weight for that term is its date, so the list can be sorted without loading any memory. All of them
are in `listing_file`. Whoosh has only those of `IN_SCOPE`, which ranking needs.
"""

from collections.abc import Iterator

from vault_tool.recall.index.listing_file import term_of
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader

IN_SCOPE = "scope"
"""All the memories of a project."""
STANDING_RULES = "standing"
FROM_CLAUDE = "native"
"""The memories imported from Claude Code's own notes."""
APPLY_EVERYWHERE = "travelling"
ANY_PROJECT = "*"
"""Used in place of a scope, for a list that covers every project."""


def numbers_listed(reader: Reader, field: str, listing: str, scope: str) -> set[int]:
    """Return the document numbers on a list."""
    return set(reader.postings(field, term_of(listing, scope)))


def newest_numbers(reader: Reader, field: str, listing: str, scope: str) -> list[int]:
    """Return the document numbers on a list, the newest memory first.

    On the list of a cue, the approved memories come before all others.
    """
    dates = reader.postings(field, term_of(listing, scope))
    return sorted(dates, key=lambda number: (dates[number], number), reverse=True)


def newest_memories(
    reader: Reader, field: str, listing: str, scope: str, most: int
) -> Iterator[IndexedMemory]:
    """Yield up to ``most`` memories on a list, the newest first.

    They are loaded one at a time, since a caller often wants only the first few.
    """
    for number in newest_numbers(reader, field, listing, scope)[:most]:
        yield reader.memory(number)


def count_listed(reader: Reader, field: str, listing: str, scope: str = ANY_PROJECT) -> int:
    """Count a list's documents quickly. In Whoosh, deleted ones count for a while."""
    return reader.totals(field, term_of(listing, scope)).documents
