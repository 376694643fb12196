"""Writes memories to Whoosh, as one new segment."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, MutableSequence, Sequence
from contextlib import suppress
from typing import Any

from vault_tool.machine.state import LocalState
from vault_tool.memory.link_text import without_link_ids
from vault_tool.recall.index.listings import scope_terms
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import EVERY, KEY_BYTES, damage_errors, field_of, index_folder
from vault_tool.recall.index.weights import language_terms, weights_of

_Versioned = Sequence[tuple[bytes, IndexedMemory]]
_Postings = tuple[MutableSequence[int], MutableSequence[float]]


def commit_segment(state: LocalState, to_delete: Iterable[int], to_add: _Versioned) -> None:
    """Delete the documents with these numbers and add the new ones, in one Whoosh commit."""
    from vault_tool.recall.index.whoosh_internals import codec_without_lengths, open_index

    with damage_errors():
        # Not compound (packed into one file), because opening such a segment copies it into memory.
        index = open_index(index_folder(state))
        writer = index.writer(codec=codec_without_lengths(), compound=False)
    try:
        _fill(writer, to_delete, to_add)
        with damage_errors():
            writer.commit(mergetype=_drop_empty_segments)
    except BaseException:
        with suppress(Exception):
            writer.cancel()  # frees Whoosh's own lock
        raise


def hash_key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=KEY_BYTES).digest()


def _fill(writer: Any, to_delete: Iterable[int], to_add: _Versioned) -> None:
    from vault_tool.recall.index.whoosh_internals import write_postings

    with damage_errors():
        for number in to_delete:
            writer.delete_document(number)
    postings: dict[str, dict[str, _Postings]] = defaultdict(lambda: defaultdict(_no_postings))
    for number, (version, memory) in enumerate(to_add):
        text = without_link_ids("\0".join([memory.head, memory.body, *memory.cues.prompts]))
        stored = memory.to_plain()
        with damage_errors():
            writer.add_document(version=version, text=hash_key(text), stored=stored)
        by_term = postings[field_of(memory)]
        for term, weight in _terms_of(memory).items():
            numbers, weights = by_term[term]
            numbers.append(number)
            weights.append(weight)
    with damage_errors():
        for field in sorted(postings):
            write_postings(writer, field, postings[field])


def _no_postings() -> _Postings:
    return array("I"), array("f")


def _terms_of(memory: IndexedMemory) -> dict[str, float]:
    weights = weights_of(memory)
    mean_weight = sum(weights.values()) / len(weights) if weights else 1.0
    return weights | {EVERY: mean_weight} | language_terms(weights) | scope_terms(memory)


def _drop_empty_segments(_writer: Any, segments: list[Any]) -> list[Any]:
    """Return the segments that still have documents.

    This replaces Whoosh's own merge policy, since `writing` decides what is merged.
    """
    return [segment for segment in segments if segment.doc_count()]
