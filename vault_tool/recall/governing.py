"""The memories that govern a command or a file, by their cues alone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_tool.memory.cues import NOTE
from vault_tool.memory.lanes import CURATED
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.choosing import Choice
from vault_tool.recall.cues import paths
from vault_tool.recall.cues.commands import Command, cue_command
from vault_tool.recall.cues.effects import is_easily_undone, only_reads
from vault_tool.recall.index import listings
from vault_tool.recall.index.storage import Reader, Stored
from vault_tool.recall.ranking import query_words
from vault_tool.recall.reach import Place, Reach
from vault_tool.recall.relevance import is_copy
from vault_tool.recall.text.terms import term
from vault_tool.recall.validity import is_live

_LOOKED_AT = 40
"""For each cue and scope. Approved memories come first, then the newest."""
_MOST_COMMANDS = 200


class Governing(NamedTuple):
    stored: Stored
    reach: Reach
    cue: str
    is_a_command: bool
    holds: bool = False
    """Whether the call should wait until the agent has seen it."""

    @property
    def id(self) -> str:
        return str(self.stored["id"])

    @property
    def is_visitor(self) -> bool:
        """Whether it is another project's, and the owner has not said that it applies here."""
        return self.reach != Reach.HERE and not self.stored["binds_everywhere"]

    def choice(self, *, with_text: bool) -> Choice:
        """A long note shows what it says of a command. Of a file it often has only the name."""
        words = query_words(self.cue) if self.is_a_command else []
        worth = dict.fromkeys(map(term, words), 1.0)
        return Choice(self.stored, with_text, f"governs `{self.cue}`; {self.reach}", worth)


def governing_commands(reader: Reader, commands: list[Command], place: Place) -> list[Governing]:
    commands = list(dict.fromkeys(commands))[-_MOST_COMMANDS:]
    kinds = {listings.command_kind(key) for command in commands for key in command.beginnings()}
    found = []
    for stored, reach in _filed_under(reader, kinds, place):
        ways = list(_ways_it_governs(stored, reach, commands))
        if ways:
            found.append(max(ways, key=lambda way: (way.holds, len(way.cue))))
    return found


def governing_files(reader: Reader, files: list[list[str]], place: Place) -> list[Governing]:
    """Each file comes as its names, from ``paths.names_of``."""
    kinds = {listings.path_kind(key) for names in files for key in paths.keys_of_file(names)}
    found = []
    for stored, reach in _filed_under(reader, kinds, place):
        for glob in stored["cues"]["paths"]:
            if any(paths.governs(glob, names) for names in files):
                found.append(Governing(stored, reach, glob, is_a_command=False))
                break
    return found


def in_order(found: list[Governing]) -> list[Governing]:
    """The most pressing first, with one copy of each fact."""
    kept: list[Governing] = []
    for one in sorted(found, key=_precedence, reverse=True):
        if not any(is_copy(one.stored, other.stored) for other in kept):
            kept.append(one)
    return kept


def _precedence(one: Governing) -> tuple[float, ...]:
    cue_words = one.cue.lower().split()
    is_about_it = cue_words[-1] in one.stored["title"].lower()
    stored = one.stored
    return (
        one.holds,
        not one.is_visitor,
        stored["approved"],
        is_about_it,
        len(cue_words),
        stored["nudge"],
    )


def _ways_it_governs(stored: Stored, reach: Reach, commands: list[Command]) -> Iterator[Governing]:
    for cue in stored["cues"]["commands"]:
        beginning = cue_command(cue)
        for command in commands:
            if beginning and command.is_governed_by(beginning):
                way = Governing(stored, reach, cue, is_a_command=True)
                yield way._replace(holds=_is_worth_holding(way, command))


def _is_worth_holding(way: Governing, command: Command) -> bool:
    if only_reads(command):
        return False
    if not way.is_visitor:
        return True
    is_a_guess = way.reach == Reach.ASKED and way.stored["cues"]["authors"]["commands"] == NOTE
    return not is_a_guess and not is_easily_undone(command)


def _filed_under(
    reader: Reader, kinds: Iterable[str], place: Place
) -> Iterator[tuple[Stored, Reach]]:
    scopes = (place.scope, GLOBAL) if place.is_project else (GLOBAL, listings.ANY_PROJECT)
    numbers: dict[int, None] = {}
    for scope in scopes:
        for kind in sorted(kinds):
            numbers |= dict.fromkeys(
                listings.numbers_listed(reader, CURATED, kind, scope)[:_LOOKED_AT]
            )
    for stored in map(reader.stored, numbers):
        reach = place.reach_of(stored)
        if reach != Reach.NOWHERE and is_live(stored) and stored["privacy"] != "sensitive":
            yield stored, reach
