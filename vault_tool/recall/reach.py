"""Whether a memory applies in the project at hand."""

import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.checkouts import vacated
from vault_tool.machine.projects import ProjectNames, is_in_checkout, project_at
from vault_tool.memory.cues import EVERYWHERE, OWNER
from vault_tool.memory.scope import GLOBAL, veiled
from vault_tool.recall.index.record import IndexedMemory

# A project with no remote is named by its path, but a prompt leaves out folders such as `code/`.
_PARENT_FOLDERS = r"(?:(?:code|src|dev|work|git|github|repos|projects|documents|workspace)-)+"


class Reach(StrEnum):
    """How far a memory applies where the agent is working. The values are what `why` prints."""

    HERE = "this project's"
    EVERYWHERE = "applies everywhere"
    NAMED_OR_NO_PROJECT = "its project is named, or there is none here"
    PERHAPS = "another project's, and may apply here"
    ELSEWHERE = "another project's"
    NOWHERE = "muted, or kept to its project"


class Place(NamedTuple):
    """Where the agent is working."""

    scope: str
    is_project: bool
    former_scopes: tuple[str, ...] = ()
    """The scopes that the project had before it was renamed, and that no other checkout has."""

    @classmethod
    def of(cls, folder: Path) -> "Place":
        return cls.in_project(project_at(folder), folder)

    @classmethod
    def in_project(cls, project: ProjectNames, folder: Path) -> "Place":
        is_project = project.scope != GLOBAL and is_in_checkout(folder)
        return cls(project.scope, is_project, vacated(project.former_scopes))

    def reach_of(self, memory: IndexedMemory, prompt: str = "") -> Reach:
        """Say how far a memory applies here. ``prompt`` may name the memory's project."""
        if memory.muted_in and not {self.scope, veiled(self.scope)}.isdisjoint(memory.muted_in):
            return Reach.NOWHERE
        if GLOBAL in memory.scopes:
            return Reach.EVERYWHERE
        if self.scope in memory.scopes:
            return Reach.HERE
        if memory.cues.is_said_to_apply_everywhere:
            return Reach.EVERYWHERE
        if not self.is_project:
            return Reach.NAMED_OR_NO_PROJECT
        if memory.cues.authors["applies"] == OWNER:  # the owner has kept it to its project
            return Reach.NOWHERE
        if any(_is_named(scope, prompt) for scope in memory.scopes):
            return Reach.NAMED_OR_NO_PROJECT
        if memory.cues.applies == EVERYWHERE:  # only guessed, since no author has said so
            return Reach.PERHAPS
        return Reach.ELSEWHERE

    def approval_counts_for(self, memory: IndexedMemory) -> bool:
        """Whether the memory is approved, and that approval counts in this place."""
        return memory.approved and self.takes_approval_from(memory.scopes, memory.binds_everywhere)

    def takes_approval_from(self, scopes: list[str], binds_everywhere: bool) -> bool:
        """Whether the approval of a memory with these scopes counts in this place.

        An approval counts only in the memory's own project, unless the memory is global or the
        owner has extended the approval to every project.
        """
        return binds_everywhere or self.scope in scopes


NO_PLACE = Place("", is_project=False)


def _is_named(scope: str, prompt: str) -> bool:
    """Whether the prompt has the project's name, with its parts joined in any of the usual ways."""
    name = scope.rpartition("/")[2]
    if scope.startswith("local/"):
        name = re.sub(f"^{_PARENT_FOLDERS}", "", name)
    parts = re.findall(r"[^\W_]+", name)
    if not parts:
        return False
    spelling = "[-_. ]?".join(parts)
    return bool(re.search(rf"(?<![a-z0-9]){spelling}(?![a-z0-9])", prompt.lower()))
