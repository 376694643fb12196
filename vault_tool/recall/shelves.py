"""Terms that file a memory by project and kind, so that the hook can list without a query."""

from collections.abc import Iterator
from datetime import datetime

from vault_tool.memory.kinds import RULE_TYPES
from vault_tool.recall.index import Reader, Stored

IN_SCOPE, APPROVED, RULES, NATIVE = "scope", "approved", "rules", "native"
_EPOCH = 1_790_000_000  # near today, since a posting's weight has only 24 bits of precision


def shelves_of(stored: Stored) -> dict[str, float]:
    """The weight of each term is the memory's date."""
    kinds = {
        IN_SCOPE: True,
        APPROVED: stored["approved"],
        RULES: stored["approved"] and stored["type"] in RULE_TYPES,
        NATIVE: (stored["source"] or "").startswith("claude:"),
    }
    when = datetime.fromisoformat(stored["valid_from"]).timestamp() - _EPOCH
    return {_term(kind, scope): when for kind in kinds if kinds[kind] for scope in stored["scopes"]}


def newest_on(reader: Reader, field: str, kind: str, scope: str) -> Iterator[Stored]:
    dates = reader.postings(field, _term(kind, scope))
    return map(reader.stored, sorted(dates, key=lambda number: (-dates[number], -number)))


def _term(kind: str, scope: str) -> str:
    return f"*{kind} {scope}"
