"""Works out which of the `listings` a memory is on, when it is indexed."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_tool.machine.claude_notes import SOURCE_PREFIX
from vault_tool.memory.cues import EVERYWHERE, Cues
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.cues.commands import cue_command
from vault_tool.recall.cues.paths import keys_of_glob
from vault_tool.recall.index.listing_file import command_listing, path_listing, term_of
from vault_tool.recall.index.listings import (
    ANY_PROJECT,
    APPLY_EVERYWHERE,
    FROM_CLAUDE,
    IN_SCOPE,
    STANDING_RULES,
)
from vault_tool.recall.index.record import IndexedMemory

_APPROVED_FIRST = 4_000_000_000  # seconds (over a century) added to an approved memory's date


class Entry(NamedTuple):
    """A memory's place on one list."""

    term: str
    weight: float
    cue: str = ""
    """The command or the glob for which it is there, if it is the list of a cue."""


def scope_terms(memory: IndexedMemory) -> dict[str, float]:
    return {term_of(IN_SCOPE, scope): 1.0 for scope in memory.scopes}


def entries_of(memory: IndexedMemory) -> Iterator[Entry]:
    date = memory.valid_from.timestamp()
    for listing, scopes in _listings_of(memory).items():
        for scope in scopes:
            yield Entry(term_of(listing, scope), date)
    # A cue's list is cut short when it is read. So there an approved memory counts as newer, and a
    # teammate's as older, or enough of those could push the owner's rule off the list.
    rank = date
    if memory.approved:
        rank += _APPROVED_FIRST
    elif memory.is_team:
        rank -= _APPROVED_FIRST
    cue_scopes = [*memory.scopes, ANY_PROJECT]
    if memory.cues.is_said_to_apply_everywhere:
        cue_scopes.append(GLOBAL)
    for listing, cue in _cue_listings(memory.cues):
        for scope in cue_scopes:
            yield Entry(term_of(listing, scope), rank, cue.encode(errors="replace").decode())


def _listings_of(memory: IndexedMemory) -> dict[str, list[str]]:
    """Return the lists that a memory is on, apart from the lists of cues, each with its scopes."""
    listings = {IN_SCOPE: memory.scopes}
    if memory.source and memory.source.startswith(SOURCE_PREFIX):
        listings[FROM_CLAUDE] = memory.scopes
    if memory.is_standing_rule:
        listings[STANDING_RULES] = [GLOBAL] if memory.binds_everywhere else memory.scopes
    if memory.cues.applies == EVERYWHERE:
        listings[APPLY_EVERYWHERE] = [ANY_PROJECT]
    return listings


def _cue_listings(cues: Cues) -> Iterator[tuple[str, str]]:
    for cue in cues.commands:
        command = cue_command(cue)
        if command:
            yield command_listing(str(command)), cue
    for glob in cues.paths:
        for key in keys_of_glob(glob):
            yield path_listing(key), glob
