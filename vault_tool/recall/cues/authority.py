"""Picks the cues that are in force, where several authors have given some."""

from collections.abc import Sequence
from typing import Any

from vault_tool.memory.cues import (
    AGENT,
    CUE_KEYS,
    CUE_LIST_KEYS,
    EVERYWHERE,
    GUESSED,
    OWNER,
    SUMMARISER,
    Cues,
    StatedCues,
)
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.text_hash import text_hash
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.cues.guess import declared_paths, guessed
from vault_tool.recall.cues.validation import objection


def cues_in_force(memory: Memory, records: Sequence[StatedCues]) -> Cues:
    """Return a memory's cues, taking each key from the first of ``records`` that has it.

    A key that no record has is guessed from the note's own text. For an approved memory, signed
    records come first: see `_sources_that_count`.
    """
    sources = [_trusted_part(record, memory) for record in records]
    sources.append(guessed(memory) | {"by": GUESSED})
    values: StatedCues = {}
    authors = {}
    for key in CUE_KEYS:
        sources_with_key = [source for source in sources if key in source]
        deciding_sources = _sources_that_count(sources_with_key, memory)
        values[key], authors[key] = _combine_sources(key, deciding_sources)
    if authors["paths"] == SUMMARISER:  # a model cannot remove the globs that the note declares
        values["paths"] += declared_paths(memory)
    for key in CUE_LIST_KEYS:
        values[key] = [cue for cue in without_repeats(values[key]) if not objection(key, cue)]
    if memory.scope == GLOBAL:
        values["applies"] = EVERYWHERE
    return Cues(id=memory.id, authors=authors, **values)


def binds_everywhere(memory: Memory, records: Sequence[StatedCues]) -> bool:
    """Whether the memory's approval, if it has one, counts in every project.

    It does for a global memory. For any other, only a record that the owner signed can say so.
    """
    if memory.scope == GLOBAL:
        return True
    for record in records:
        if record.get("is_signed") and "applies" in record:
            return bool(record["applies"] == EVERYWHERE)
    return False


def _sources_that_count(sources_with_key: list[StatedCues], memory: Memory) -> list[StatedCues]:
    """Return the sources that decide one key, which is normally just the first.

    Anyone who can push can write a record, so only a signed record may narrow an approved rule. For
    an approved memory the first signed source decides, and if there is none, all of them count.
    """
    if not memory.approved:
        return sources_with_key[:1]
    signed = [source for source in sources_with_key if source.get("is_signed")]
    return signed[:1] or sources_with_key


def _trusted_part(record: StatedCues, memory: Memory) -> StatedCues:
    """Return a record without the claims that cannot be trusted for this memory."""
    if record["by"] == OWNER:
        # An unsigned record may just come from an unpaired machine, but it could be forged. So for
        # an approved memory it has only an agent's authority.
        if memory.approved and not record.get("is_signed"):
            return record | {"by": AGENT}
        return record
    if "text" in record and record["text"] != text_hash(memory):
        # The record was written for an earlier text, so its empty lists may no longer be right.
        return {key: value for key, value in record.items() if value != []}
    return record


def _combine_sources(key: str, sources: list[StatedCues]) -> tuple[Any, str]:
    """Return all that the sources say for a key, and the first author who says it.

    Lists are joined. For `applies`, `everywhere` wins if any source says it.
    """
    if key == "applies":
        widest = [source for source in sources if source[key] == EVERYWHERE] or sources
        return widest[0][key], widest[0]["by"]
    cues = []
    for source in sources:
        cues += source[key]
    with_cues = [source for source in sources if source[key]] or sources
    return cues, with_cues[0]["by"]
