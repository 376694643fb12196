"""Tells apart the sections of one file that have the same heading.

Their names are numbered, as in `Notes (2)`. A number by position would pass to another text when a
section is added or removed, and a forgotten or sensitive text would come back under a new one. So a
section keeps the number of the memory that it is most like.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, product

from vault_tool.importers.drafts import source_hash
from vault_tool.importers.notes import Note
from vault_tool.importers.twins import Twins
from vault_tool.memory.ids import derive_id
from vault_tool.memory.link_text import as_read
from vault_tool.memory.secrets import redact
from vault_tool.recall.text.terms import content_terms, share_within
from vault_tool.store.snapshot import Snapshot

_LEAST_LIKENESS = 0.6


def renumbered(notes: Sequence[Note], snapshot: Snapshot, twins: Twins) -> dict[str, Note]:
    """Return the sections that need another number, by their present keys."""
    groups = defaultdict(list)
    for note in notes:
        if note.repeat:
            groups[_with_number(note, 1).key].append(note)
    changed = {}
    for group in groups.values():
        for note, number in zip(group, _numbers_for(group, snapshot, twins), strict=True):
            if number != note.repeat:
                changed[note.key] = _with_number(note, number)
    return changed


def _numbers_for(group: list[Note], snapshot: Snapshot, twins: Twins) -> list[int]:
    ids = _ids_by_number(group, snapshot)
    if len(group) == 1 and set(ids) <= {1}:
        return [1]
    matches = []
    for note, (number, memory_id) in product(group, ids.items()):
        likeness = _likeness(note, memory_id, snapshot, twins)
        if likeness >= _LEAST_LIKENESS:
            matches.append((-likeness, abs(number - note.repeat), note.repeat, number))
    numbers: dict[int, int] = {}
    for *_, position, number in sorted(matches):
        if position not in numbers and number not in numbers.values():
            numbers[position] = number

    # A section that is like none has been rewritten where it stood, or else is new.
    unused = count(max(len(group), *ids, 0) + 1)
    for note in group:
        if note.repeat not in numbers:
            is_taken = note.repeat in numbers.values()
            numbers[note.repeat] = next(unused) if is_taken else note.repeat
    return [numbers[note.repeat] for note in group]


def _ids_by_number(group: list[Note], snapshot: Snapshot) -> dict[int, str]:
    """Return the memories and tombstones that this heading has given so far."""
    contents, note = snapshot.contents, group[0]
    ids = {}
    for number in count(1):
        for scope in snapshot.policy.names_of(note.scope):
            memory_id = derive_id(scope, "", source=_with_number(note, number).source)
            if memory_id in contents.memories:
                ids[number] = memory_id
            elif tombstone_id := contents.tombstone_of(memory_id):
                ids.setdefault(number, tombstone_id)
        if number > len(group) and number not in ids:
            break
    return ids


def _likeness(note: Note, memory_id: str, snapshot: Snapshot, twins: Twins) -> float:
    """Return the share of words in common, and one more if the memory has had this very text."""
    contents = snapshot.contents
    outline = contents.memories.get(memory_id) or contents.tombstones[memory_id]
    text = redact(note.text, snapshot.policy.allowed_secrets)
    likeness = float(source_hash(text) in outline.source_digests)
    is_there = memory_id in contents.memories
    memory = snapshot.memory(memory_id) if is_there else twins.forgotten_text(memory_id)
    if memory:
        heading = content_terms(memory.title)
        old, new = (content_terms(as_read(each)) - heading for each in (memory.body, text))
        if old and new:
            shares = share_within(old, new), share_within(new, old)
            likeness += 0.9 * max(shares) + 0.1 * min(shares)  # it may have grown, or been cut
    return likeness


def _with_number(note: Note, number: int) -> Note:
    old, new = (f" ({each})" if each > 1 else "" for each in (note.repeat, number))
    key, source = note.key.removesuffix(old) + new, note.source.removesuffix(old) + new
    return replace(note, key=key, source=source, repeat=number)
