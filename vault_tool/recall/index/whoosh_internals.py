"""The only code that imports Whoosh. It uses what Whoosh does not document, so that is pinned.

Whoosh's public API reads and writes one posting at a time, which is several times slower.
`tests/recall/test_whoosh.py` checks these functions against it, and fails for any other version.
"""

import warnings
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

# Whoosh's source causes syntax warnings in today's Python. The filter stays in place, because
# Whoosh imports parts of itself late.
warnings.filterwarnings("ignore", module=r"(.*[/\\])?whoosh[./\\]")
from whoosh import columns, fields, formats
from whoosh.codec.whoosh3 import W3Codec
from whoosh.filedb.filestore import FileStorage
from whoosh.index import FileIndex
from whoosh.reading import TermNotFound

_FORMAT = formats.Existence()
_BLOCK = 1024  # postings


def create_index(folder: Path, field_names: Iterable[str], key_bytes: int) -> None:
    schema = fields.Schema(
        memory=fields.COLUMN(columns.VarBytesColumn(write_offsets_cutoff=0)),
        weights=fields.COLUMN(columns.VarBytesColumn(write_offsets_cutoff=0)),
        version=fields.COLUMN(columns.FixedBytesColumn(key_bytes)),
        text=fields.COLUMN(columns.FixedBytesColumn(key_bytes)),
    )
    for name in field_names:
        schema.add(name, fields.FieldType(_FORMAT, analyzer=None))  # we make the terms ourselves
    FileIndex.create(FileStorage(str(folder)), schema)


def open_index(folder: Path) -> Any:
    return FileIndex(FileStorage(str(folder)))


def term_info(segment_reader: Any, field: str, term: str) -> Any:
    """Return Whoosh's `TermInfo`, or None if the segment does not have the term."""
    try:
        return segment_reader.term_info(field, term.encode())
    except TermNotFound:
        return None


def read_column(segment_reader: Any, name: str) -> list[bytes]:
    """Return the value of each document, in a column whose values all have one length."""
    column = segment_reader.column_reader(name, translate=False)
    width, size = column._fixedlen, column._fixedlen * segment_reader.doc_count_all()
    data = bytes(column._dbfile.get(column._basepos, size))
    if len(data) != size:
        raise EOFError
    return [data[start : start + width] for start in range(0, size, width)]


def read_postings(segment_reader: Any, term_info: Any, first_number: int) -> dict[int, float]:
    """Return a term's weights by document number, including those of deleted documents."""
    postings_file = segment_reader._terms._postfile
    blocks = segment_reader.codec().postings_reader(postings_file, term_info, _FORMAT)
    weights: dict[int, float] = {}
    while blocks.is_active():
        blocks._read_weights()
        gaps = blocks._data[0]  # each number is stored as its distance from the one before
        numbers = list(accumulate(gaps, initial=first_number))[1:]
        weights.update(zip(numbers, blocks._weights, strict=True))
        blocks._next_block()
    return weights


def open_writer(folder: Path) -> Any:
    codec = W3Codec(blocklimit=_BLOCK, compression=0)
    codec.length_stats = False  # the weights from `weights_of` allow for a document's length
    # Not compound (packed into one file), because opening such a segment copies it into memory.
    return open_index(folder).writer(codec=codec, compound=False)


def write_postings(
    writer: Any, field: str, postings: Iterable[tuple[str, Sequence[int], Sequence[float]]]
) -> None:
    """Write a whole field. Each term has the numbers of its documents, and its weight in each.

    Terms and numbers come in order, so they need none of the sorting that `add_document` does.
    """
    field_writer = writer.fieldwriter
    field_writer.start_field(field, writer.schema[field])
    for term, numbers, weights in postings:
        field_writer.start_term(term.encode())
        blocks = field_writer._postwriter
        for start in range(0, len(numbers), _BLOCK):
            if start:
                blocks._write_block()
            blocks._ids = numbers[start : start + _BLOCK]
            blocks._weights = weights[start : start + _BLOCK]
            blocks._maxweight = max(blocks._weights)
        field_writer.finish_term()
    field_writer.finish_field()
