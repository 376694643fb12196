"""Finds the memories that govern a command or a file, by their cues alone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_tool.memory.cues import GUESSED
from vault_tool.memory.lanes import CURATED
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.asker import Asker
from vault_tool.recall.choice import Choice
from vault_tool.recall.copies import is_copy
from vault_tool.recall.cues import paths
from vault_tool.recall.cues.commands import Command, cue_command
from vault_tool.recall.cues.effects import is_easily_undone, only_reads
from vault_tool.recall.index.listing_file import command_listing, path_listing
from vault_tool.recall.index.listings import ANY_PROJECT, newest_numbers
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.reach import Place, Reach
from vault_tool.recall.text.passages import equal_word_weights

_MOST_MEMORIES_LOADED = 40
"""The limit for each cue and scope. Approved memories come first, then the newest."""
_MOST_COMMANDS = 200  # of a line that has more, only the last ones are looked up


class Governing(NamedTuple):
    """A memory that governs a tool call, and the cue by which it does."""

    memory: IndexedMemory
    reach: Reach
    cue: str
    is_a_command: bool
    holds: bool = False
    """Whether the call should wait until the agent has seen the memory."""

    @property
    def is_visitor(self) -> bool:
        """Whether the memory is another project's, and the owner has not said it applies here."""
        return self.reach != Reach.HERE and not self.memory.binds_everywhere

    def choice(self, *, with_text: bool) -> Choice:
        """Return the memory as a `Choice`, with the cue as the reason.

        A long note is cut to the passage about the command. A file's name is no guide to a passage,
        so a path cue picks none.
        """
        weights = equal_word_weights(self.cue) if self.is_a_command else {}
        return Choice(self.memory, with_text, f"governs `{self.cue}`; {self.reach}", weights)


def governing_commands(reader: Reader, commands: list[Command], asker: Asker) -> list[Governing]:
    """Return the memories that govern any of the commands, each with one of its cues.

    A cue that holds a command is preferred, and then the longest.
    """
    commands = without_repeats(commands)[-_MOST_COMMANDS:]
    listings: set[str] = set()
    for command in commands:
        listings.update(map(command_listing, command.beginnings()))
    found = []
    for memory in _load_listed_memories(reader, listings, asker):
        ways = list(_ways_it_governs(memory, asker.place.reach_of(memory), commands))
        if ways:
            found.append(max(ways, key=lambda way: (way.holds, len(way.cue))))
    return found


def governing_files(reader: Reader, files: list[list[str]], asker: Asker) -> list[Governing]:
    """Return the memories that govern any of the files.

    Each file is given as the list of its names, from ``paths.names_of``.
    """
    listings: set[str] = set()
    for names in files:
        listings.update(map(path_listing, paths.keys_of_file(names)))
    found = []
    for memory in _load_listed_memories(reader, listings, asker):
        for glob in memory.cues.paths:
            if any(paths.governs(glob, names) for names in files):
                reach = asker.place.reach_of(memory)
                found.append(Governing(memory, reach, glob, is_a_command=False))
                break
    return found


def scopes_that_govern(place: Place) -> tuple[str, str]:
    """Return the scopes of the lists of cues that are read in a place."""
    if place.is_project:
        return place.scope, GLOBAL
    return GLOBAL, ANY_PROJECT


def most_pressing_first(found: list[Governing]) -> list[Governing]:
    """Sort the governing memories by urgency, and keep one copy of each fact."""
    kept: list[Governing] = []
    for governing in sorted(found, key=_urgency, reverse=True):
        if not any(is_copy(governing.memory, other.memory) for other in kept):
            kept.append(governing)
    return kept


def _urgency(governing: Governing) -> tuple[float, ...]:
    cue_words = governing.cue.lower().split()
    title_names_the_cue = cue_words[-1] in governing.memory.title.lower()
    return (
        governing.holds,
        not governing.memory.is_only_a_teammates_word,
        not governing.is_visitor,
        governing.memory.approved,
        title_names_the_cue,
        len(cue_words),
        governing.memory.grade_factor,
    )


def _ways_it_governs(
    memory: IndexedMemory, reach: Reach, commands: list[Command]
) -> Iterator[Governing]:
    for cue in memory.cues.commands:
        beginning = cue_command(cue)
        for command in commands:
            if beginning and command.is_governed_by(beginning):
                way = Governing(memory, reach, cue, is_a_command=True)
                yield way._replace(holds=_is_worth_holding(way, command))


def _is_worth_holding(way: Governing, command: Command) -> bool:
    """Whether the command should be stopped once, so that the agent reads the memory first."""
    if only_reads(command):
        return False
    if way.memory.is_team:
        return way.memory.approved and not way.is_visitor
    if not way.is_visitor:
        return True
    is_outside_any_project = way.reach == Reach.NAMED_OR_NO_PROJECT
    is_a_guess = is_outside_any_project and way.memory.cues.authors["commands"] == GUESSED
    return not is_a_guess and not is_easily_undone(command)


def _load_listed_memories(
    reader: Reader, listings: Iterable[str], asker: Asker
) -> list[IndexedMemory]:
    """Load the memories on these listings that may be offered to the asker."""
    numbers = []
    for scope in scopes_that_govern(asker.place):
        for listing in sorted(listings):
            numbers += newest_numbers(reader, CURATED, listing, scope)[:_MOST_MEMORIES_LOADED]
    memories = map(reader.memory, without_repeats(numbers))
    return [memory for memory in memories if asker.may_be_offered(memory)]
