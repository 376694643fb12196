"""Works out all that the index's two files will hold of some memories, and writes nothing.

That is most of the work of indexing, so a large job has it done by `Workers`.
"""

import hashlib
import math
import struct
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from vault_tool.machine.workers import Workers, batched
from vault_tool.memory.link_text import without_link_ids
from vault_tool.recall.index.entries import Entry, entries_of, scope_terms
from vault_tool.recall.index.preparing import MemoryFile
from vault_tool.recall.index.record import IndexedMemory, pack_weights
from vault_tool.recall.index.storage import EVERY, KEY_BYTES, field_of
from vault_tool.recall.index.weights import language_terms, weights_of

_BATCHES_IN_A_SEGMENT = 8  # so few that each keeps a worker busy while a segment is written
_POSTING = struct.Struct("If")  # a document's number, and the term's weight in it

Indexable = IndexedMemory | MemoryFile
Versioned = tuple[bytes, Indexable]


class Document(NamedTuple):
    """A memory that is ready to be written to both of the index's files."""

    version: bytes
    id: str
    field: str
    text_key: bytes
    """The hash of its text, under which its embedding is kept."""
    packed: bytes
    packed_weights: bytes
    entries: list[Entry]


class Analysis:
    """Some documents with their postings. A document's number is its place in its segment."""

    def __init__(self) -> None:
        self.documents: list[Document] = []
        self.postings: dict[str, dict[str, bytearray]] = defaultdict(_no_postings)
        """For each field and term, one `_POSTING` after another. Lists would take far more room."""

    def add(self, number: int, version: bytes, memory: IndexedMemory) -> None:
        weights = weights_of(memory)
        self.documents.append(_document_of(version, memory, weights))
        by_term = self.postings[field_of(memory)]
        for term, weight in (weights | _made_up_terms(memory, weights)).items():
            by_term[term] += _POSTING.pack(number, weight)

    def extend(self, later: "Analysis") -> None:
        self.documents += later.documents
        for field in later.postings:
            by_term = self.postings[field]
            for term, postings in later.postings[field].items():
                by_term[term] += postings

    def postings_in(self, field: str) -> Iterator[tuple[str, Sequence[int], Sequence[float]]]:
        """Yield each term in order, with the numbers of its documents and its weight in each."""
        for term, postings in sorted(self.postings[field].items()):
            yield term, array("I", postings)[::2], array("f", postings)[1::2]


def analyse(memories: Iterable[Versioned], least_size: int, workers: Workers) -> Iterator[Analysis]:
    """Yield the analysis of each segment. Only the last may be smaller than ``least_size``.

    There is always one, even for no memories. The workers go on while the caller writes a segment.
    """
    batch_size = math.ceil(least_size / _BATCHES_IN_A_SEGMENT)
    size = batch_size * _BATCHES_IN_A_SEGMENT
    numbered = ((number % size, memory) for number, memory in enumerate(memories))
    segment = Analysis()
    for part in workers.map(_analyse_batch, batched(numbered, batch_size)):
        if len(segment.documents) == size:
            yield segment
            segment = Analysis()
        segment.extend(part)
    yield segment


def hash_key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=KEY_BYTES).digest()


def _analyse_batch(batch: Sequence[tuple[int, Versioned]]) -> Analysis:
    analysis = Analysis()
    for number, (version, memory) in batch:
        if isinstance(memory, MemoryFile):
            memory = memory.parsed()
        analysis.add(number, version, memory)
    return analysis


def _no_postings() -> dict[str, bytearray]:
    return defaultdict(bytearray)


def _document_of(version: bytes, memory: IndexedMemory, weights: dict[str, float]) -> Document:
    text = without_link_ids("\0".join([memory.head, memory.body, *memory.cues.prompts]))
    return Document(
        version=version,
        id=memory.id,
        field=field_of(memory),
        text_key=hash_key(text),
        packed=memory.packed(),
        packed_weights=pack_weights(weights),
        entries=list(entries_of(memory)),
    )


def _made_up_terms(memory: IndexedMemory, weights: dict[str, float]) -> dict[str, float]:
    """Return the terms by which documents are counted and listed, beside those of their words."""
    mean_weight = sum(weights.values()) / len(weights) if weights else 1.0
    return {EVERY: mean_weight} | language_terms(weights) | scope_terms(memory)
