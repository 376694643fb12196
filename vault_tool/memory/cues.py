"""Defines cues: the prompts, commands and files that say when a memory is needed."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

# Where a memory applies.
EVERYWHERE = "everywhere"
PROJECT = "project"

# Who can be the author of a cue. A GUESSED cue comes from the memory's own text.
OWNER = "owner"
AGENT = "agent"
SUMMARISER = "summariser"
GUESSED = "note"
AUTHORS = (OWNER, AGENT, SUMMARISER)
"""Who can write a record of cues, from most authority to least. GUESSED ranks below them all."""

CUE_LIST_KEYS = ("prompts", "commands", "paths")
CUE_KEYS = ("applies", *CUE_LIST_KEYS)

StatedCues = dict[str, Any]
"""The cue keys that one author gave. For a missing key, an author of less authority decides."""


class Cues(NamedTuple):
    """The cues that are in force for one memory."""

    id: str
    applies: str
    """Where the memory applies: `everywhere`, or only in its own `project`."""
    prompts: list[str]
    """What someone might type when the memory is needed."""
    commands: list[str]
    """The beginnings of the shell commands that the memory governs."""
    paths: list[str]
    """Globs of the files that the memory governs."""
    authors: Mapping[str, str]
    """For each key, who gave its value: owner, agent, summariser or note."""

    @property
    def is_said_to_apply_everywhere(self) -> bool:
        """Whether an author chose `everywhere`, as opposed to a guess from the note's type."""
        return self.applies == EVERYWHERE and self.authors["applies"] != GUESSED

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def stated_cues(applies: str | None = None, **lists: Iterable[str] | None) -> StatedCues:
    """Collect the arguments that are not None. A string given for a list is wrapped in one."""
    given: StatedCues = {}
    if applies is not None:
        given["applies"] = applies
    for key, value in lists.items():
        if isinstance(value, str):
            given[key] = [value]
        elif value is not None:
            given[key] = list(value)
    return given
