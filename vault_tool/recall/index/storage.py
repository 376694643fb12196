"""The Whoosh index: one writer at a time, and readers that never wait.

Whoosh stores the postings; the scoring is ours, because its own query evaluation takes more than
a second on a pasted log.
"""

import shutil
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple

# Its source predates today's syntax warnings, and it imports parts of itself late.
warnings.filterwarnings("ignore", module=r"(.*[/\\])?whoosh[./\\]")
from whoosh import columns, fields, formats
from whoosh.codec.whoosh3 import W3Codec
from whoosh.filedb.filestore import FileStorage
from whoosh.index import FileIndex
from whoosh.reading import TermNotFound

from vault_tool.memory.lanes import LANES

FOLDER = "index-5"
"""Change the number with the schema, the text analysis or the weights: old indexes are rebuilt."""
DAMAGED = "index.damaged"
"""Whoever finds the index broken leaves this file, and the next writer starts afresh."""
KEY_BYTES = 12
RETIRED = "_retired"
"""A lane's retired memories have a field of their own, so that they cost the hook nothing."""
EVERY = "*"
"""A term that every document has, with the mean of its other weights."""

_SEGMENT_DOCUMENTS = 10_000  # bounds the memory that a build takes
_QUICK_REWRITE = 150  # the most documents that a write re-indexes to keep segments few

_FORMAT = formats.Existence()

Stored = dict[str, Any]


class Document(NamedTuple):
    field: str
    weights: Mapping[str, float]
    stored: Stored
    text_key: bytes


class Reader:
    def __init__(self, state: Path, whoosh_reader: Any) -> None:
        self.state = state
        self._reader = whoosh_reader
        self._looked_up: dict[tuple[str, str], list[tuple[Any, int, Any]]] = {}
        self._leaves = [leaf for leaf in whoosh_reader.leaf_readers() if leaf[0].doc_count_all()]

    def has(self, field: str) -> bool:
        return bool(self.spread(field, EVERY)[0])

    def spread(self, field: str, term: str) -> tuple[int, float]:
        """How many documents have the term, and the sum of its weights.

        Deleted documents count until their segment is rewritten.
        """
        infos = [info for *_, info in self._entries(field, term)]
        return sum(info.doc_frequency() for info in infos), sum(info.weight() for info in infos)

    def postings(self, field: str, term: str) -> dict[int, float]:
        """Weights by document number, read a block at a time."""
        found: dict[int, float] = {}
        for leaf, offset, info in self._entries(field, term):
            blocks = leaf.codec().postings_reader(leaf._terms._postfile, info, _FORMAT)
            while blocks.is_active():
                blocks._read_weights()
                numbers = accumulate(blocks._data[0], initial=offset)  # stored as differences
                found.update(zip(islice(numbers, 1, None), blocks._weights, strict=True))
                blocks._next_block()
            if deleted := leaf.segment()._deleted:
                for number in [n for n in found if n - offset in deleted]:
                    del found[number]
        return found

    def stored(self, number: int) -> Stored:
        stored: Stored = self._reader.stored_fields(number)["stored"]
        return stored

    def text_keys(self) -> dict[int, bytes]:
        """The digest of each document's text, under which its embedding is kept."""
        return {number: key for leaf in self._leaves for number, key in _column(leaf, "text")}

    def versions(self) -> list[dict[bytes, int]]:
        """For each segment, oldest first: the number of each document, by its version."""
        return [{key: number for number, key in _column(leaf, "version")} for leaf in self._leaves]

    def sizes(self) -> list[int]:
        return [leaf.doc_count_all() for leaf, _ in self._leaves]

    def _entries(self, field: str, term: str) -> list[tuple[Any, int, Any]]:
        if (field, term) not in self._looked_up:
            entries = self._looked_up[field, term] = []
            for leaf, offset in self._leaves:
                with suppress(TermNotFound):
                    entries.append((leaf, offset, leaf._terms.term_info(field, term.encode())))
        return self._looked_up[field, term]


def exists(state: Path) -> bool:
    return any((state / FOLDER).glob("*.toc"))


@contextmanager
def reading(state: Path) -> Iterator[Reader]:
    """Whoosh has no one error for a damaged index: this and the reader may raise anything."""
    with _open(state).reader() as whoosh_reader:
        yield Reader(state, whoosh_reader)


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
    writer = _open(state).writer(_lk=False, codec=codec, compound=False)
    for number in doomed:
        writer.delete_document(number)
    postings: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, (version, (field, weights, stored, text_key)) in enumerate(documents):
        writer.add_document(version=version, text=text_key, stored=stored)
        terms = postings[field]
        for term, weight in weights.items():
            terms[term] += number, weight
    for field, terms in sorted(postings.items()):
        _write_field(writer, field, terms)
    writer.commit(mergetype=lambda _, segments: [s for s in segments if s.doc_count()])


def _write_field(writer: Any, field: str, terms: Mapping[str, list[float]]) -> None:
    """Lists hold numbers and weights in turn. Whoosh's own way sorts every posting, slowly."""
    out = writer.fieldwriter
    out.start_field(field, writer.schema[field])
    add = out._postwriter.add_posting
    for term in sorted(terms):
        out.start_term(term.encode())
        for number, weight in zip(terms[term][::2], terms[term][1::2], strict=True):
            add(number, weight, b"")
        out.finish_term()
    out.finish_field()


def _column(segment: tuple[Any, int], name: str) -> Iterator[tuple[int, bytes]]:
    leaf, offset = segment
    deleted = leaf.segment()._deleted or ()
    for number, value in enumerate(leaf.column_reader(name, translate=False)):
        if number not in deleted:
            yield number + offset, bytes(value)


def _open(state: Path) -> Any:
    return FileIndex(FileStorage(str(state / FOLDER)))


def _schema() -> Any:
    lanes = {lane + suffix: fields.ID() for lane in LANES for suffix in ("", RETIRED)}
    keys = {
        name: fields.COLUMN(columns.FixedBytesColumn(KEY_BYTES)) for name in ("version", "text")
    }
    return fields.Schema(stored=fields.STORED(), **keys, **lanes)
