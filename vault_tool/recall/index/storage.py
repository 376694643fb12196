"""Opens and reads the Whoosh index. Readers never wait for the writer.

Whoosh stores the *postings*: for each term, the documents that have it. `ranking` does the scoring,
because Whoosh's query evaluation takes more than a second on a pasted log. Each lane is a field,
and each posting holds the term's final weight in its document.

Whoosh is slow to import, so this module imports it only when an index is opened.
"""

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from vault_tool.errors import is_disk_full
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.lanes import LANE_OF
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.recall.index import listing_file
from vault_tool.recall.index.record import IndexedMemory, unpack_weights

T = TypeVar("T")

VERSION = 10
"""Raise it with a change to the schema, the record, the terms or the weights, to rebuild."""
KEY_BYTES = 12
EVERY = "*"
"""A term that every document has. Its weight is the mean of the document's other weights."""
READ_ATTEMPTS = 3


class IndexDamagedError(Exception):
    """The index could not be read or written. No other error is a reason to build it again."""

    def __init__(self, reason: str, state: LocalState | None = None) -> None:
        super().__init__(reason)
        self.state = state
        """Whose index it is, where several are read as one."""


class TermTotals(NamedTuple):
    documents: int
    """How many documents have the term. Deleted ones count until their segment is rewritten."""
    weight: float
    """The sum of the term's weights in those documents."""


class Segment(NamedTuple):
    """One part of the index. A Whoosh commit that adds documents adds one."""

    reader: Any
    first_number: int
    size: int
    """How many documents were written to it, with those that have since been deleted."""
    deleted: set[int]
    packed_memories: Sequence[bytes]
    packed_weights: Sequence[bytes]


class Reader:
    """Reads the index as it was when it was opened.

    Each document is identified by a number, which is valid only while this reader is open.
    """

    def __init__(self, state: LocalState, whoosh_reader: Any, vault: str, start: int) -> None:
        """``start`` is the number of its first document, which leaves room for other indexes."""
        self.state = state
        self.parts = [self]
        """The reader of each index. A `JoinedReader` has several."""
        self.numbers = range(start, start + whoosh_reader.doc_count_all())
        self._vault = vault
        self.segments: list[Segment] = []
        self._reader = whoosh_reader
        self._looked_up: dict[tuple[str, str], list[tuple[Segment, Any]]] = {}
        for reader, offset in whoosh_reader.leaf_readers():
            first_number = start + offset
            if reader.doc_count_all():
                deleted = {first_number + number for number in reader.segment().deleted_docs()}
                memories = reader.column_reader("memory", translate=False)
                weights = reader.column_reader("weights", translate=False)
                size = reader.doc_count_all()
                segment = Segment(reader, first_number, size, deleted, memories, weights)
                self.segments.append(segment)

    def has_documents(self, field: str) -> bool:
        return self.totals(field, EVERY).documents > 0

    def totals(self, field: str, term: str) -> TermTotals:
        documents, weight = 0, 0.0
        for _, info in self._look_up(field, term):
            documents += info.doc_frequency()
            weight += info.weight()
        return TermTotals(documents, weight)

    def postings(self, field: str, term: str) -> dict[int, float]:
        """Return the term's weight in each document that has it, by the document's number."""
        from vault_tool.recall.index.whoosh_internals import read_postings

        weights: dict[int, float] = {}
        for segment, info in self._look_up(field, term):
            with damage_errors(self.state):
                weights |= read_postings(segment.reader, info, segment.first_number)
            for number in segment.deleted & weights.keys():
                del weights[number]
        return weights

    def memory(self, number: int) -> IndexedMemory:
        with damage_errors(self.state):
            segment = self._segment_with(number)
            packed = segment.packed_memories[number - segment.first_number]
            return IndexedMemory.from_packed(packed, self._vault)

    def weights(self, number: int) -> dict[str, float]:
        """Return the weight of each term in one document, without reading any postings."""
        with damage_errors(self.state):
            segment = self._segment_with(number)
            return unpack_weights(segment.packed_weights[number - segment.first_number])

    def text_keys(self) -> dict[int, bytes]:
        """Return the hash of each document's text, under which its embedding is kept."""
        keys: dict[int, bytes] = {}
        for segment in self.segments:
            keys |= self._column(segment, "text")
        return keys

    def versions(self, segment: Segment) -> dict[bytes, int]:
        """Return the number of each document in a segment, by its version."""
        return {version: number for number, version in self._column(segment, "version").items()}

    def all_terms(self) -> set[bytes]:
        with damage_errors(self.state):
            return {term for _field, term in self._reader.all_terms()}

    def _segment_with(self, number: int) -> Segment:
        return [each for each in self.segments if each.first_number <= number][-1]

    def _column(self, segment: Segment, name: str) -> dict[int, bytes]:
        """Return a column's value for each document of a segment that is not deleted."""
        from vault_tool.recall.index.whoosh_internals import read_column

        with damage_errors(self.state):
            values = dict(enumerate(read_column(segment.reader, name), segment.first_number))
        for number in segment.deleted:
            values.pop(number, None)
        return values

    def _look_up(self, field: str, term: str) -> list[tuple[Segment, Any]]:
        """Return each segment that has the term, with Whoosh's `TermInfo` for it."""
        if (field, term) not in self._looked_up:
            from vault_tool.recall.index.whoosh_internals import term_info

            found = []
            with damage_errors(self.state):
                for segment in self.segments:
                    info = term_info(segment.reader, field, term)
                    if info is not None:
                        found.append((segment, info))
            self._looked_up[field, term] = found
        return self._looked_up[field, term]


