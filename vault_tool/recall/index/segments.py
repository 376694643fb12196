"""Writes documents to Whoosh, as one new segment."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from vault_tool.machine.state import LocalState
from vault_tool.recall.index.analysis import Analysis
from vault_tool.recall.index.storage import damage_errors, index_folder


def commit_segment(state: LocalState, to_delete: Iterable[int], to_add: Analysis) -> None:
    """Delete the documents with these numbers and add the new ones, in one Whoosh commit."""
    from vault_tool.recall.index.whoosh_internals import open_writer, write_postings

    with damage_errors():
        writer = open_writer(index_folder(state))
        try:
            for number in to_delete:
                writer.delete_document(number)
            for each in to_add.documents:
                writer.add_document(
                    version=each.version,
                    text=each.text_key,
                    memory=each.packed,
                    weights=each.packed_weights,
                )
            for field in sorted(to_add.postings):
                write_postings(writer, field, to_add.postings_in(field))
            writer.commit(mergetype=_drop_empty_segments)
        except BaseException:
            with suppress(Exception):
                writer.cancel()  # frees Whoosh's own lock
            raise


def _drop_empty_segments(_writer: Any, segments: list[Any]) -> list[Any]:
    """Return the segments that still have documents.

    This replaces Whoosh's own merge policy, since `writing` decides what is merged.
    """
    return [segment for segment in segments if segment.doc_count()]
