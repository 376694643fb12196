"""Whether a memory applies in the project at hand."""

import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.projects import project_root, scope_of
from vault_tool.memory.cues import EVERYWHERE, NOTE, OWNER
from vault_tool.memory.lanes import CURATED
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.index.listings import IN_SCOPE, count_listed
from vault_tool.recall.index.storage import Reader, Stored

# A project with no remote is named by its path, and nobody says the folders above it.
_PARENT_FOLDERS = r"(?:(?:code|src|dev|work|git|github|repos|projects|documents|workspace)-)+"


class Reach(StrEnum):
    """The values are what `why` prints."""

    HERE = "this project's"
    EVERYWHERE = "applies everywhere"
    ASKED = "its project is named, or there is none here"
    PERHAPS = "another project's, and may apply here"
    ELSEWHERE = "another project's"
    NOWHERE = "muted, or kept to its project"


class Place(NamedTuple):
    """Where the agent is working."""

    scope: str
    is_project: bool

    @classmethod
    def of(cls, folder: Path) -> "Place":
        scope = scope_of(folder)
        return cls(scope, scope != GLOBAL and (project_root(folder) / ".git").exists())

    def among(self, reader: Reader) -> "Place":
        """A folder that is no checkout is a project too, once it has memories."""
        has_memories = (
            self.scope != GLOBAL and count_listed(reader, CURATED, IN_SCOPE, self.scope) > 0
        )
        return Place(self.scope, self.is_project or has_memories)

    def reach_of(self, stored: Stored, prompt: str = "") -> Reach:
        cues = stored["cues"]
        if self.scope in stored["muted"]:
            return Reach.NOWHERE
        if GLOBAL in stored["scopes"]:
            return Reach.EVERYWHERE
        if self.scope in stored["scopes"]:
            return Reach.HERE
        if cues["applies"] == EVERYWHERE and cues["authors"]["applies"] != NOTE:
            return Reach.EVERYWHERE
        if not self.is_project:
            return Reach.ASKED
        if cues["authors"]["applies"] == OWNER:
            return Reach.NOWHERE
        if any(_is_named(scope, prompt) for scope in stored["scopes"]):
            return Reach.ASKED
        return Reach.PERHAPS if cues["applies"] == EVERYWHERE else Reach.ELSEWHERE

    def is_bound_by(self, stored: Stored) -> bool:
        """Whether it is the owner's own word here. Only the owner can extend that to everywhere."""
        is_own = self.scope in stored["scopes"] or stored["binds_everywhere"]
        return bool(stored["approved"] and is_own)


NO_PLACE = Place("", is_project=False)


def _is_named(scope: str, prompt: str) -> bool:
    name = scope.rpartition("/")[2]
    if scope.startswith("local/"):
        name = re.sub(f"^{_PARENT_FOLDERS}", "", name)
    parts = re.findall(r"[^\W_]+", name)
    spelling = "[-_. ]?".join(parts)
    return bool(parts and re.search(rf"(?<![a-z0-9]){spelling}(?![a-z0-9])", prompt.lower()))
