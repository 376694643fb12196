"""Changes the index, so that it holds just the documents that are wanted."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import (
    create_whoosh_index,
    index_exists,
    open_whoosh_index,
    reading,
    whoosh_errors,
)
from vault_tool.recall.index.whoosh_internals import codec_without_lengths, write_postings

_LARGEST_SEGMENT = 10_000  # documents; this bounds the memory that a build takes
_MOST_QUICKLY_REWRITTEN = 150  # documents that a write indexes again, to keep the segments few
_LEAST_SHARE_KEPT = 0.9  # a segment with less than this share left is worth rewriting


class Document(NamedTuple):
    """A memory's entry in the index: its field, the weight of each term, and what is stored."""

    field: str
    weights: Mapping[str, float]
    memory: IndexedMemory
    text_key: bytes


Documents = Mapping[bytes, Callable[[], Document]]
"""Functions that make each document on demand, keyed by the document's *version*.

A version is a hash that changes whenever the document would.
"""


class _KeptOfSegment(NamedTuple):
    """What is still wanted of one segment."""

    versions: list[bytes]
    segment_size: int


def remove_index(state: LocalState) -> None:
    """Delete the index, and any index that another release left. Needs the index lock."""
    for folder in state.all_paths(StateFile.INDEX):
        for table_of_contents in folder.glob("*.toc"):  # first, so no reader opens half an index
            table_of_contents.unlink()
        # Windows cannot delete a file that is open. Whoosh removes such leftovers later.
        shutil.rmtree(folder, ignore_errors=True)
    state.remove(StateFile.INDEX_IS_DAMAGED)


def update_index(
    state: LocalState, wanted: Documents, *, merge_segments: bool = False, erase: bool = False
) -> int:
    """Make the index hold just the ``wanted`` documents, and return how many were new.

    Needs the index lock. ``merge_segments`` also merges the segments, however long that takes.
    ``erase`` rewrites every segment that has a deleted document, whose text is in it until then.
    """
    if not index_exists(state):
        remove_index(state)
        create_whoosh_index(state)
    number_by_version: dict[bytes, int] = {}
    kept = []
    with reading(state) as reader:
        for segment in reader.segments:
            versions = reader.versions(segment)
            number_by_version |= versions
            still_wanted = [version for version in versions if version in wanted]
            kept.append(_KeptOfSegment(still_wanted, segment.size))
    missing = [version for version in wanted if version not in number_by_version]
    outdated = [version for version in number_by_version if version not in wanted]
    if not (missing or outdated or merge_segments or erase):
        return 0
    most_rewritten = _LARGEST_SEGMENT if merge_segments else _MOST_QUICKLY_REWRITTEN
    rewritten = _versions_to_rewrite(kept, len(missing), most_rewritten)
    if erase:
        for segment_kept in kept:
            if len(segment_kept.versions) < segment_kept.segment_size:
                rewritten = without_repeats(rewritten + segment_kept.versions)
    to_delete = [number_by_version[version] for version in outdated + rewritten]
    to_add = rewritten + missing
    while to_delete or to_add:
        batch = {version: wanted[version] for version in to_add[:_LARGEST_SEGMENT]}
        _commit(state, to_delete, batch)
        to_delete, to_add = [], to_add[_LARGEST_SEGMENT:]
    return len(missing)


def _versions_to_rewrite(segments: list[_KeptOfSegment], adding: int, most: int) -> list[bytes]:
    """Pick the segments to merge into the new one, and return their documents' versions.

    This keeps the number of segments small. ``adding`` is how many new documents there are, and
    ``most`` is how many old documents may be rewritten.
    """
    smallest_first = sorted(segments, key=lambda kept: len(kept.versions))
    rewritten: list[bytes] = []
    for kept, next_larger in zip_longest(smallest_first, smallest_first[1:]):
        count = len(kept.versions)
        is_small = count <= 2 * (adding + len(rewritten))
        is_near_the_next_in_size = next_larger and len(next_larger.versions) <= 2 * count
        can_join_the_next = is_near_the_next_in_size and 2 * kept.segment_size <= most
        is_much_deleted = count < _LEAST_SHARE_KEPT * kept.segment_size
        if (is_small or can_join_the_next or is_much_deleted) and len(rewritten) + count <= most:
            rewritten += kept.versions
    return rewritten


def _commit(state: LocalState, to_delete: Iterable[int], to_add: Documents) -> None:
    """Delete the documents with these numbers and add the new ones, in one Whoosh commit."""
    with whoosh_errors():
        # Not compound (packed into one file), because opening such a segment copies it into memory.
        writer = open_whoosh_index(state).writer(codec=codec_without_lengths(), compound=False)
    try:
        _fill(writer, to_delete, to_add)
        with whoosh_errors():
            writer.commit(mergetype=_drop_empty_segments)
    except BaseException:
        with suppress(Exception):
            writer.cancel()  # frees Whoosh's own lock
        raise


def _fill(writer: Any, to_delete: Iterable[int], to_add: Documents) -> None:
    with whoosh_errors():
        for number in to_delete:
            writer.delete_document(number)
    postings: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, (version, make_document) in enumerate(to_add.items()):
        document = make_document()
        stored = document.memory.to_plain()
        with whoosh_errors():
            writer.add_document(version=version, text=document.text_key, stored=stored)
        by_term = postings[document.field]
        for term, weight in document.weights.items():
            by_term[term] += number, weight  # one flat list, as `write_postings` takes it
    with whoosh_errors():
        for field in sorted(postings):
            write_postings(writer, field, postings[field])


def _drop_empty_segments(_writer: Any, segments: list[Any]) -> list[Any]:
    """Return the segments that still have documents.

    This replaces Whoosh's own merge policy, since `_versions_to_rewrite` decides what is merged.
    """
    return [segment for segment in segments if segment.doc_count()]
