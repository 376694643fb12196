"""Changes the index, so that it holds just the documents that are wanted."""

import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from itertools import chain, zip_longest
from typing import NamedTuple

from vault_tool.machine.state import LocalState, StateFile
from vault_tool.machine.workers import Workers
from vault_tool.memory.lanes import LANES
from vault_tool.recall.index.analysis import Indexable, analyse
from vault_tool.recall.index.listing_writer import ListingWriter
from vault_tool.recall.index.segments import commit_segment
from vault_tool.recall.index.storage import (
    KEY_BYTES,
    index_exists,
    index_folder,
    reading,
    retired_field,
)

_LARGEST_SEGMENT = 10_000  # documents; this bounds the memory that a build takes
_MOST_QUICKLY_REWRITTEN = 150  # documents that a write indexes again, to keep the segments few
_LEAST_SHARE_KEPT = 0.9  # a segment with less than this share left is worth rewriting

Documents = Mapping[bytes, Callable[[], Indexable]]
"""Functions that make each document on demand, keyed by the document's *version*.

A version is a hash that changes whenever the document would.
"""


class _KeptOfSegment(NamedTuple):
    """What is still wanted of one segment."""

    number_by_version: dict[bytes, int]
    segment_size: int

    @property
    def documents(self) -> int:
        return len(self.number_by_version)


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
    ``erase`` rewrites every part that has a deleted document, whose text is in it until then.
    """
    if not index_exists(state):
        _create_index(state)
    with closing(ListingWriter(state)) as listings:
        listed, in_whoosh = listings.versions(), versions_in_whoosh(state)
        whole = listed & in_whoosh & wanted.keys()  # a crash can leave one in only one of the two
        missing = {version: wanted[version] for version in wanted if version not in whole}
        outdated = (listed | in_whoosh) - whole
        if missing or outdated or merge_segments or erase:
            _change(state, listings, outdated, missing, merge_segments=merge_segments, erase=erase)
        if erase:
            listings.erase_deleted()
    return len(missing)


def update_memories(state: LocalState, ids: Collection[str], wanted: Documents) -> int:
    """Like `update_index`, for these memories alone. The rest of the index must be up to date."""
    with closing(ListingWriter(state)) as listings:
        present = listings.versions(ids)
        missing = {version: wanted[version] for version in wanted if version not in present}
        outdated = present - wanted.keys()
        if missing or outdated:
            _change(state, listings, outdated, missing)
    return len(missing)


def versions_in_whoosh(state: LocalState) -> set[bytes]:
    versions: set[bytes] = set()
    with reading(state) as reader:
        for segment in reader.segments:
            versions.update(reader.versions(segment))
    return versions


def _create_index(state: LocalState) -> None:
    from vault_tool.recall.index.whoosh_internals import create_index

    remove_index(state)
    index_folder(state).mkdir(parents=True, exist_ok=True)
    ListingWriter.create(state)
    create_index(index_folder(state), [*LANES, *map(retired_field, LANES)], KEY_BYTES)


def _change(
    state: LocalState,
    listings: ListingWriter,
    outdated: set[bytes],
    missing: Documents,
    *,
    merge_segments: bool = False,
    erase: bool = False,
) -> None:
    to_delete = []
    segments = []
    most_rewritten = _LARGEST_SEGMENT if merge_segments else _MOST_QUICKLY_REWRITTEN
    with reading(state) as reader:
        for segment in reader.segments:
            is_too_large = segment.size - len(segment.deleted) > most_rewritten
            if is_too_large and not outdated and not erase:
                continue
            numbers = reader.versions(segment)
            to_delete += [numbers.pop(version) for version in outdated & numbers.keys()]
            segments.append(_KeptOfSegment(numbers, segment.size))
        chosen = _segments_to_rewrite(segments, len(missing), most_rewritten)
        rewritten = []
        for kept in segments:
            if kept in chosen or (erase and kept.documents < kept.segment_size):
                to_delete += kept.number_by_version.values()
                for version, number in kept.number_by_version.items():
                    rewritten.append((version, reader.memory(number)))
    if not outdated and not to_delete and not missing:
        return
    memories = chain(rewritten, ((version, make()) for version, make in missing.items()))
    count = len(rewritten) + len(missing)
    # The first commit makes the deletions, so its segment must have all that is rewritten.
    segment_size = max(min(count, _LARGEST_SEGMENT), len(rewritten), 1)
    with closing(Workers(count)) as workers:
        for analysis in analyse(memories, segment_size, workers):
            new = [each for each in analysis.documents if each.version in missing]
            listings.change(outdated, new)
            commit_segment(state, to_delete, analysis)
            outdated, to_delete = set(), []
            del analysis, new  # or this segment would stay in memory beside the next


def _segments_to_rewrite(
    segments: list[_KeptOfSegment], adding: int, most: int
) -> list[_KeptOfSegment]:
    """Pick the segments to merge into the new one, which keeps the number of segments small.

    ``adding`` is how many new documents there are, and ``most`` is how many old documents may be
    rewritten.
    """
    smallest_first = sorted(segments, key=lambda kept: kept.documents)
    chosen = []
    rewritten = 0
    for kept, next_larger in zip_longest(smallest_first, smallest_first[1:]):
        count = kept.documents
        is_small = count <= 2 * (adding + rewritten)
        is_near_the_next_in_size = next_larger and next_larger.documents <= 2 * count
        can_join_the_next = is_near_the_next_in_size and 2 * kept.segment_size <= most
        is_much_deleted = count < _LEAST_SHARE_KEPT * kept.segment_size
        if (is_small or can_join_the_next or is_much_deleted) and rewritten + count <= most:
            chosen.append(kept)
            rewritten += count
    return chosen
