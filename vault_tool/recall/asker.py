"""Who asks for recall, in which project, and when."""

from datetime import datetime
from typing import NamedTuple

from vault_tool.memory.audience import Audience
from vault_tool.memory.lanes import CURATED
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.index.listings import IN_SCOPE, count_listed
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.reach import Place, Reach


class Asker(NamedTuple):
    audience: Audience
    place: Place
    now: datetime

    def may_be_offered(self, memory: IndexedMemory) -> bool:
        """Whether a memory may arrive here without having been searched for."""
        return (
            memory.is_live_at(self.now)
            and self.audience.may_see(memory)
            and self.place.reach_of(memory) != Reach.NOWHERE
        )

    def with_project_from_index(self, reader: Reader) -> "Asker":
        """Return this asker, with its place marked as a project if that has curated memories.

        In this way a folder that is not a git checkout can count as a project too. A project that
        was just renamed goes by its former scope, until a write has joined the two names.
        """
        for scope in (self.place.scope, *self.place.former_scopes):
            if scope != GLOBAL and count_listed(reader, CURATED, IN_SCOPE, scope):
                return self._replace(place=Place(scope, is_project=True))
        return self
