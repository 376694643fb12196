"""The only code that uses what Whoosh does not document. It is why Whoosh's version is pinned.

Whoosh's public API reads and writes one posting at a time, which is several times slower.
`tests/recall/test_whoosh.py` checks these functions against it, and fails for any other version.
"""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from whoosh import formats
from whoosh.codec.whoosh3 import W3Codec

_FORMAT = formats.Existence()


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


def codec_without_lengths() -> Any:
    """Return a codec that does not look up the length of each document.

    The weights from `weights_of` allow for the length already.
    """
    codec = W3Codec(blocklimit=1024, compression=1)
    codec.length_stats = False
    return codec


def write_postings(writer: Any, field: str, postings: Mapping[str, list[float]]) -> None:
    """Write a whole field. Each term's list has a document's number and its weight in turn.

    The numbers rise, so they need none of the sorting that `add_document` would give them.
    """
    field_writer = writer.fieldwriter
    field_writer.start_field(field, writer.schema[field])
    for term in sorted(postings):
        field_writer.start_term(term.encode())
        numbers, weights = postings[term][::2], postings[term][1::2]
        for number, weight in zip(numbers, weights, strict=True):
            field_writer.add(number, weight, b"", None)
        field_writer.finish_term()
    field_writer.finish_field()
