"""Cues say when a memory is needed."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

EVERYWHERE = "everywhere"
PROJECT = "project"
OWNER = "owner"
AGENT = "agent"
SUMMARISER = "summariser"
NOTE = "note"
AUTHORS = (OWNER, AGENT, SUMMARISER)
"""Who can write a record of cues, in falling order of authority. The note itself comes last."""
CUE_LIST_KEYS = ("prompts", "commands", "paths")
CUE_KEYS = ("applies", *CUE_LIST_KEYS)

StatedCues = dict[str, Any]
"""The keys that one author gave. A key that is left out is left to an author of less authority."""


class Cues(NamedTuple):
    """The cues that are in force for one memory."""

    id: str
    applies: str
    """`everywhere`, or only in its own `project`."""
    prompts: list[str]
    """What someone might type when it is needed."""
    commands: list[str]
    """The beginnings of the shell commands that it governs."""
    paths: list[str]
    """Globs of the files that it governs."""
    authors: Mapping[str, str]
    """For each key, who said so: owner, agent, summariser or note."""

    @property
    def is_said_to_apply_everywhere(self) -> bool:
        """Whether an author has said so, as opposed to a guess from the note's type."""
        return self.applies == EVERYWHERE and self.authors["applies"] != NOTE

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def stated_cues(applies: str | None = None, **lists: Iterable[str] | None) -> StatedCues:
    """Collect the keys that were given. One text counts as a list of one."""
    given: StatedCues = {}
    if applies is not None:
        given["applies"] = applies
    for key, value in lists.items():
        if isinstance(value, str):
            given[key] = [value]
        elif value is not None:
            given[key] = list(value)
    return given
