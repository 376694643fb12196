"""The Whoosh index: one writer at a time, and readers that never wait.

Whoosh stores the postings; the scoring is ours, because its own query evaluation takes more than
a second on a pasted log.
"""

import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

with warnings.catch_warnings(action="ignore"):  # its source predates today's syntax warnings
    from whoosh import columns, fields, formats
    from whoosh.codec.whoosh3 import W3Codec
    from whoosh.filedb.filestore import FileStorage
    from whoosh.index import FileIndex
    from whoosh.reading import TermNotFound

from vault_tool.memory.kinds import LANES

FOLDER = "index-1"
"""Change the number with the schema, the text analysis or the weights: old indexes are rebuilt."""
DAMAGED = "index.damaged"
"""Whoever finds the index broken leaves this file, and the next writer starts afresh."""
VERSION_BYTES = 12
RETIRED = "_retired"
"""A lane's retired memories have a field of their own, so that they cost the hook nothing."""
EVERY = "*"
"""A term that every document has."""

_SEGMENT_DOCUMENTS = 10_000  # bounds the memory that a build takes
_QUICK_REWRITE = 150  # the most documents that a write re-indexes to keep segments few

_FORMAT = formats.Existence()

Stored = dict[str, Any]


class Document(NamedTuple):
    field: str
    weights: Mapping[str, float]
    stored: Stored


class Weights(fields.FieldType):  # type: ignore[misc]
    """A field whose value is already a weight for each term."""

    def __init__(self) -> None:
        super().__init__(_FORMAT, analyzer=None)

    def index(self, value: Mapping[str, float]) -> Iterator[tuple[bytes, int, float, bytes]]:
        return ((term.encode(), 1, weight, b"") for term, weight in value.items())


class Reader:
    def __init__(self, whoosh_reader: Any) -> None:
        self._reader = whoosh_reader
        self._leaves = [leaf for leaf in whoosh_reader.leaf_readers() if leaf[0].doc_count_all()]

    def frequency(self, field: str, term: str) -> int:
        """How many documents have the term; deleted ones count until their segment is rewritten."""
        key = (field, term.encode())
        return sum(leaf.doc_frequency(*key) for leaf, _ in self._leaves if key in leaf._terms)

    def postings(self, field: str, term: str) -> Iterator[tuple[int, float]]:
        """Document numbers and weights, read a block at a time."""
        for leaf, offset in self._leaves:
            try:
                blocks = leaf._terms.matcher(field, term.encode(), _FORMAT)
            except TermNotFound:
                continue
            deleted = leaf.segment()._deleted or ()
            while blocks.is_active():
                blocks._read_ids()
                blocks._read_weights()
                for number, weight in zip(blocks._ids, blocks._weights, strict=True):
                    if number not in deleted:
                        yield number + offset, weight
                blocks._next_block()

    def stored(self, number: int) -> Stored:
        stored: Stored = self._reader.stored_fields(number)["stored"]
        return stored

    def versions(self) -> list[dict[bytes, int]]:
        """For each segment, oldest first: the number of each document, by its version."""
        return [
            {
                bytes(version): number + offset
                for number, version in enumerate(leaf.column_reader("version", translate=False))
                if not leaf.is_deleted(number)
            }
            for leaf, offset in self._leaves
        ]

    def sizes(self) -> list[int]:
        return [leaf.doc_count_all() for leaf, _ in self._leaves]


def exists(state: Path) -> bool:
    return any((state / FOLDER).glob("*.toc"))


@contextmanager
def reading(state: Path) -> Iterator[Reader]:
    """Whoosh has no one error for a damaged index: this and the reader may raise anything."""
    with _open(state).reader() as whoosh_reader:
        yield Reader(whoosh_reader)


def remove(state: Path) -> None:
    for folder in state.glob("index-*"):
        for contents in folder.glob("*.toc"):  # first, so that no reader opens half an index
            contents.unlink()
        shutil.rmtree(folder, ignore_errors=True)  # Windows keeps open files; Whoosh sweeps them
    (state / DAMAGED).unlink(missing_ok=True)


def update(
    state: Path, wanted: Mapping[bytes, Callable[[], Document]], *, tidy: bool = False
) -> int:
    """Make the index hold just the ``wanted`` versions. Needs the index lock.

    ``tidy`` merges segments however long it takes. Returns how many documents were written.
    """
    if not exists(state):
        remove(state)
        (state / FOLDER).mkdir(parents=True, exist_ok=True)
        FileIndex.create(FileStorage(str(state / FOLDER)), _schema())
    with reading(state) as reader:
        segments, sizes = reader.versions(), reader.sizes()
    present = {version: number for segment in segments for version, number in segment.items()}
    missing = [version for version in wanted if version not in present]
    stale = present.keys() - wanted.keys()
    if not (missing or stale or tidy):
        return 0
    kept = [[version for version in segment if version in wanted] for segment in segments]
    again = _worth_rewriting(
        kept, sizes, len(missing), _SEGMENT_DOCUMENTS if tidy else _QUICK_REWRITE
    )
    doomed, todo = [present[version] for version in (*stale, *again)], again + missing
    while doomed or todo:
        batch, todo = todo[:_SEGMENT_DOCUMENTS], todo[_SEGMENT_DOCUMENTS:]
        _commit(state, doomed, ((version, wanted[version]()) for version in batch))
        doomed = []
    return len(missing)


def _worth_rewriting(
    kept: Sequence[list[bytes]], sizes: Sequence[int], adding: int, most: int
) -> list[bytes]:
    """Fold in the smallest segments and the much-deleted ones, so that their number stays small."""
    again: list[bytes] = []
    segments = sorted(zip(kept, sizes, strict=True), key=lambda pair: len(pair[0]))
    for n, (versions, size) in enumerate(segments):
        has_peer = n + 1 < len(segments) and len(segments[n + 1][0]) <= 2 * len(versions)
        is_small = len(versions) <= 2 * (adding + len(again)) or (has_peer and 2 * size <= most)
        if (is_small or len(versions) < 0.9 * size) and len(again) + len(versions) <= most:
            again += versions
    return again


def _commit(
    state: Path, doomed: Iterable[int], documents: Iterable[tuple[bytes, Document]]
) -> None:
    codec = W3Codec(blocklimit=1024, compression=1)
    codec.length_stats = False  # lengths are in the weights already
    # Not compound: opening a compound segment copies it into memory.
    writer = _open(state).writer(_lk=False, codec=codec, compound=False, limitmb=1024)
    for number in doomed:
        writer.delete_document(number)
    for version, (field, weights, stored) in documents:
        writer.add_document(version=version, stored=stored, **{field: {**weights, EVERY: 1.0}})
    writer.commit(mergetype=lambda _, segments: [s for s in segments if s.doc_count()])


def _open(state: Path) -> Any:
    return FileIndex(FileStorage(str(state / FOLDER)))


def _schema() -> Any:
    lanes = {lane + suffix: Weights() for lane in LANES for suffix in ("", RETIRED)}
    version = fields.COLUMN(columns.FixedBytesColumn(VERSION_BYTES))
    return fields.Schema(version=version, stored=fields.STORED(), **lanes)