def retired_field(lane: str) -> str:
    """Name the field of a lane's retired memories, kept apart so they cost the hook nothing."""
    return f"{lane}_retired"


def field_of(memory: IndexedMemory) -> str:
    lane = LANE_OF[memory.type]
    return retired_field(lane) if memory.is_retired else lane


def index_folder(state: LocalState) -> Path:
    return state.path(StateFile.INDEX, str(VERSION))


def listing_path(state: LocalState) -> Path:
    return index_folder(state) / listing_file.FILE_NAME


def index_exists(state: LocalState) -> bool:
    return any(index_folder(state).glob("*.toc"))


@contextmanager
def reading(state: LocalState, vault: str = DEFAULT_VAULT, start: int = 0) -> Iterator[Reader]:
    """Open the index, and yield a reader.

    Raises IndexDamagedError if the index is missing or damaged. The reader's methods may raise it
    too.
    """
    from vault_tool.recall.index.whoosh_internals import open_index

    with damage_errors(state):
        whoosh_reader = open_index(index_folder(state)).reader()
    with whoosh_reader:
        with damage_errors(state):
            reader = Reader(state, whoosh_reader, vault, start)
        yield reader


def read_index(state: LocalState, read: Callable[[Reader], T], vault: str = DEFAULT_VAULT) -> T:
    """Call ``read`` with a reader, and try again if the index seems damaged.

    It seems so when a writer removes a segment just as it is opened. If the last attempt fails too,
    this raises IndexDamagedError.
    """
    for _ in range(READ_ATTEMPTS - 1):
        with suppress(IndexDamagedError), reading(state, vault) as reader:
            return read(reader)
    with reading(state, vault) as reader:
        return read(reader)


@contextmanager
def damage_errors(state: LocalState | None = None) -> Iterator[None]:
    """Turn any error in the block, except a full disk, into IndexDamagedError.

    Whoosh has no single error for damage, and may raise anything. So put only calls to Whoosh, to
    SQLite or to `pickle` in the block.
    """
    try:
        yield
    except Exception as error:
        if is_disk_full(error):
            raise OSError(errno.ENOSPC, "No space left on device") from error
        raise IndexDamagedError(type(error).__name__, state) from error
