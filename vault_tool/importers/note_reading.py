"""The part of an import that needs no vault: redacting each note, and checking its draft.

That is most of the work, so a large import has it done by `Workers`.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from functools import partial
from itertools import chain
from typing import NamedTuple

from vault_tool.importers.drafts import draft_of, source_hash
from vault_tool.importers.notes import Note
from vault_tool.machine.last_imported import ImportedSource
from vault_tool.machine.workers import Workers, batched
from vault_tool.memory.file_rules import CheckedMemory, check_memory
from vault_tool.memory.secrets import redact

_NOTES_IN_A_BATCH = 100


class ReadNote(NamedTuple):
    version: str
    was_redacted: bool
    draft: CheckedMemory | None
    """None if the note has not changed since it was last imported, and so seldom needs one."""


def read_notes(
    notes: Iterable[Note],
    previous: Mapping[str, ImportedSource],
    allowed_secrets: Collection[str],
    now: datetime,
    workers: Workers,
) -> Iterator[ReadNote]:
    """Yield the reading of each note, in order."""
    with_previous = ((note, previous.get(note.key)) for note in notes)
    read_batch = partial(_read_batch, allowed_secrets, now)
    return chain.from_iterable(workers.map(read_batch, batched(with_previous, _NOTES_IN_A_BATCH)))


def checked_draft(note: Note, allowed_secrets: Collection[str], now: datetime) -> CheckedMemory:
    return check_memory(draft_of(note, redact(note.text, allowed_secrets), allowed_secrets, now))


def _read_batch(
    allowed_secrets: Collection[str], now: datetime, batch: list[tuple[Note, ImportedSource | None]]
) -> list[ReadNote]:
    readings = []
    for note, previous in batch:
        as_written = note.text
        text = redact(as_written, allowed_secrets)
        version = source_hash(text)
        draft = None
        if not previous or previous.hash != version:
            draft = check_memory(draft_of(note, text, allowed_secrets, now))
        readings.append(ReadNote(version, text != as_written, draft))
    return readings
