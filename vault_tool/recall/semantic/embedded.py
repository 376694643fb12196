"""Says which memories have their embedding. It needs none of the optional packages."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.databases import Database
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.lanes import CURATED
from vault_tool.recall.index.storage import EVERY, Reader
from vault_tool.recall.semantic.model import Model

VECTORS_TABLE = "vectors (key PRIMARY KEY, rows, data)"
MOST_EMBEDDED_BY_A_SEARCH = 24


class Backlog(NamedTuple):
    """The documents that have no embedding, by the key of their text."""

    numbers: dict[bytes, int]
    curated: dict[bytes, int]
    """The live curated ones among them. A search by meaning cannot do without these."""
    total: int
    """How many texts there are, embedded or not."""

    @property
    def for_a_search_to_embed(self) -> dict[bytes, int]:
        return self.numbers if len(self.numbers) <= MOST_EMBEDDED_BY_A_SEARCH else self.curated

    @property
    def left_by_a_search(self) -> int:
        """How many a search would have to go without."""
        if self.stops_a_search:
            return len(self.numbers)
        return len(self.numbers) - len(self.for_a_search_to_embed)

    @property
    def stops_a_search(self) -> bool:
        return len(self.curated) > MOST_EMBEDDED_BY_A_SEARCH


def backlog_of(reader: Reader, model: Model) -> Backlog:
    embedded: set[bytes] = set()
    for file in (vectors_file(reader.state, model), older_vectors_file(reader.state, model)):
        if file.exists():
            with closing(semantic_database(file, [VECTORS_TABLE])) as database:
                embedded.update(key for (key,) in database.rows("SELECT key FROM vectors"))
    keys = reader.text_keys()
    numbers = {key: number for number, key in keys.items() if key not in embedded}
    curated = {}
    if numbers:
        live = reader.postings(CURATED, EVERY)
        curated = {keys[number]: number for number in live if keys[number] in numbers}
    return Backlog(numbers, curated, len(set(keys.values())))


def vectors_file(state: LocalState, model: Model) -> Path:
    return state.path(StateFile.NOTE_VECTORS, f"{model.cache_name}-int8")


def older_vectors_file(state: LocalState, model: Model) -> Path:
    """Where earlier releases kept them, in half precision."""
    return state.path(StateFile.NOTE_VECTORS, model.cache_name)


def semantic_database(file: Path, tables: Sequence[str]) -> Database:
    """Open a database with a write-ahead log, so that no reader has to wait for a build."""
    pragmas = ["page_size = 32768", "journal_mode = WAL", "synchronous = NORMAL"]
    return Database(file, tables, wait=30, pragmas=pragmas)
