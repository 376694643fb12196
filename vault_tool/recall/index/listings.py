"""Terms that file a memory by project, kind and cue, so that the hook can list without a query."""

from collections.abc import Iterator
from datetime import datetime

from vault_tool.memory.cues import EVERYWHERE, NOTE
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.cues.commands import cue_command
from vault_tool.recall.cues.paths import keys_of_glob
from vault_tool.recall.index.storage import Reader, Stored

IN_SCOPE, STANDING, NATIVE, TRAVELLING = "scope", "standing", "native", "travelling"
ANY_PROJECT = "*"
"""In place of a scope: of some project, whichever it is."""
_EPOCH = 1_790_000_000  # near today, since a posting's weight has only 24 bits of precision
_APPROVED_FIRST = 4_000_000_000


def listing_terms(stored: Stored) -> dict[str, float]:
    """The weight of each term is the memory's date; for a cue, an approved one counts as newer."""
    when = datetime.fromisoformat(stored["valid_from"]).timestamp() - _EPOCH
    cues, scopes = stored["cues"], stored["scopes"]
    terms = [_term(IN_SCOPE, scope) for scope in scopes]
    if (stored["source"] or "").startswith("claude:"):
        terms += (_term(NATIVE, scope) for scope in scopes)
    if stored["standing"]:
        briefed_in = [GLOBAL] if stored["binds_everywhere"] else scopes
        terms += (_term(STANDING, scope) for scope in briefed_in)
    if cues["applies"] == EVERYWHERE:
        terms.append(_term(TRAVELLING, ANY_PROJECT))
    is_said_to_travel = cues["applies"] == EVERYWHERE and cues["authors"]["applies"] != NOTE
    cued_in = {*scopes, ANY_PROJECT, *([GLOBAL] if is_said_to_travel else [])}
    by_cue = [_term(kind, scope) for kind in _cue_kinds(cues) for scope in cued_in]
    rank = when + _APPROVED_FIRST if stored["approved"] else when
    return dict.fromkeys(terms, when) | dict.fromkeys(by_cue, rank)


def command_kind(key: str) -> str:
    return f"command {key[:200]}"


def path_kind(key: str) -> str:
    return f"path {key[:200]}"


def dates_listed(reader: Reader, field: str, kind: str, scope: str) -> dict[int, float]:
    """The date of each document that is filed there, by its number."""
    return reader.postings(field, _term(kind, scope))


def numbers_listed(reader: Reader, field: str, kind: str, scope: str) -> list[int]:
    """The documents that are filed there, newest first."""
    dates = dates_listed(reader, field, kind, scope)
    return sorted(dates, key=lambda number: (-dates[number], -number))


def entries_listed(reader: Reader, field: str, kind: str, scope: str) -> Iterator[Stored]:
    return map(reader.stored, numbers_listed(reader, field, kind, scope))


def count_listed(reader: Reader, field: str, kind: str, scope: str = ANY_PROJECT) -> int:
    """Quick, and so it counts deleted documents until their segment is rewritten."""
    return reader.spread(field, _term(kind, scope))[0]


def _cue_kinds(cues: Stored) -> Iterator[str]:
    for cue in cues["commands"]:
        if command := cue_command(cue):
            yield command_kind(str(command))
    for glob in cues["paths"]:
        yield from map(path_kind, keys_of_glob(glob))


def _term(kind: str, scope: str) -> str:
    return f"*{kind} {scope}".encode(errors="replace").decode()
