"""Changes the index, so that it holds just the documents that are wanted."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from vault_tool.machine.state import LocalState, StateFile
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
_QUICK_REWRITE = 150  # the most documents that a write indexes again, to keep the segments few
_MUCH_DELETED = 0.9  # a segment with less than this share left is worth rewriting


class Document(NamedTuple):
    field: str
    weights: Mapping[str, float]
    memory: IndexedMemory
    text_key: bytes


Documents = Mapping[bytes, Callable[[], Document]]
"""By a version that changes whenever the document would. A document is made only on demand."""


class _Kept(NamedTuple):
    """What is still wanted of one segment."""

    versions: list[bytes]
    segment_size: int


def remove_index(state: LocalState) -> None:
    """Delete it, with any that another release left. Needs the index lock."""
    for folder in state.all_paths(StateFile.INDEX):
        for contents in folder.glob("*.toc"):  # first, so that no reader opens half an index
            contents.unlink()
        shutil.rmtree(folder, ignore_errors=True)  # Windows keeps open files; Whoosh sweeps them
    state.remove(StateFile.INDEX_IS_DAMAGED)


def update_index(state: LocalState, wanted: Documents, *, merge_segments: bool = False) -> int:
    """Return how many documents were new. Needs the index lock.

    ``merge_segments`` also merges the segments, however long that takes.
    """
    if not index_exists(state):
        remove_index(state)
        create_whoosh_index(state)
    numbers: dict[bytes, int] = {}
    kept = []
    with reading(state) as reader:
        for segment in reader.segments:
            versions = reader.versions(segment)
            numbers |= versions
            kept.append(_Kept([version for version in versions if version in wanted], segment.size))
    missing = [version for version in wanted if version not in numbers]
    outdated = [version for version in numbers if version not in wanted]
    if not (missing or outdated or merge_segments):
        return 0
    most_rewritten = _LARGEST_SEGMENT if merge_segments else _QUICK_REWRITE
    rewritten = _worth_rewriting(kept, len(missing), most_rewritten)
    to_delete = [numbers[version] for version in outdated + rewritten]
    to_add = rewritten + missing
    while to_delete or to_add:
        batch = {version: wanted[version] for version in to_add[:_LARGEST_SEGMENT]}
        _commit(state, to_delete, batch)
        to_delete, to_add = [], to_add[_LARGEST_SEGMENT:]
    return len(missing)


def _worth_rewriting(segments: list[_Kept], adding: int, most: int) -> list[bytes]:
    """Pick the segments to fold into the new one, so that their number stays small."""
    smallest_first = sorted(segments, key=lambda kept: len(kept.versions))
    rewritten: list[bytes] = []
    for kept, next_larger in zip_longest(smallest_first, smallest_first[1:]):
        count = len(kept.versions)
        is_small = count <= 2 * (adding + len(rewritten))
        is_like_the_next = next_larger and len(next_larger.versions) <= 2 * count
        can_join_the_next = is_like_the_next and 2 * kept.segment_size <= most
        is_much_deleted = count < _MUCH_DELETED * kept.segment_size
        if (is_small or can_join_the_next or is_much_deleted) and len(rewritten) + count <= most:
            rewritten += kept.versions
    return rewritten


def _commit(state: LocalState, to_delete: Iterable[int], to_add: Documents) -> None:
    with whoosh_errors():
        # Not compound, because to open a compound segment copies it into memory.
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
            by_term[term] += number, weight
    with whoosh_errors():
        for field in sorted(postings):
            write_postings(writer, field, postings[field])


def _drop_empty_segments(_writer: Any, segments: list[Any]) -> list[Any]:
    """This takes the place of Whoosh's own merging, which `_worth_rewriting` does instead."""
    return [segment for segment in segments if segment.doc_count()]
